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
public record Field(int columnId, boolean raw, String name, ColumnType type, ColumnType shown) {
  public static Field of(Column column) {
    return new Field(
        column.id(), false, column.storedName(), column.type().stored(), column.type());
  }

  public static Field rawOf(Column column) {
    ColumnType text = ColumnType.of(Kind.STRING);
    return new Field(column.id(), true, column.storedRawName(), text, text);
  }

  /** The ordinary columns, then the chosen raw companions. */
  public static List<Field> all(TableSchema schema, Predicate<Column> withRaw) {
    return Stream.concat(
            schema.columns().stream().map(Field::of),
            schema.rawCandidates().stream().filter(withRaw).map(Field::rawOf))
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

  public Field named(String changed) {
    return new Field(columnId, raw, changed, type, shown);
  }

  /** Whether it is a date or time that is kept as text. */
  public boolean timeAsText() {
    return !type.equals(shown);
  }

  /** For a view that gives it in the type that the files have. */
  public Field stored() {
    return new Field(columnId, raw, name, type, type);
  }

  /** For a table that has it in the type that readers get. */
  public Field typed() {
    return new Field(columnId, raw, name, shown, shown);
  }
}
