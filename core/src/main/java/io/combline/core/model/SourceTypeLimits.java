package io.combline.core.model;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads how large a column's values can be from the source's declaration of its type, such as
 * {@code varchar(20)}.
 */
public final class SourceTypeLimits {
  private static final Pattern LENGTH = Pattern.compile("\\((\\d+)\\)");
  private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");
  private static final Pattern DECIMAL = Pattern.compile("(?i)DECIMAL\\((\\d+),(\\d+)\\)");

  private static final Pattern NUMERIC = Pattern.compile("numeric\\((\\d+),(-?\\d+)\\)");

  /** MySQL's longest decimal has 65 digits, a sign and a point. */
  public static final int LONGEST_DECIMAL = 67;

  private SourceTypeLimits() {}

  /** Returns the type's name in lower case. PostgreSQL's spellings become MySQL's. */
  public static String name(String declared) {
    if (declared.endsWith("[]")) {
      return "array";
    }
    String name = declared.split("[ (]", 2)[0].toLowerCase(Locale.ROOT);
    return switch (name) {
      case "character" ->
          !declared.contains("(") ? "longtext" : declared.contains("varying") ? "varchar" : "char";
      case "integer" -> "int";
      case "numeric" -> declared.contains("(") ? "decimal" : name;
      case "real" -> "float";
      case "bytea" -> "longblob";
      default -> name;
    };
  }

  /**
   * Returns the declaration that gives a column's limits. TEXT and BLOB have their small limits
   * only in MySQL's tables, whose types are in lower case.
   */
  public static String declaration(Column column) {
    String declared = column.sourceType();
    return switch (name(declared)) {
      case "text" -> column.attributes().containsKey(Column.CHARSET) ? declared : "longtext";
      case "blob" -> declared.equals("blob") ? declared : "longblob";
      default -> declared;
    };
  }

  /** Returns the length of an ENUM's or SET's longest label. */
  public static int longestLabel(String declared) {
    return labels(declared).stream().mapToInt(String::length).max().orElse(0);
  }

  private static List<String> labels(String declared) {
    return LABEL
        .matcher(declared)
        .results()
        .map(label -> label.group(1).replace("''", "'"))
        .toList();
  }

  /**
   * Returns the most characters or bytes in a value, or zero for numbers, times and types without a
   * limit.
   */
  public static long length(String declared) {
    return switch (name(declared)) {
      case "char", "varchar", "binary", "varbinary" ->
          LENGTH
              .matcher(declared)
              .results()
              .mapToLong(found -> Long.parseLong(found.group(1)))
              .findFirst()
              .orElse(0);
      case "tinytext", "tinyblob" -> 0xFFL;
      case "text", "blob" -> 0xFFFFL;
      case "mediumtext", "mediumblob" -> 0xFF_FFFFL;
      case "longtext", "longblob" -> 0xFFFF_FFFFL;
      case "enum" -> longestLabel(declared);
      case "set" -> String.join(",", labels(declared)).length();
      default -> 0;
    };
  }

  /** Returns the most bytes in a STRING's UTF-8 or in a BINARY, or zero if there is no limit. */
  public static long maxBytes(ColumnType type, String declared) {
    if (type.kind() == ColumnType.Kind.BINARY) {
      return length(declared);
    }
    return switch (name(declared)) {
      case "time" ->
          (declared.endsWith(" with time zone") ? "23:59:59.999999+15:59:59" : "-838:59:59.000000")
              .length();
      case "decimal" -> Math.max(LONGEST_DECIMAL, longestNumeric(declared));
      case "uuid" -> new UUID(0, 0).toString().length();
      default -> 4 * length(declared);
    };
  }

  /**
   * Returns the longest text of PostgreSQL's numeric, with its sign and point, or zero for another
   * type.
   */
  private static int longestNumeric(String declared) {
    Matcher numeric = NUMERIC.matcher(declared);
    if (!numeric.matches()) {
      return 0;
    }
    // The scale may be negative, or greater than the precision.
    int scale = Integer.parseInt(numeric.group(2));
    int wholeDigits = Math.max(1, Integer.parseInt(numeric.group(1)) - scale);
    return wholeDigits + Math.max(0, scale) + 2;
  }

  /**
   * Returns the DECIMAL type of a MySQL column that has too many digits for Hive, and so is a
   * STRING there.
   */
  public static Optional<ColumnType> wideDecimal(ColumnType type, String declared) {
    Matcher decimal = DECIMAL.matcher(declared);
    if (type.kind() != ColumnType.Kind.STRING || !decimal.lookingAt()) {
      return Optional.empty();
    }

    return Optional.of(
        new ColumnType(
            ColumnType.Kind.DECIMAL,
            Integer.parseInt(decimal.group(1)),
            Integer.parseInt(decimal.group(2)),
            false));
  }
}
