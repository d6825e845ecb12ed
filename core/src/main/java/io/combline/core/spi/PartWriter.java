package io.combline.core.spi;

import io.combline.core.model.Part;
import java.util.Set;

/** Writes copied rows into one new part. It takes only inserts. */
public interface PartWriter extends RowSink, AutoCloseable {
  /** Makes the part durable, and describes it. A part without rows gets no folder. */
  Part finish();

  /** The ids of the columns that have a value which Hive cannot hold. */
  Set<Integer> rawColumns();

  @Override
  void close();
}
