package io.combline.extractor.testing;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Column types and values for a {@link Workload}, as SQL. */
final class RandomValues {
  private static final List<String> CHARSETS =
      List.of("utf8mb4", "utf8mb3", "latin1", "gbk", "utf16", "cp1251");
  private static final List<String> PIECES =
      List.of("a", "B", " ", "\\\\", "\\n", "\\0", "''", "é", "ж", "語", "🦉", "\\\\N", ",", "7");

  /** Each of the character sets has them. */
  private static final List<String> LABELS = List.of("'a'", "'b c'", "'°'", "'it''s'", "'1'");

  private final Random random;

  RandomValues(Random random) {
    this.random = random;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  String oneOf(String... choices) {
    return pick(List.of(choices));
  }

  /** A type that can be part of a key. */
  String keyType() {
    return switch (random.nextInt(9)) {
      case 0, 1, 2 ->
          oneOf("TINYINT", "SMALLINT", "MEDIUMINT", "INT", "BIGINT") + oneOf("", " UNSIGNED");
      case 3 -> "DECIMAL(%d,%d)".formatted(10 + random.nextInt(45), random.nextInt(11));
      case 4, 5 ->
          oneOf("CHAR", "VARCHAR", "VARCHAR") + "(" + (1 + random.nextInt(90)) + ")" + charset();
      case 6 -> oneOf("BINARY", "VARBINARY") + "(" + (1 + random.nextInt(9)) + ")";
      case 7 -> oneOf("DATE", "DATETIME", "DATETIME(3)", "DATETIME(6)", "TIME(2)", "YEAR");
      default -> oneOf("ENUM", "ENUM", "SET") + labels();
    };
  }

  String type() {
    return switch (random.nextInt(12)) {
      case 0 -> oneOf("FLOAT", "DOUBLE", "FLOAT(8,2)", "DOUBLE(12,4)");
      case 1 -> oneOf("TINYTEXT", "TEXT", "LONGTEXT") + charset();
      case 2 -> oneOf("BLOB", "MEDIUMBLOB", "JSON");
      case 3 -> oneOf("TIMESTAMP", "TIME") + "(" + random.nextInt(7) + ")";
      case 4 -> "BIT(" + (1 + random.nextInt(64)) + ")";
      default -> keyType();
    };
  }

  /** A type that holds more than the given one, or at least looks as if it did. */
  String wider(String dataType) {
    return switch (dataType) {
      case "tinyint", "smallint", "mediumint", "int", "bigint" ->
          oneOf("BIGINT", "BIGINT UNSIGNED", "DECIMAL(30,2)", "VARCHAR(24)");
      case "decimal" -> oneOf("DECIMAL(38,10)", "DECIMAL(65,10)");
      case "float" -> "DOUBLE";
      case "char", "varchar", "tinytext", "text" ->
          oneOf("VARCHAR(120)", "CHAR(100)", "MEDIUMTEXT") + charset();
      case "binary", "varbinary" -> oneOf("VARBINARY(20)", "BINARY(12)", "BLOB");
      case "date", "datetime" -> "DATETIME(6)";
      case "enum", "set" -> oneOf("VARCHAR(30)", dataType + "(" + String.join(", ", LABELS) + ")");
      default -> type();
    };
  }

  String charset() {
    return random.nextBoolean() ? "" : " CHARACTER SET " + pick(CHARSETS);
  }

  private String labels() {
    List<String> labels = new ArrayList<>(LABELS);
    if (random.nextBoolean()) {
      Collections.shuffle(labels, random);
    }
    return "(" + String.join(", ", labels.subList(0, 2 + random.nextInt(3))) + ")";
  }

  /**
   * @param type starts with the name of a data type
   */
  String value(String type) {
    return switch (type.split("[ (]", 2)[0].toLowerCase(Locale.ROOT)) {
      case "tinyint", "smallint", "mediumint", "int", "bigint" ->
          Long.toString(random.nextLong() >> (random.nextBoolean() ? 57 : random.nextInt(64)));
      case "bit" -> Long.toString(random.nextLong() >>> (1 + random.nextInt(63)));
      case "decimal" ->
          BigDecimal.valueOf(random.nextLong() >> random.nextInt(64), random.nextInt(14))
              .toPlainString();
      case "float", "double" ->
          random.nextInt(2_000_000) - 1_000_000 + "e" + (random.nextInt(12) - 8);
      case "year" -> Integer.toString(1901 + random.nextInt(255));
      case "date" -> "'" + day(1, 9998) + "'";
      case "datetime" -> "'" + day(1, 9998) + " " + clock(24) + "'";
      case "timestamp" -> "'" + day(1971, 66) + " " + clock(24) + "'";
      case "time" -> "'" + oneOf("", "-") + clock(838) + "'";
      case "enum", "set" -> pick(LABELS);
      case "json" ->
          "JSON_OBJECT('k', %s, 'list', JSON_ARRAY(%s, %s))"
              .formatted(text(), value("double"), value("bigint"));
      case "binary", "varbinary", "blob", "mediumblob" ->
          "X'" + oneOf("", "00", "FF", "4120") + oneOf("", "00", "0A5C", "E9") + "'";
      default -> text();
    };
  }

  private String text() {
    return random
        .ints(random.nextInt(5), 0, PIECES.size())
        .mapToObj(PIECES::get)
        .collect(joining("", "'", "'"));
  }

  private String day(int firstYear, int years) {
    return "%04d-%02d-%02d"
        .formatted(
            firstYear + random.nextInt(years), 1 + random.nextInt(12), 1 + random.nextInt(28));
  }

  private String clock(int hours) {
    return "%02d:%02d:%02d".formatted(random.nextInt(hours), random.nextInt(60), random.nextInt(60))
        + oneOf("", ".5", ".%06d".formatted(random.nextInt(1_000_000)));
  }
}
