package io.combline.hdfs.data;

import io.combline.core.model.BinaryValue;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Stands in for a long text or binary value, for a reader that only compares values. A row of any
 * size then fits in memory.
 *
 * @param bytes the value's length, in UTF-8 if it is text
 */
public record ValueChecksum(long bytes, long crc) {
  /** A value of up to this many bytes stays as it is. */
  public static final int LONGEST_KEPT_BYTES = 1 << 15;

  public static ValueChecksum of(ByteBuffer value) {
    int bytes = value.remaining();
    CRC32C crc = new CRC32C();
    crc.update(value);
    return new ValueChecksum(bytes, crc.getValue());
  }

  /** Returns a long value's checksum, and any other value as it is. */
  public static @Nullable Object ifLong(@Nullable Object value) {
    byte[] bytes = {};
    if (value instanceof BinaryValue binary) {
      bytes = binary.array();
    } else if (value instanceof String text && text.length() > LONGEST_KEPT_BYTES / 3) {
      // No character takes more than three bytes, so shorter text need not be encoded to tell.
      bytes = text.getBytes(StandardCharsets.UTF_8);
    }
    return bytes.length > LONGEST_KEPT_BYTES ? of(ByteBuffer.wrap(bytes)) : value;
  }
}
