package io.combline.extractor.mysql.schema;

import static java.util.stream.Collectors.joining;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A column's declared type, and its mapping to the type in the copy.
 *
 * @param name the name as the catalog spells it, such as {@code int} or {@code varchar}
 * @param length the first number in parentheses, or {@link #NONE}
 * @param scale the second number, or {@link #NONE}
 * @param labels the labels of an ENUM or SET
 */
public record SqlType(
    String name, int length, int scale, boolean unsigned, boolean zerofill, List<String> labels) {
  public static final int NONE = -1;

  private static final Pattern SIZE = Pattern.compile("\\((\\d+)(?:,(\\d+))?\\)");
  private static final List<String> LARGE_OBJECT_SIZES = List.of("tiny", "", "medium", "long");

  /** Types that are read and written alike. */
  public enum Family {
    INTEGER,
    YEAR,
    BIT,
    DECIMAL,
    FLOAT,
    DOUBLE,
    DATE,
    DATETIME,
    TIMESTAMP,
    TIME,
    TEXT,
    ENUM,
    SET,
    JSON,
    BYTES,
    /** The geometry types and VECTOR, which are copied as bytes. */
    OPAQUE,
    /** UUID, INET4, INET6, and any type that is not known here. */
    PRINTED
  }

  public static SqlType of(Column column) {
    return parse(column.sourceType());
  }

  /** Reads the catalog's COLUMN_TYPE. */
  public static SqlType parse(String text) {
    String name = text.split("[ (]", 2)[0];
    if (name.equals("enum") || name.equals("set")) {
      return new SqlType(name, NONE, NONE, false, false, QuotedStrings.all(text));
    }
    Matcher size = SIZE.matcher(text);
    boolean sized = size.find();
    return new SqlType(
        name,
        sized ? Integer.parseInt(size.group(1)) : NONE,
        sized && size.group(2) != null ? Integer.parseInt(size.group(2)) : NONE,
        text.contains(" unsigned"),
        text.contains(" zerofill"),
        List.of());
  }

  /** Returns the smallest TEXT or BLOB type that holds that many bytes. */
  public static SqlType largeObject(String suffix, long bytes) {
    int lengthBytes = 1;
    while (lengthBytes < LARGE_OBJECT_SIZES.size() && bytes >= 1L << (Byte.SIZE * lengthBytes)) {
      lengthBytes++;
    }
    return parse(LARGE_OBJECT_SIZES.get(lengthBytes - 1) + suffix);
  }

  public Family family() {
    return switch (name) {
      case "tinyint", "smallint", "mediumint", "int", "bigint" -> Family.INTEGER;
      case "year",
          "bit",
          "decimal",
          "float",
          "double",
          "date",
          "datetime",
          "timestamp",
          "time",
          "enum",
          "set",
          "json" ->
          Family.valueOf(name.toUpperCase(Locale.ROOT));
      case "char", "varchar", "tinytext", "text", "mediumtext", "longtext" -> Family.TEXT;
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" -> Family.BYTES;
      case "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geometrycollection",
          "geomcollection",
          "vector" ->
          Family.OPAQUE;
      default -> Family.PRINTED;
    };
  }

  public ColumnType columnType() {
    return switch (family()) {
      case INTEGER -> ColumnType.integer(integerBytes() * Byte.SIZE, !unsigned);
      case YEAR -> ColumnType.of(Kind.SMALLINT);
      case BIT -> ColumnType.integer(length, false);
      case DECIMAL -> ColumnType.decimal(length, scale);
      case FLOAT -> ColumnType.of(Kind.FLOAT);
      case DOUBLE -> ColumnType.of(Kind.DOUBLE);
      case DATE -> ColumnType.of(Kind.DATE);
      case DATETIME, TIMESTAMP -> ColumnType.of(Kind.TIMESTAMP);
      case BYTES, OPAQUE -> ColumnType.of(Kind.BINARY);
      case TIME, TEXT, ENUM, SET, JSON, PRINTED -> ColumnType.of(Kind.STRING);
    };
  }

  public int integerBytes() {
    return switch (name) {
      case "tinyint" -> 1;
      case "smallint" -> 2;
      case "mediumint" -> 3;
      case "int" -> 4;
      default -> 8;
    };
  }

  /** Returns how many digits a time has after the second. */
  public int fractionDigits() {
    return Math.max(0, length);
  }

  public boolean hasCharset() {
    return family() == Family.TEXT || family() == Family.ENUM || family() == Family.SET;
  }

  public boolean isLargeObject() {
    return name.endsWith("text") || name.endsWith("blob");
  }

  /** Returns the most bytes that a TEXT or BLOB holds. */
  public long largeObjectBytes() {
    int lengthBytes = LARGE_OBJECT_SIZES.indexOf(name.substring(0, name.length() - 4)) + 1;
    return (1L << (Byte.SIZE * lengthBytes)) - 1;
  }

  /** Spells the type as the catalog does. */
  @Override
  public String toString() {
    if (!labels.isEmpty()) {
      return labels.stream().map(QuotedStrings::of).collect(joining(",", name + "(", ")"));
    }
    String size = length == NONE ? "" : "(" + length + (scale == NONE ? "" : "," + scale) + ")";
    return name + size + (unsigned ? " unsigned" : "") + (zerofill ? " zerofill" : "");
  }
}
