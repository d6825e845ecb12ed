package io.combline.extractor.mysql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.cascade.Collation;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.value.ServerCollation;
import io.combline.sandbox.Database;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;

/** The words that an index of the server takes for the same must have the same hash. */
class CollationsIT {
  private static final List<String> LETTERS =
      List.of(
          "", " ", "\t", "\u0001", "\u00a0", "a", "A", "å", "ä", "\u0301", "á", "e", "æ", "s", "ß",
          "c", "h", "H", "l", "y", "ü", "i", "ı", "и", "\u0306", "й", "か", "カ", "ー", "เ", "ก", "中",
          "🐝", "🐞");

  @OnEachServer
  void someCollations(Database server) {
    assertHashesAgree(
        server,
        "'utf8mb4_0900_ai_ci', 'utf8mb4_0900_as_cs', 'utf8mb4_0900_bin', 'utf8mb4_uca1400_as_cs', 'utf8mb4_danish_ci', 'latin1_german2_ci'");
  }

  @Tag("long")
  @OnEachServer
  void everyCollation(Database server) {
    assertHashesAgree(server, "");
  }

  private static void assertHashesAgree(Database database, String names) {
    try (Sql sql = Sql.fresh(database);
        SourceServer server =
            new SourceServer(new SourceSettings("main", sql.url(), "root", "", TableFilter.ALL))) {
      sql.run(
          "SET sql_mode = '', sql_log_bin = 0",
          "CREATE TABLE letters (l VARCHAR(1)) COLLATE utf8mb4_bin",
          LETTERS.stream()
              .map(letter -> HexFormat.of().formatHex(letter.getBytes(StandardCharsets.UTF_8)))
              .collect(joining("'), (X'", "INSERT INTO letters VALUES (X'", "')")));
      List<List<String>> collations =
          sql.query(
              """
              SELECT * FROM (SELECT %s AS name, CHARACTER_SET_NAME FROM information_schema.COLLATION_CHARACTER_SET_APPLICABILITY) c
              WHERE name <> 'binary' %s"""
                  .formatted(
                      sql.isMariaDb() ? "FULL_COLLATION_NAME" : "COLLATION_NAME",
                      names.isEmpty() ? "" : "AND name IN (" + names + ")"));
      assertThat(collations).hasSizeGreaterThan(3);
      List<String> faults = new ArrayList<>();
      for (List<String> collation : collations) {
        faults.addAll(faults(sql, server, collation.get(0)).stream().limit(3).toList());
      }
      assertThat(faults).isEmpty();
      assertThat(ServerCollation.of(server, "utf8mb4_martian_ci")).isEmpty();
    }
  }

  private static List<String> faults(Sql sql, SourceServer server, String name) {
    sql.run(
        "DROP TEMPORARY TABLE IF EXISTS words",
        "CREATE TEMPORARY TABLE words (w VARCHAR(3) COLLATE %s, KEY (w)) ENGINE InnoDB"
            .formatted(name),
        "INSERT IGNORE INTO words SELECT CONCAT(a.l, b.l) FROM letters a, letters b");
    // Each word comes with whether it equals the one before it in the index.
    List<List<String>> words =
        sql.query(
            """
            SELECT HEX(CONVERT(w USING utf8mb4)), w = LAG(w) OVER (ORDER BY w) FROM words ORDER BY w,
            ROW_NUMBER() OVER (ORDER BY w)""");
    Collation collation = ServerCollation.of(server, name).orElseThrow();
    List<String> faults = new ArrayList<>();
    Set<Integer> hashes = new HashSet<>();
    String last = "";
    for (List<String> row : words) {
      String word = new String(HexFormat.of().parseHex(row.get(0)), StandardCharsets.UTF_8);
      if ("1".equals(row.get(1)) && collation.hash(word) != collation.hash(last)) {
        faults.add("%s: '%s' and '%s'".formatted(name, last, word));
      }
      hashes.add(collation.hash(word));
      last = word;
    }
    assertThat(hashes).as(name).hasSizeGreaterThan(50);
    return faults;
  }
}
