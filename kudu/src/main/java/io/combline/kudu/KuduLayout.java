package io.combline.kudu;

import io.combline.changes.RowKey;
import io.combline.changes.output.OutputColumn;
import io.combline.changes.output.OutputColumns;
import io.combline.core.model.Column;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedValues;
import io.combline.core.util.Digests;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.kudu.ColumnSchema;
import org.apache.kudu.Schema;
import org.apache.kudu.Type;
import org.apache.kudu.client.PartialRow;
import org.jspecify.annotations.Nullable;

/** The columns that a table has in Kudu, and the way its rows are written to them. */
final class KuduLayout {
  /** Has a hash of the key, or of the whole row, where Kudu cannot have the source's key. */
  static final String HASH = "combline_key";

  /** Numbers the equal rows of a table without a key, from zero. */
  static final String COPY = "combline_copy";

  private final TableSchema source;
  private final List<OutputColumn> columns;
  private final List<OutputColumn> key;

  /** What a table's primary key is in Kudu. */
  enum KeyKind {
    OWN,
    HASH_OF_KEY,
    HASH_OF_ROW
  }

  private final KeyKind keyKind;

  /**
   * One column, in the terms that say whether Kudu's rows still fit it.
   *
   * @param id the source's, and its negative for a raw column
   * @param hashKey the fingerprint of the key of a hashed column; otherwise empty
   */
  record Field(int id, String type, String hashKey) {}

  KuduLayout(Table table) {
    TableFileSet fileSet = table.requireServed();
    OutputColumns output =
        new OutputColumns(
            Objects.requireNonNull(table.publishedName()), fileSet.schema(), fileSet.rawColumns());
    this.source = fileSet.schema();
    this.columns = output.list(Set.of(HASH, COPY, Schema.getAutoIncrementingColumnName()));
    this.key =
        source.key().stream()
            .flatMap(id -> columns.stream().filter(column -> sourceOf(column).id() == id))
            .toList();
    if (key.isEmpty()) {
      this.keyKind = KeyKind.HASH_OF_ROW;
    } else {
      this.keyKind = key.stream().allMatch(this::canBeKey) ? KeyKind.OWN : KeyKind.HASH_OF_KEY;
    }
  }

  private boolean canBeKey(OutputColumn column) {
    return switch (column.type().kind()) {
      case BOOLEAN, FLOAT, DOUBLE -> false;
      default -> !column.raw() && !sourceOf(column).nullable();
    };
  }

  KeyKind keyKind() {
    return keyKind;
  }

  List<OutputColumn> columns() {
    return columns;
  }

  List<Field> keyFields() {
    return (key.isEmpty() ? columns : key).stream().map(this::fieldOf).toList();
  }

  Field fieldOf(OutputColumn column) {
    Column own = sourceOf(column);
    return new Field(
        column.raw() ? -own.id() : own.id(), column.type().toString(), own.hashKey().orElse(""));
  }

  private Column sourceOf(OutputColumn column) {
    return source.columns().get(column.place());
  }

  /** Kudu wants the key's columns first. */
  Schema schema() {
    List<ColumnSchema> all = new ArrayList<>();
    if (keyKind == KeyKind.OWN) {
      key.forEach(column -> all.add(declare(column).key(true).build()));
    } else {
      all.add(new ColumnSchema.ColumnSchemaBuilder(HASH, Type.STRING).key(true).build());
    }
    if (keyKind == KeyKind.HASH_OF_ROW) {
      all.add(new ColumnSchema.ColumnSchemaBuilder(COPY, Type.INT32).key(true).build());
    }
    columns.stream()
        .filter(column -> keyKind != KeyKind.OWN || !key.contains(column))
        .forEach(column -> all.add(declare(column).nullable(true).build()));
    return new Schema(all);
  }

  /** Declares a column that is added to a table, whose rows so far read as its default. */
  ColumnSchema added(OutputColumn column) {
    @Nullable Object[] old = new Object[source.columns().size()];
    old[column.place()] = sourceOf(column).fillValue();
    return declare(column)
        .nullable(true)
        .defaultValue(KuduValues.toKudu(column.valueIn(old), column.type()))
        .build();
  }

  private ColumnSchema.ColumnSchemaBuilder declare(OutputColumn column) {
    return KuduValues.column(column.name(), column.type());
  }

  /** Returns the value of {@link #HASH} for a key, or for all values of a table without one. */
  static String hash(RowKey key) {
    StringBuilder text = new StringBuilder();
    for (Object value : key.values()) {
      String spelled = value == null ? "" : TypedValues.text(value);
      text.append(value == null ? -1 : spelled.length()).append(':').append(spelled);
    }
    return Digests.of(text.toString());
  }

  /** Sets the key of a table that has one in the source. */
  void setKey(PartialRow target, TypedRow row) {
    if (keyKind == KeyKind.OWN) {
      key.forEach(column -> set(target, column, row));
    } else {
      target.addString(
          HASH,
          hash(
              RowKey.of(
                  key.stream()
                      .filter(column -> !column.raw())
                      .map(column -> row.values()[column.place()])
                      .toArray())));
    }
  }

  /** Sets all columns, or those that a partial row has. */
  void setValues(PartialRow target, TypedRow row) {
    for (OutputColumn column : columns) {
      if (!row.isPartial() || row.set()[column.place()]) {
        set(target, column, row);
      }
    }
  }

  private static void set(PartialRow target, OutputColumn column, TypedRow row) {
    target.addObject(column.name(), KuduValues.toKudu(column.valueIn(row.values()), column.type()));
  }

  /** Returns why Kudu would refuse a row, if it would. */
  Optional<String> refusal(TypedRow row) {
    if (row.operation() != TypedRow.Operation.DELETE) {
      for (int place = 0; place < row.values().length; place++) {
        if (!KuduValues.fitsCell(row.values()[place])) {
          return Optional.of(
              "A value of %s is over the %d KiB that Kudu holds in a cell. Leave that column or this table out."
                  .formatted(source.columns().get(place).name(), KuduValues.MAX_CELL_BYTES / 1024));
        }
      }
    }
    return Optional.empty();
  }
}
