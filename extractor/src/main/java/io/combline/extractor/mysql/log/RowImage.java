package io.combline.extractor.mysql.log;

import io.combline.core.spi.RowSink;
import io.combline.extractor.mysql.event.Bytes;
import io.combline.extractor.mysql.event.LoggedColumn;
import io.combline.extractor.mysql.value.ValueDecoder;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Where the values of one row lie in its event. It is reused from row to row. */
final class RowImage {
  private static final int NULL = -1;
  private static final int ABSENT = -2;
  private static final byte[] NO_EVENT = {};

  private final int[] lengthBytes;
  private final int[] valueBytes;
  private final int[] starts;
  private final int[] lengths;
  private final boolean[] present;
  private int presentCount;
  private byte[] bytes = NO_EVENT;

  RowImage(List<LoggedColumn> columns) {
    lengthBytes = columns.stream().mapToInt(LoggedColumn::lengthBytes).toArray();
    valueBytes = columns.stream().mapToInt(LoggedColumn::valueBytes).toArray();
    starts = new int[columns.size()];
    lengths = new int[columns.size()];
    present = new boolean[columns.size()];
  }

  /** Reads which columns the event's rows have. */
  void readColumns(Bytes body) {
    int bitmap = body.skip((present.length + 7) / 8);
    presentCount = 0;
    for (int i = 0; i < present.length; i++) {
      present[i] = Bytes.bit(body.array(), bitmap, i);
      presentCount += present[i] ? 1 : 0;
    }
  }

  void readRow(Bytes body) {
    bytes = body.array();
    int nulls = body.skip((presentCount + 7) / 8);
    int seen = 0;
    for (int i = 0; i < present.length; i++) {
      if (!present[i]) {
        lengths[i] = ABSENT;
      } else if (Bytes.bit(bytes, nulls, seen++)) {
        lengths[i] = NULL;
      } else {
        long length = lengthBytes[i] == 0 ? valueBytes[i] : body.number(lengthBytes[i]);
        starts[i] = body.skip(length);
        lengths[i] = (int) length;
      }
    }
  }

  /** Drops the reference to the event, which may be large. */
  void release() {
    bytes = NO_EVENT;
  }

  boolean isEmpty() {
    return presentCount == 0;
  }

  boolean isComplete() {
    return presentCount == present.length;
  }

  BitSet absent() {
    BitSet absent = new BitSet(0);
    for (int i = 0; !isComplete() && i < present.length; i++) {
      absent.set(i, !present[i]);
    }
    return absent;
  }

  boolean has(int column) {
    return present[column];
  }

  boolean hasValue(int column) {
    return lengths[column] >= 0;
  }

  Bytes value(int column) {
    return new Bytes(bytes, starts[column], starts[column] + lengths[column]);
  }

  /** Returns whether an update may have changed a column. This must be its after image. */
  boolean changes(int column, RowImage before) {
    int length = lengths[column];
    int from = starts[column];
    int other = before.starts[column];
    return length != ABSENT
        && (length != before.lengths[column]
            || (length > 0
                && !Arrays.equals(
                    bytes, from, from + length, before.bytes, other, other + length)));
  }

  void push(int column, ValueDecoder decoder, RowSink sink) {
    if (lengths[column] < 0) {
      sink.nullValue();
    } else {
      decoder.push(bytes, starts[column], lengths[column], sink);
    }
  }
}
