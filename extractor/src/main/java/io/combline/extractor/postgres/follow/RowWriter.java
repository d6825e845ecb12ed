package io.combline.extractor.postgres.follow;

import io.combline.core.model.TableSchema;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.RowSink;
import io.combline.extractor.postgres.value.ValueDecoder;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** Turns the Insert, Update and Delete messages of one layout into rows of one schema. */
final class RowWriter {
  private static final int NULL = -1;

  /** A value stored out of line that the update left alone. */
  private static final int UNCHANGED = -2;

  /** Where a row's values are in the message, by the schema's columns. */
  private final class Tuple {
    private final int[] offsets = new int[columnAt.length];
    private final int[] lengths = new int[columnAt.length];

    void read(ByteBuffer message) {
      if (message.getShort() != columnAt.length) {
        throw new LogGapException(
            "The log has a row of " + schema.name() + " that does not fit its columns.");
      }
      for (int column : columnAt) {
        byte kind = message.get();
        lengths[column] =
            switch (kind) {
              case 'n' -> NULL;
              case 'u' -> UNCHANGED;
              case 't' -> message.getInt();
              default ->
                  throw new LogGapException(
                      "The log has a value of the unknown kind " + kind + ".");
            };
        offsets[column] = message.arrayOffset() + message.position();
        message.position(message.position() + Math.max(0, lengths[column]));
      }
    }
  }

  private final TableSchema schema;
  private final ValueDecoder values;
  private final int[] columnAt;
  private final boolean[] inKey;
  private final boolean[] isSet;
  private final Tuple before;
  private final Tuple after;

  RowWriter(TableSchema schema, int[] places) {
    this.schema = schema;
    values = new ValueDecoder(schema);
    columnAt = new int[places.length];
    inKey = new boolean[places.length];
    isSet = new boolean[places.length];
    for (int i = 0; i < places.length; i++) {
      columnAt[places[i]] = i;
      inKey[i] = schema.key().isEmpty() || schema.key().contains(schema.columns().get(i).id());
    }
    before = new Tuple();
    after = new Tuple();
  }

  TableSchema schema() {
    return schema;
  }

  /**
   * @param message just after the table's id
   * @return false if the message lacks values that no earlier row of the same key has
   */
  boolean write(byte kind, ByteBuffer message, RowSink sink) {
    @SuppressWarnings("ByteBufferBackingArray") // A tuple's offsets include the array's.
    byte[] bytes = message.array();
    boolean hasOld = message.get() != 'N';
    if (hasOld) {
      before.read(message);
      if (kind == 'D') {
        return delete(before, bytes, sink);
      }
      message.position(message.position() + 1);
    }
    after.read(message);
    boolean whole = complete(hasOld);
    if (whole) {
      if (kind == 'U'
          && !((hasOld || !schema.key().isEmpty())
              && delete(hasOld ? before : after, bytes, sink))) {
        return false;
      }
      sink.beginInsert();
    } else if (kind == 'U' && !schema.key().isEmpty() && keepsKey(hasOld, bytes)) {
      sink.beginUpdate(isSet);
    } else {
      return false;
    }
    for (int i = 0; i < isSet.length; i++) {
      push(after, i, bytes, sink);
    }
    sink.endRow();
    return true;
  }

  /** Takes unchanged values from the old row where it has them, and says whether none is left. */
  private boolean complete(boolean hasOld) {
    boolean whole = true;
    for (int i = 0; i < isSet.length; i++) {
      if (after.lengths[i] == UNCHANGED && hasOld && before.lengths[i] >= 0) {
        after.offsets[i] = before.offsets[i];
        after.lengths[i] = before.lengths[i];
      }
      isSet[i] = after.lengths[i] != UNCHANGED;
      whole &= isSet[i];
    }
    return whole;
  }

  private boolean keepsKey(boolean hasOld, byte[] bytes) {
    for (int i = 0; i < inKey.length; i++) {
      if (inKey[i] && (!isSet[i] || (hasOld && !same(i, bytes)))) {
        return false;
      }
    }
    return true;
  }

  private boolean same(int i, byte[] bytes) {
    return before.lengths[i] >= 0
        && before.lengths[i] == after.lengths[i]
        && Arrays.equals(
            bytes,
            before.offsets[i],
            before.offsets[i] + before.lengths[i],
            bytes,
            after.offsets[i],
            after.offsets[i] + after.lengths[i]);
  }

  private boolean delete(Tuple row, byte[] bytes, RowSink sink) {
    for (int i = 0; i < inKey.length; i++) {
      if (inKey[i] && row.lengths[i] == UNCHANGED) {
        return false;
      }
    }
    sink.beginDelete();
    for (int i = 0; i < inKey.length; i++) {
      if (inKey[i]) {
        push(row, i, bytes, sink);
      } else {
        sink.nullValue();
      }
    }
    sink.endRow();
    return true;
  }

  private void push(Tuple row, int column, byte[] bytes, RowSink sink) {
    if (row.lengths[column] < 0) {
      sink.nullValue();
    } else {
      values.push(column, bytes, row.offsets[column], row.lengths[column], sink);
    }
  }
}
