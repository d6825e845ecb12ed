package io.combline.hive.ddlscan;

import io.combline.core.model.SourceTypeLimits;
import java.sql.Types;

/**
 * Reads the text of a source column's type, such as {@code varchar(20)}. Templates know this class
 * as {@code $enum}.
 */
public final class SourceTypeText {
  private SourceTypeText() {}

  /** Returns the length of an ENUM's or SET's longest label. */
  public static int largestElementLen(String type) {
    return SourceTypeLimits.longestLabel(type);
  }

  static boolean signed(String type) {
    return !type.matches("[^']* unsigned[^']*");
  }

  static int jdbcCode(String type) {
    return switch (SourceTypeLimits.name(type)) {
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
