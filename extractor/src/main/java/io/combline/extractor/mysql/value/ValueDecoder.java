package io.combline.extractor.mysql.value;

import io.combline.core.spi.RowSink;

/** Gives a sink one column's values as the log holds them. */
public interface ValueDecoder {
  void push(byte[] bytes, int from, int length, RowSink sink);
}
