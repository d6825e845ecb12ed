package io.combline.core.spi;

import io.combline.core.model.Position;
import io.combline.core.model.TableSchema;

/** A table exactly as it stood at one position of the log. It can be read once. */
public interface Snapshot extends AutoCloseable {
  TableSchema schema();

  Position position();

  void read(RowSink sink);

  /** May be called from any thread, and then makes a {@link #read} in progress fail. */
  @Override
  void close();
}
