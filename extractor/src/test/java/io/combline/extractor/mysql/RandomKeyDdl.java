package io.combline.extractor.mysql;

import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Writes DDL about foreign keys among a few tables. The server will refuse much of it. */
final class RandomKeyDdl {
  private final Random random;
  private final boolean mariaDb;

  RandomKeyDdl(Random random, boolean mariaDb) {
    this.random = random;
    this.mariaDb = mariaDb;
  }

  static List<String> start() {
    return IntStream.range(0, 4)
        .mapToObj(i -> "CREATE TABLE t" + i + " (id INT PRIMARY KEY, a INT, b INT)")
        .toList();
  }

  String next() {
    String table = table();
    return switch (random.nextInt(40)) {
      case 0, 1, 2 ->
          "CREATE TABLE %s (id INT PRIMARY KEY, a INT%s, b INT%s)%s"
              .formatted(
                  table,
                  oneOf("", "", " " + reference()),
                  oneOf("", ", " + key(table, "")),
                  engine());
      case 3 -> oneOf("DROP TABLE " + table, "CREATE TABLE " + table + " LIKE " + table());
      case 4 ->
          oneOf(
              "RENAME TABLE " + table + " TO " + table(),
              "RENAME TABLE %1$s TO swap, %2$s TO %1$s, swap TO %2$s".formatted(table, table()));
      case 5 -> "SET foreign_key_checks = " + oneOf("0", "1", "1");
      default -> "ALTER TABLE " + table + " " + clause(table) + oneOf("", "", ", " + clause(table));
    };
  }

  private String clause(String table) {
    return switch (random.nextInt(26)) {
      default -> "ADD " + key(table, mariaDb ? oneOf("", "", "IF NOT EXISTS") : "");
      case 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10 ->
          "DROP %s %s %s"
              .formatted(
                  oneOf("FOREIGN KEY", "CONSTRAINT"),
                  mariaDb && random.nextInt(20) == 0 ? "IF EXISTS" : "",
                  name(table));
      case 11 -> "RENAME COLUMN " + oneOf("id TO k", "k TO id", "a TO z", "z TO a");
      case 12 -> oneOf("ADD z INT " + reference(), "DROP z");
      case 13 -> "FORCE" + engine().replace(" ENGINE", ", ENGINE");
      case 14 -> "RENAME TO " + table();
      case 15 -> "CHANGE a b INT, CHANGE b a INT";
    };
  }

  private String key(String table, String condition) {
    return "%s FOREIGN KEY %s %s (%s) %s"
        .formatted(
            oneOf("", "", "CONSTRAINT", "CONSTRAINT " + name(table)),
            condition,
            oneOf("", "", "", name(table)),
            oneOf("a", "B", "z"),
            reference());
  }

  private String reference() {
    return "REFERENCES %s %s %s %s"
        .formatted(
            table(),
            oneOf("(id)", "(id)", "(id)", "(k)", ""),
            oneOf("", "ON DELETE CASCADE", "ON DELETE CASCADE", "ON DELETE SET NULL"),
            oneOf("", "ON UPDATE CASCADE", "ON UPDATE SET NULL", "ON UPDATE RESTRICT"));
  }

  private String name(String table) {
    return oneOf(
        "n",
        "N",
        "m",
        table + "_ibfk_" + (1 + random.nextInt(4)),
        table + "_ibfk_1",
        table() + "_ibfk_2");
  }

  private String engine() {
    return random.nextInt(8) == 0 ? " ENGINE MyISAM" : oneOf("", " ENGINE InnoDB");
  }

  private String table() {
    return "t" + random.nextInt(5);
  }

  private String oneOf(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
