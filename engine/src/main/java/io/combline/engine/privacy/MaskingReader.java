package io.combline.engine.privacy;

import io.combline.core.model.KeyRange;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TableReader;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table with its private columns left out or hashed. The bounds of chunks are stored in
 * manifests, so they are encrypted if the key is private.
 */
record MaskingReader(TableReader source, TableSchema stored, Supplier<HashKey> key)
    implements TableReader {
  @Override
  public Optional<String> split(KeyRange range) {
    return source
        .split(decrypted(range))
        .map(bound -> stored.hasHashedKey() ? key.get().encrypt(bound) : bound);
  }

  @Override
  public void read(KeyRange range, RowSink sink) {
    source.read(decrypted(range), new MaskingSink(stored, sink, key));
  }

  @Override
  public void readKeys(List<List<String>> keys, RowSink sink) {
    source.readKeys(keys, new MaskingSink(stored, sink, key));
  }

  private KeyRange decrypted(KeyRange range) {
    return new KeyRange(decrypted(range.after()), decrypted(range.through()));
  }

  private @Nullable String decrypted(@Nullable String bound) {
    return bound == null || !stored.hasHashedKey() ? bound : key.get().decrypt(bound);
  }
}
