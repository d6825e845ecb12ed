package io.combline.bridge.log;

import io.combline.bridge.table.ConnectValues;
import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TypedRows;
import io.combline.extractor.common.RowChanges;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;
import org.jspecify.annotations.Nullable;

/** Gives a sink the rows of one table's change records. */
final class RecordRows {
  private static final byte[] UNAVAILABLE_BYTES =
      ConnectorTask.UNAVAILABLE.getBytes(StandardCharsets.UTF_8);

  /** The connector gives a change of the key as a delete and an insert, with these headers. */
  private static final String MOVES_AWAY = "__debezium.newkey";

  private static final String MOVES_HERE = "__debezium.oldkey";

  /** The log does not say for certain what the table holds. */
  private static final class UnsureException extends Exception {
    private static final long serialVersionUID = 1;

    UnsureException(String reason) {
      super(reason);
    }
  }

  /** A row before or after a change, of which the log may lack some values. */
  private static final class Image implements RowChanges.OldRow {
    final @Nullable Object[] values;
    final boolean[] known;
    boolean whole = true;

    Image(int columns) {
      values = new Object[columns];
      known = new boolean[columns];
    }

    @Override
    public boolean has(int column) {
      return known[column];
    }

    /** An update whose key changes does not come as an update. */
    @Override
    public boolean isChanged(int column) {
      return false;
    }

    @Override
    public void push(int column, RowSink sink) {
      TypedRows.pushValue(values[column], sink);
    }

    void endRow(RowSink sink) {
      for (int i = 0; i < values.length; i++) {
        push(i, sink);
      }
      sink.endRow();
    }
  }

  private final TableSchema table;
  private final RowChanges changes;
  private final MovedKeys movedKeys;
  private @Nullable Schema checked;

  RecordRows(TableSchema table, MovedKeys movedKeys) {
    this.table = table;
    this.changes = new RowChanges(table);
    this.movedKeys = movedKeys;
  }

  /** Returns why the table must be copied again, if the record cannot be applied. */
  Optional<String> apply(SourceRecord record, ChangeSink sink) {
    Struct change = (Struct) record.value();
    try {
      switch (change.getString("op")) {
        case "c" -> insert(record, image(change.getStruct("after")), sink.rows(table.name()));
        case "u" -> update(change, sink.rows(table.name()));
        case "d" -> delete(record, identified(change.getStruct("before")), sink.rows(table.name()));
        case "t" -> sink.truncated(table.name());
        default ->
            throw new UnsureException("the log has the unknown operation " + change.get("op"));
      }
      return Optional.empty();
    } catch (UnsureException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  private void insert(SourceRecord record, Image row, RowSink sink) throws UnsureException {
    if (!row.whole) {
      throw new UnsureException("the log lacks a value of a new row");
    }
    if (movesKey(record, MOVES_HERE)) {
      movedKeys.add(table.name(), key(row));
    }
    sink.beginInsert();
    row.endRow(sink);
  }

  private void delete(SourceRecord record, Image row, RowSink sink) throws UnsureException {
    if (movesKey(record, MOVES_AWAY) && movedKeys.mayHave(table.name(), key(row))) {
      throw new UnsureException("one transaction gave a key to a row and took it from a row");
    }
    changes.delete(row, sink);
  }

  private boolean movesKey(SourceRecord record, String header) {
    return !table.key().isEmpty() && record.headers().lastWithName(header) != null;
  }

  private void update(Struct change, RowSink sink) throws UnsureException {
    Image after = image(change.getStruct("after"));
    Image before =
        change.getStruct("before") == null ? after : identified(change.getStruct("before"));
    boolean certain =
        table.key().isEmpty()
            ? after.whole && change.getStruct("before") != null
            : changes.isIdentified(after) && key(before).equals(key(after));
    if (!certain || !changes.beginUpdate(before, after.whole, after.known, sink)) {
      throw new UnsureException("the log does not show which row an update changed");
    }
    after.endRow(sink);
  }

  private List<@Nullable Object> key(Image row) {
    List<@Nullable Object> key = new ArrayList<>();
    for (int i = 0; i < row.values.length; i++) {
      if (changes.identifies(i)) {
        key.add(row.values[i]);
      }
    }
    return key;
  }

  private Image identified(@Nullable Struct struct) throws UnsureException {
    Image row = image(struct);
    if (!changes.isIdentified(row)) {
      throw new UnsureException("the log does not show which row was changed");
    }
    return row;
  }

  private Image image(@Nullable Struct struct) throws UnsureException {
    if (struct == null) {
      throw new UnsureException("the log lacks a changed row");
    }
    requireSameColumns(struct.schema());
    Image row = new Image(table.columns().size());
    for (int i = 0; i < row.values.length; i++) {
      Column column = table.columns().get(i);
      // Struct.get would give the column's default in place of NULL.
      Object value = struct.getWithoutDefault(column.name());
      row.known[i] = value == null || !isUnavailable(value);
      row.whole &= row.known[i];
      if (value != null && row.known[i]) {
        row.values[i] =
            ConnectValues.convert(value, struct.schema().field(column.name()).schema(), column)
                .orElseThrow(
                    () ->
                        new UnsureException(
                            "the log has a value that does not fit its column " + column.name()));
      }
    }
    return row;
  }

  private static boolean isUnavailable(Object value) {
    return value.equals(ConnectorTask.UNAVAILABLE)
        || ConnectValues.bytes(value)
            .filter(bytes -> Arrays.equals(bytes, UNAVAILABLE_BYTES))
            .isPresent();
  }

  @SuppressWarnings("ReferenceEquality") // The connector has one schema for all rows until DDL.
  private void requireSameColumns(Schema schema) throws UnsureException {
    if (schema != checked) {
      if (schema.fields().size() != table.columns().size()
          || table.columns().stream().anyMatch(column -> schema.field(column.name()) == null)) {
        throw new UnsureException("its columns in the log are not those that were copied");
      }
      checked = schema;
    }
  }
}
