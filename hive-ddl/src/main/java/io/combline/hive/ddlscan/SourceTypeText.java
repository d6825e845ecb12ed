package io.combline.hive.ddlscan;

import java.sql.Types;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Reads the text of a source column's type, such as {@code varchar(20)}. Templates know this class
 * as {@code $enum}.
 */
public final class SourceTypeText {
  private static final Pattern LENGTH = Pattern.compile("\\((\\d+)\\)");
  private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");

  private SourceTypeText() {}

  /** Returns the length of an ENUM's or SET's longest label. */
  public static int largestElementLen(String type) {
    return labels(type).stream().mapToInt(String::length).max().orElse(0);
  }

  private static List<String> labels(String type) {
    return LABEL.matcher(type).results().map(label -> label.group(1).replace("''", "'")).toList();
  }

  static String name(String type) {
    if (type.endsWith("[]")) {
      return "array";
    }
    String name = type.split("[ (]", 2)[0].toLowerCase(Locale.ROOT);
    // PostgreSQL's spellings become MySQL's, which the templates know.
    return switch (name) {
      case "character" ->
          !type.contains("(") ? "longtext" : type.contains("varying") ? "varchar" : "char";
      case "integer" -> "int";
      case "numeric" -> type.contains("(") ? "decimal" : name;
      case "real" -> "float";
      case "bytea" -> "longblob";
      default -> name;
    };
  }

  static boolean signed(String type) {
    return !type.matches("[^']* unsigned[^']*");
  }

  /**
   * Returns the most characters or bytes that a value can have. That is zero for numbers, times and
   * types without a limit.
   */
  static long length(String type) {
    return switch (name(type)) {
      case "char", "varchar", "binary", "varbinary" ->
          LENGTH
              .matcher(type)
              .results()
              .mapToLong(found -> Long.parseLong(found.group(1)))
              .findFirst()
              .orElse(0);
      case "tinytext", "tinyblob" -> 0xFFL;
      case "text", "blob" -> 0xFFFFL;
      case "mediumtext", "mediumblob" -> 0xFF_FFFFL;
      case "longtext", "longblob" -> 0xFFFF_FFFFL;
      case "enum" -> largestElementLen(type);
      case "set" -> String.join(",", labels(type)).length();
      default -> 0;
    };
  }

  static int jdbcCode(String type) {
    return switch (name(type)) {
      case "array" -> Types.ARRAY;
      case "boolean" -> Types.BOOLEAN;
      case "numeric" -> Types.NUMERIC;
      case "bit" -> Types.BIT;
      case "tinyint" -> Types.TINYINT;
      case "smallint", "year" -> Types.SMALLINT;
      case "mediumint", "int" -> Types.INTEGER;
      case "bigint" -> Types.BIGINT;
      case "decimal" -> Types.DECIMAL;
      case "float" -> Types.REAL;
      case "double" -> Types.DOUBLE;
      case "date" -> Types.DATE;
      case "time" -> Types.TIME;
      case "datetime", "timestamp" -> Types.TIMESTAMP;
      case "char", "enum", "set" -> Types.CHAR;
      case "varchar", "tinytext" -> Types.VARCHAR;
      case "text", "mediumtext", "longtext", "json" -> Types.LONGVARCHAR;
      case "binary" -> Types.BINARY;
      case "varbinary", "tinyblob" -> Types.VARBINARY;
      case "blob", "mediumblob", "longblob" -> Types.LONGVARBINARY;
      default -> Types.OTHER;
    };
  }
}
