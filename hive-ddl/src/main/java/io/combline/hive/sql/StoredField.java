package io.combline.hive.sql;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.TableSchema;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A stored column: a source column, or the raw companion of one.
 *
 * @param raw whether it has the text of the source column's values that Hive cannot hold
 * @param type in the files, and in a query until its last step
 * @param shown the type that readers get
 */
public record StoredField(
    int columnId, boolean raw, String name, ColumnType type, ColumnType shown) {
  public static StoredField of(Column column) {
    return new StoredField(
        column.id(), false, column.storedName(), column.type().stored(), column.type());
  }

  public static StoredField rawOf(Column column) {
    ColumnType text = ColumnType.of(Kind.STRING);
    return new StoredField(column.id(), true, column.storedRawName(), text, text);
  }

  /** The ordinary columns, then the chosen raw companions. */
  public static List<StoredField> all(TableSchema schema, Predicate<Column> withRaw) {
    return Stream.concat(
            schema.columns().stream().map(StoredField::of),
            schema.rawCandidates().stream().filter(withRaw).map(StoredField::rawOf))
        .toList();
  }

  public boolean binary() {
    return type.kind() == Kind.BINARY;
  }

  public boolean floating() {
    return type.kind() == Kind.FLOAT || type.kind() == Kind.DOUBLE;
  }

  public boolean numeric() {
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT, DECIMAL, FLOAT, DOUBLE -> true;
      case BOOLEAN, DATE, TIMESTAMP, STRING, BINARY -> false;
    };
  }

  public StoredField named(String changed) {
    return new StoredField(columnId, raw, changed, type, shown);
  }

  /** Whether it is a date or time that is kept as text. */
  public boolean timeAsText() {
    return !type.equals(shown);
  }

  /** For a view that gives it in the type that the files have. */
  public StoredField stored() {
    return new StoredField(columnId, raw, name, type, type);
  }

  /** For a table that has it in the type that readers get. */
  public StoredField typed() {
    return new StoredField(columnId, raw, name, shown, shown);
  }
}
