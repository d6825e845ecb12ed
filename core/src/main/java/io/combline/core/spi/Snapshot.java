package io.combline.core.spi;

import io.combline.core.model.Position;
import io.combline.core.model.TableSchema;

/** A table exactly as it stood at one position of the log. It can be read once. */
public interface Snapshot extends AutoCloseable {
  TableSchema schema();

  Position position();

  void read(RowSink sink);

  /** Closes the snapshot, and makes a {@link #read} in progress fail. Any thread may call it. */
  @Override
  void close();
}
