package io.combline.engine.privacy;

import io.combline.core.model.Column;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextSink;
import io.combline.core.spi.TextValues;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;
import javax.crypto.Mac;
import org.jspecify.annotations.Nullable;

/** Replaces each value that it is given by the value's HMAC-SHA256, in hexadecimal digits. */
final class Hasher extends TextSink {
  private static final byte[] DIGITS = "0123456789abcdef".getBytes(StandardCharsets.US_ASCII);

  private final Mac mac;
  private final Consumer<byte[]> hashes;
  private final Runnable nulls;

  Hasher(HashKey key, Consumer<byte[]> hashes, Runnable nulls) {
    this.mac = key.newMac();
    this.hashes = hashes;
    this.nulls = nulls;
  }

  /** Returns the hash of the value that a column has in rows from before it was added. */
  static @Nullable String fill(HashKey key, Column column) {
    return hash(key, sink -> TextValues.push(column.type(), column.fill(), sink));
  }

  /** Returns the hash of the one value that is pushed, or null for NULL. */
  static @Nullable String hash(HashKey key, Consumer<RowSink> push) {
    StringBuilder hash = new StringBuilder();
    push.accept(
        new Hasher(
            key, digits -> hash.append(new String(digits, StandardCharsets.US_ASCII)), () -> {}));
    return hash.isEmpty() ? null : hash.toString();
  }

  @Override
  public void nullValue() {
    nulls.run();
  }

  @Override
  public void text(byte[] utf8, int offset, int length) {
    binary(utf8, offset, length);
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) {
    mac.update(bytes, offset, length);
    byte[] hash = mac.doFinal();
    // HexFormat would take as long as the hash itself.
    byte[] digits = new byte[2 * hash.length];
    for (int i = 0; i < hash.length; i++) {
      digits[2 * i] = DIGITS[(hash[i] >> 4) & 0xF];
      digits[2 * i + 1] = DIGITS[hash[i] & 0xF];
    }
    hashes.accept(digits);
  }
}
