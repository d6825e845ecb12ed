package io.combline.warehouse.dialect;

import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetNames;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;

/** How a warehouse spells names and constants. */
public interface SqlSyntax {
  /** Returns a schema's name in the warehouse, given its published name. */
  default String schemaName(String published) {
    return TargetNames.fitted(published, false);
  }

  /** Returns a column's name in the warehouse, given its published name. */
  default String columnName(String published) {
    return TargetNames.fitted(published, false);
  }

  default String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  default String qualified(String schema, String name) {
    return quote(schema) + "." + quote(name);
  }

  default List<String> quotedNames(List<TargetColumn> columns) {
    return columns.stream().map(column -> quote(column.name())).toList();
  }

  default String columnList(List<TargetColumn> columns) {
    return String.join(", ", quotedNames(columns));
  }

  default String literal(String text) {
    return "E" + singleQuoted(text);
  }

  /** Returns the constant for a result of {@link TypeMapping#hex}. */
  String binaryLiteral(String hex);

  /** Returns an expression that gives a column's value as text. */
  String asText(TargetColumn column, String value);

  default String joinTexts(List<String> texts) {
    return String.join(" || ', ' || ", texts);
  }

  /** Gives a value the type of the column that it goes into. */
  default String cast(TargetColumn column, String value) {
    return "CAST(" + value + " AS " + column.sqlType() + ")";
  }

  default String now() {
    return "NOW()";
  }

  /** Returns the type of a column that holds what {@link #now} gives. */
  default String instantType() {
    return "TIMESTAMPTZ";
  }

  /** Returns a constant of the {@link #instantType}. */
  default String instantLiteral(long millis) {
    return "TIMESTAMPTZ '" + inUtc(millis) + "+00'";
  }

  static String inUtc(long millis) {
    return DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS", Locale.ROOT)
        .format(Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC));
  }

  /** Quotes text for a server that takes a backslash as an escape. */
  static String singleQuoted(String text) {
    return "'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
  }
}
