package io.combline.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Random transactions on a few keys, so that each key's changes often cancel or repeat. */
final class FeedWorkload {
  static final String[] TABLES = {
    "CREATE TABLE owners (id INT PRIMARY KEY)",
    "INSERT INTO owners VALUES (1), (2), (3)",
    "CREATE TABLE items (id INT PRIMARY KEY, name TEXT, made DATE, price DECIMAL(9,2), owner INT,"
        + " FOREIGN KEY (owner) REFERENCES owners (id) ON DELETE SET NULL)",
    "INSERT INTO items VALUES (1, 'a', NULL, 1, 1), (2, 'b', NULL, 2, 2), (50, 'still', NULL, 5.5, NULL)",
    "CREATE TABLE tally (word VARCHAR(9), n INT)",
    "INSERT INTO tally VALUES ('x', 1), ('x', 1), ('still', NULL), ('still', NULL)",
    "CREATE TABLE pairs (a INT PRIMARY KEY, b INT NOT NULL, note TEXT)",
    "INSERT INTO pairs VALUES (1, 1, 'x'), (50, 50, 'still')"
  };

  private final Random random;

  FeedWorkload(long seed) {
    this.random = new Random(seed);
  }

  /** Returns statements for one connection. */
  String[] transactions(int count, boolean partialRows) {
    List<String> all = new ArrayList<>(List.of("SET sql_mode = ''"));
    for (int i = 0; i < count; i++) {
      all.add("SET binlog_row_image = " + (partialRows ? any("FULL", "MINIMAL") : "FULL"));
      all.add("BEGIN");
      for (int left = random.nextInt(4); left >= 0; left--) {
        all.add(statement(partialRows));
      }
      all.add("COMMIT");
    }
    return all.toArray(String[]::new);
  }

  private String statement(boolean cascades) {
    int id = 1 + random.nextInt(9);
    String name = any("'a'", "''", "NULL", "'~n,~c~p00001'", "'I'", "'é\\n\"'");
    String made = any("NULL", "'0000-00-00'", "'1582-10-10'");
    String price = any("NULL", "10", "0.1");
    String word = any("'x'", "'y'", "NULL");
    int owner = 1 + random.nextInt(3);
    return any(
        "INSERT IGNORE INTO items (id, name, made, price, owner) VALUES (%d, %s, %s, %s, %d)"
            .formatted(id, name, made, price, owner),
        "REPLACE INTO items (id, name) VALUES (%d, %s)".formatted(id, name),
        "UPDATE items SET name = %s WHERE id BETWEEN %d AND %d".formatted(name, id, id + 2),
        "UPDATE items SET made = %s WHERE id = %d".formatted(made, id),
        "UPDATE items SET price = %s WHERE id < %d".formatted(price, id),
        "DELETE FROM items WHERE id = " + id,
        cascades ? "REPLACE INTO owners VALUES (%d)".formatted(owner) : "DO 1",
        "INSERT INTO tally VALUES (%s, 1), (%s, %d)".formatted(word, word, owner),
        "DELETE FROM tally WHERE word <=> %s LIMIT %d".formatted(word, owner),
        "UPDATE tally SET n = %d WHERE word <=> %s LIMIT 1".formatted(owner, word),
        "REPLACE INTO pairs VALUES (%d, %1$d, %s)".formatted(id, word),
        "DELETE FROM pairs WHERE a = " + id);
  }

  private String any(String... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
