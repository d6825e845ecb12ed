package io.combline.extractor.postgres.follow;

import io.combline.core.model.Column;
import io.combline.core.model.RowFilter;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedValues;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.RowSink;
import io.combline.extractor.common.RowChanges;
import io.combline.extractor.postgres.value.ValueDecoder;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Turns the Insert, Update and Delete messages of one relation into rows of one schema. */
final class RowWriter {
  private static final int NULL = -1;

  /** Marks a TOAST value that the update did not change, and that the log therefore leaves out. */
  private static final int UNCHANGED = -2;

  /** Where a row's values are in the message, by the schema's columns. */
  private final class Tuple implements RowChanges.OldRow {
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

    @SuppressWarnings("ByteBufferBackingArray") // The offsets include the array's.
    Optional<String> text(int column, ByteBuffer message) {
      return lengths[column] < 0
          ? Optional.empty()
          : Optional.of(
              new String(
                  message.array(), offsets[column], lengths[column], StandardCharsets.UTF_8));
    }

    @Override
    public boolean has(int column) {
      return lengths[column] != UNCHANGED;
    }

    @Override
    public boolean isChanged(int column) {
      int length = lengths[column];
      int from = offsets[column];
      int other = after.offsets[column];
      return length < 0
          || length != after.lengths[column]
          || !Arrays.equals(bytes, from, from + length, bytes, other, other + length);
    }

    @Override
    public void push(int column, RowSink sink) {
      if (lengths[column] < 0) {
        sink.nullValue();
      } else {
        values.push(column, bytes, offsets[column], lengths[column], sink);
      }
    }
  }

  private static final byte[] NO_MESSAGE = new byte[0];

  private final TableSchema schema;
  private final ValueDecoder values;
  private final int[] columnAt;
  private final RowChanges changes;
  private final boolean[] isSet;
  private final Tuple before;
  private final Tuple after;

  /** The array behind the current message. */
  private byte[] bytes = NO_MESSAGE;

  RowWriter(TableSchema schema, int[] indexes) {
    this.schema = schema;
    values = new ValueDecoder(schema);
    columnAt = new int[indexes.length];
    changes = new RowChanges(schema);
    isSet = new boolean[indexes.length];
    for (int i = 0; i < indexes.length; i++) {
      columnAt[indexes[i]] = i;
    }
    before = new Tuple();
    after = new Tuple();
  }

  TableSchema schema() {
    return schema;
  }

  /**
   * Gives the sink one change.
   *
   * @param message is positioned just after the table's id
   * @return false if the message lacks values that no earlier row of the same key has
   */
  @SuppressWarnings("ByteBufferBackingArray") // A tuple's offsets include the array's.
  boolean write(byte kind, ByteBuffer message, RowSink sink) {
    bytes = message.array();
    try {
      return writeRow(kind, message, sink);
    } finally {
      // A message may be very large, so it must not outlive this call.
      bytes = NO_MESSAGE;
    }
  }

  /**
   * Returns a change's old and new row, whichever it has, and leaves the message's position alone.
   * Each gives a value by its column's id, and is valid until another method is called.
   */
  List<IntFunction<@Nullable Object>> peek(byte kind, ByteBuffer message) {
    ByteBuffer in = message.duplicate();
    boolean hasOld = in.get() != 'N';
    if (hasOld) {
      before.read(in);
      if (kind == 'D') {
        return List.of(typed(before, in));
      }
      in.position(in.position() + 1);
    }
    after.read(in);
    complete(hasOld);
    return hasOld ? List.of(typed(before, in), typed(after, in)) : List.of(typed(after, in));
  }

  private IntFunction<@Nullable Object> typed(Tuple row, ByteBuffer message) {
    Map<Integer, @Nullable Object> parsed = new HashMap<>();
    return id ->
        parsed.computeIfAbsent(
            id,
            unused -> {
              Column column = schema.column(id);
              int index = schema.columns().indexOf(column);
              if (!row.has(index)) {
                throw new RowFilter.UndecidedException();
              }
              return row.text(index, message)
                  .map(
                      text ->
                          TypedValues.parse(
                              column.type(), ValueDecoder.toStaging(column.type(), text)))
                  .orElse(null);
            });
  }

  /** Returns a value of the new row that was just written, unless it is NULL or was left out. */
  Optional<String> newValue(int column, ByteBuffer message) {
    return after.text(column, message);
  }

  private boolean writeRow(byte kind, ByteBuffer message, RowSink sink) {
    boolean hasOld = message.get() != 'N';
    if (hasOld) {
      before.read(message);
      if (kind == 'D') {
        return delete(sink);
      }
      message.position(message.position() + 1);
    }
    after.read(message);
    if (!beginNewRow(kind, hasOld, sink)) {
      return false;
    }
    for (int i = 0; i < isSet.length; i++) {
      after.push(i, sink);
    }
    sink.endRow();
    return true;
  }

  private boolean delete(RowSink sink) {
    boolean identified = changes.isIdentified(before);
    if (identified) {
      changes.delete(before, sink);
    }
    return identified;
  }

  private boolean beginNewRow(byte kind, boolean hasOld, RowSink sink) {
    boolean whole = complete(hasOld);
    if (kind == 'I') {
      if (whole) {
        sink.beginInsert();
      }
      return whole;
    }
    // The server sends no old row if the key is unchanged, so the new row then identifies it.
    Tuple old = hasOld ? before : after;
    return (hasOld || !schema.key().isEmpty())
        && changes.isIdentified(old)
        && changes.beginUpdate(old, whole, isSet, sink);
  }

  /**
   * Fills in unchanged values from the old row where it has them, and returns whether the new row
   * is then whole.
   */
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
}
