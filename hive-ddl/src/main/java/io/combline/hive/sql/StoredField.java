package io.combline.hive.sql;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A column of a stored table. A source column has one field, and a second, raw one if Hive cannot
 * hold all of its values, such as the date 0000-00-00.
 *
 * @param raw whether this is the field with the text of the values that Hive cannot hold
 * @param type the type in the files, and in a query until its last step
 * @param shown the type that readers get
 * @param inMicros whether it is a timestamp in the encoding {@link TimeEncoding#MICROS}
 */
public record StoredField(
    int columnId, boolean raw, String name, ColumnType type, ColumnType shown, boolean inMicros) {
  /** The last field of a partitioned table's views: the first day of the row's period. */
  public static final StoredField PERIOD =
      new StoredField(0, false, "period_start", ColumnType.of(Kind.DATE));

  /** Makes a field that readers get as it is stored. */
  public StoredField(int columnId, boolean raw, String name, ColumnType type) {
    this(columnId, raw, name, type, type, false);
  }

  /** Returns a column's field in a staging table or a history, where dates and times are text. */
  public static StoredField of(Column column) {
    return new StoredField(column.id(), false, column.storedName(), column.type())
        .encoded(TimeEncoding.TEXT);
  }

  public static StoredField rawOf(Column column) {
    return new StoredField(column.id(), true, column.storedRawName(), ColumnType.of(Kind.STRING));
  }

  /** Returns a field for each column, followed by the raw fields of the chosen columns. */
  public static List<StoredField> all(TableSchema schema, Predicate<Column> withRaw) {
    return Stream.concat(
            schema.columns().stream().map(StoredField::of),
            schema.rawCandidates().stream().filter(withRaw).map(StoredField::rawOf))
        .toList();
  }

  public boolean isBinary() {
    return type.kind() == Kind.BINARY;
  }

  public boolean isFloating() {
    return type.kind() == Kind.FLOAT || type.kind() == Kind.DOUBLE;
  }

  public boolean isNumeric() {
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT, DECIMAL, FLOAT, DOUBLE -> true;
      case BOOLEAN, DATE, TIMESTAMP, STRING, BINARY -> false;
    };
  }

  public boolean isBoolean() {
    return type.kind() == Kind.BOOLEAN;
  }

  /**
   * Its type in a staging table. BINARY is declared STRING there, since Hive's vectorized reader
   * corrupts a BINARY that follows a field with an escape.
   */
  public ColumnType stagingType() {
    return isBinary() ? ColumnType.of(Kind.STRING) : type;
  }

  public StoredField named(String changed) {
    return new StoredField(columnId, raw, changed, type, shown, inMicros);
  }

  /** Returns this field as it is in parts that have an encoding. */
  public StoredField encoded(TimeEncoding times) {
    ColumnType stored = times.stored(shown);
    return new StoredField(columnId, raw, name, stored, shown, stored.kind() == Kind.TIMESTAMP);
  }

  /** Whether it is a date that is kept as a number of days. */
  public boolean inDays() {
    return shown.kind() == Kind.DATE && type.kind() == Kind.INT;
  }

  /** Whether it is a date or time that is kept as a number. */
  public boolean isEncoded() {
    return inDays() || inMicros;
  }

  /** Whether it is a date or time that has to be converted for readers. */
  public boolean isStoredTime() {
    return isEncoded() || timeAsText();
  }

  /** Whether it is a date or time that is kept as text. */
  public boolean timeAsText() {
    return shown.isTime() && type.kind() == Kind.STRING;
  }

  /** Returns this field for a view that shows it in the type of the files. */
  public StoredField stored() {
    return new StoredField(columnId, raw, name, type);
  }

  /** Returns this field for a table that stores it in the type that readers get. */
  public StoredField typed() {
    return new StoredField(columnId, raw, name, shown);
  }
}
