package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.extractor.postgres.position.WalPosition;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Retention jobs, whose steps have no position in the log. */
class PartitionsIT {
  /**
   * Whether the copy can tell a partition's rows, the table's columns and partition key, that
   * partition's bounds, and rows on both sides of them.
   */
  private static final String BOUNDS =
      """
      yes | k int | RANGE (k) | FROM (-5) TO (10) | (-6), (-5), (9), (10), (NULL)
      yes | k bigint | RANGE (k) | FROM (MINVALUE) TO (9223372036854775807) | (-9223372036854775808), (9223372036854775807), (NULL)
      yes | k numeric(5,2) | RANGE (k) | FROM (1.5) TO ('NaN') | (1.49), (1.5), (999), ('NaN')
      yes | k numeric | RANGE (k) | FROM ('-Infinity') TO (10) | ('-Infinity'), (9.999), (10.0), ('Infinity'), ('NaN')
      yes | k numeric | LIST (k) | IN (0, 100, 1.5) | (0.00), (100.0), (1.50), (10)
      yes | k date | RANGE (k) | FROM ('0044-03-15 BC') TO ('10000-01-02') | ('-infinity'), ('0045-12-31 BC'), ('0043-01-01 BC'), ('2026-01-01'), ('10000-01-01'), ('10000-01-02'), ('infinity')
      yes | k timestamp | RANGE (k) | FROM ('2026-01-01 00:00:00.5') TO ('infinity') | ('2026-01-01 00:00:00.499999'), ('2026-01-01 00:00:00.5'), ('12026-01-01'), ('infinity')
      yes | k timestamptz | RANGE (k) | FROM ('2026-03-08') TO ('2026-03-09') | ('2026-03-07 23:59:59.999999'), ('2026-03-08'), ('2026-03-08 23:59'), ('2026-03-09'), ('0001-01-01 BC')
      yes | k day | RANGE (k) | FROM ('2026-01-01') TO (MAXVALUE) | ('2025-12-31'), ('2026-01-01')
      yes | a int, k date | RANGE (k, a) | FROM ('2026-01-01', 5) TO ('2026-01-03', MINVALUE) | (4, '2026-01-01'), (5, '2026-01-01'), (-9, '2026-01-02'), (NULL, '2026-01-02'), (-9, '2026-01-03')
      yes | a int, b int | RANGE (a, b) | FROM (1, MAXVALUE) TO (2, MAXVALUE) | (1, 99), (2, -99), (2, 99), (3, 0)
      yes | k text COLLATE "C" | RANGE (k) | FROM ('B') TO ('～') | ('A'), ('B'), ('a'), ('é'), ('～'), ('🦔')
      yes | k text | LIST (k) | IN ('it''s, (x)', 'NULL', '', E'a\\\\b\\n%+:') | ('it''s, (x)'), ('NULL'), (NULL), (''), (' '), (E'a\\\\b\\n%+:')
      yes | k varchar(5) | LIST (k) | IN ('eu', NULL) | ('eu'), ('EU'), ('eu '), (NULL)
      yes | k char(4) | LIST (k) | IN ('eu') | ('eu'), ('eu '), (' eu')
      yes | k mood | LIST (k) | IN ('low') | ('low'), ('high')
      yes | k bool | LIST (k) | IN (true) | (true), (false), (NULL)
      yes | k uuid | RANGE (k) | FROM ('0A000000-0000-0000-0000-000000000000') TO ('a0000000-0000-0000-0000-000000000000') | ('09ffffff-0000-0000-0000-000000000000'), ('9fffffff-0000-0000-0000-000000000000'), ('A0000000-0000-0000-0000-000000000000')
      yes | k bytea | RANGE (k) | FROM ('\\x0a') TO ('\\xf0') | ('\\x'), ('\\x09ff'), ('\\x0a'), ('\\x80'), ('\\xf000')
      no | k mood | RANGE (k) | FROM ('low') TO ('high') | ('low'), ('high')
      no | k text COLLATE linguistic | RANGE (k) | FROM ('a') TO ('c') | ('a'), ('B'), ('c')
      no | k text | RANGE (k text_pattern_ops) | FROM ('a') TO ('c') | ('a'), ('B')
      no | k int | LIST ((k % 2)) | IN (0) | (1), (2)
      no | k float8 | LIST (k) | IN (0) | ('-0'), (1)
      """;

  private static final String[] SET_UP = {
    "CREATE TABLE p (id int, k int, v text, PRIMARY KEY (id, k)) PARTITION BY RANGE (k)",
    "CREATE TABLE p0 PARTITION OF p FOR VALUES FROM (0) TO (10)",
    "CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (10) TO (20)",
    "CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (20) TO (30)",
    "CREATE TABLE p3 (v text, k int NOT NULL, id int NOT NULL) PARTITION BY LIST (id)",
    "CREATE TABLE p3a PARTITION OF p3 FOR VALUES IN (1)",
    "CREATE TABLE p3b PARTITION OF p3 DEFAULT",
    "ALTER TABLE p ATTACH PARTITION p3 FOR VALUES FROM (30) TO (40)",
    "CREATE TABLE p4 PARTITION OF p FOR VALUES FROM (40) TO (50) PARTITION BY HASH (id)",
    "CREATE TABLE p4a PARTITION OF p4 FOR VALUES WITH (MODULUS 2, REMAINDER 0)",
    "CREATE TABLE p4b PARTITION OF p4 FOR VALUES WITH (MODULUS 2, REMAINDER 1)",
    "INSERT INTO p SELECT id, k FROM generate_series(1, 3) id, generate_series(5, 45, 10) k"
  };

  /** The tables that a change costs a new copy, and its statements. Each follows the one above. */
  private static final String CHANGES =
      """
      | INSERT INTO p VALUES (9, 1); DROP TABLE p0; CREATE TABLE p0 PARTITION OF p FOR VALUES FROM (-10) TO (8); INSERT INTO p VALUES (1, 5, 'again')
      | INSERT INTO p VALUES (8, 11); TRUNCATE p1, p3a; INSERT INTO p VALUES (7, 11)
      | CREATE TABLE brief PARTITION OF p FOR VALUES FROM (50) TO (60); INSERT INTO p VALUES (1, 55), (2, 55); UPDATE p SET k = 12 WHERE k = 55 AND id = 1; DROP TABLE brief
      | ALTER TABLE p DETACH PARTITION p1 CONCURRENTLY; ALTER TABLE p1 DROP CONSTRAINT IF EXISTS p1_k_check; INSERT INTO p1 VALUES (1, 25, 'outside'); DELETE FROM p1 WHERE k = 25
      | TRUNCATE p1; ALTER TABLE p ATTACH PARTITION p1 FOR VALUES FROM (50) TO (60)
      | INSERT INTO p VALUES (1, 55); ALTER TABLE p DETACH PARTITION p1; DELETE FROM p1; VACUUM p1; ALTER TABLE p ATTACH PARTITION p1 FOR VALUES FROM (10) TO (20)
      | INSERT INTO p VALUES (1, 15); TRUNCATE p4; INSERT INTO p VALUES (1, 41), (2, 42), (3, 43)
      p | TRUNCATE p4a
      | DROP TABLE p4; DROP TABLE p3b; ALTER TABLE p ADD c int DEFAULT 7; INSERT INTO p VALUES (1, 31)
      | CREATE TABLE d PARTITION OF p DEFAULT; INSERT INTO p VALUES (1, 70), (1, 80); DROP TABLE p2; INSERT INTO p VALUES (1, 25, 'in default')
      | DELETE FROM p WHERE k = 70; CREATE TABLE p7 PARTITION OF p FOR VALUES FROM (70) TO (80); INSERT INTO p VALUES (1, 70)
      | TRUNCATE d; INSERT INTO p VALUES (1, 80)
      p | TRUNCATE d; CREATE TABLE p8 PARTITION OF p FOR VALUES FROM (80) TO (90); INSERT INTO p VALUES (1, 90)
      | DELETE FROM p WHERE k = 70; DROP TABLE d; CREATE TABLE p9 PARTITION OF p FOR VALUES FROM (90) TO (100) PARTITION BY LIST (id); CREATE TABLE p9a PARTITION OF p9 DEFAULT; INSERT INTO p VALUES (2, 90)
      p | BEGIN; CREATE TABLE n (LIKE p); INSERT INTO n VALUES (1, 100); ALTER TABLE p ATTACH PARTITION n FOR VALUES FROM (100) TO (110); COMMIT
      p | CREATE UNLOGGED TABLE u PARTITION OF p FOR VALUES FROM (110) TO (120); INSERT INTO p VALUES (1, 110); ALTER TABLE u SET LOGGED
      p | CREATE TABLE o PARTITION OF p FOR VALUES FROM (120) TO (130); ALTER TABLE p DETACH PARTITION o; INSERT INTO o VALUES (1, 120); ALTER TABLE p ATTACH PARTITION o FOR VALUES FROM (120) TO (130)
      p | ALTER TABLE p DETACH PARTITION p9; UPDATE p9 SET v = 'unseen'; ALTER TABLE p ATTACH PARTITION p9 FOR VALUES FROM (90) TO (100)
      """;

  /**
   * Statements that fall between two polls, and each state that the table then goes through. A row
   * is spelled as its key, and a letter if it has one. Each line follows the one above.
   */
  private static final String TIMING =
      """
      INSERT INTO p VALUES (2); UPDATE p SET v = 'a' WHERE k = 1; DROP TABLE p0; INSERT INTO p VALUES (12) | 1 11 21 > 1 2 11 21 > 1a 2 11 21 > 1a 2 11 12 21 > 11 12 21
      INSERT INTO p VALUES (13); DROP TABLE p1; CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (5) TO (15); INSERT INTO p VALUES (5); INSERT INTO p VALUES (11, 'b') | 11 12 21 > 11 12 13 21 > 5 11 12 13 21 > 5 11b 21
      INSERT INTO p VALUES (22); TRUNCATE p2; INSERT INTO p VALUES (23); CREATE TABLE d PARTITION OF p DEFAULT; ALTER TABLE p DETACH PARTITION p2; INSERT INTO p2 VALUES (5, 'c'); INSERT INTO p2 VALUES (24); DROP TABLE p2 | 5 11b 21 > 5 11b 21 22 > 5 11b > 5 11b 23 > 5 11b
      INSERT INTO p VALUES (70); TRUNCATE d; INSERT INTO p VALUES (6); DROP TABLE p1; INSERT INTO p VALUES (71); INSERT INTO p VALUES (6, 'd') | 5 11b > 5 11b 70 > 5 11b > 5 6 11b > 5 6 11b 71 > 6d 71
      CREATE TABLE p8 PARTITION OF p FOR VALUES FROM (80) TO (90); INSERT INTO p VALUES (80); INSERT INTO p VALUES (72); DROP TABLE d; CREATE TABLE p7 PARTITION OF p FOR VALUES FROM (70) TO (80); INSERT INTO p VALUES (71, 'e') | 6d 71 > 6d 71 80 > 6d 71 72 80 > 6d 71e 80 > 71e 80
      """;

  /** Leaves out the attached tables, since one may come and go with rows and leave no trace. */
  private static final String LOGGED_ROWS =
      """
      SELECT * FROM p WHERE NOT EXISTS (
        SELECT FROM pg_partition_ancestors(p.tableoid) WHERE relid::oid IN (%s))
      """;

  @Test
  void aPartitionKeepsItsChangesUntilItIsCertainlyGone() throws Exception {
    try (Db db =
        new Db(
            TestServers.newPostgres(),
            "CREATE TABLE p (k int PRIMARY KEY, v text DEFAULT '') PARTITION BY RANGE (k)",
            "CREATE TABLE p0 PARTITION OF p FOR VALUES FROM (0) TO (10)",
            "CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (10) TO (20)",
            "CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (20) TO (30)",
            "INSERT INTO p VALUES (1), (11), (21); CREATE PUBLICATION everything FOR ALL TABLES")) {
      try (Mirror mirror =
          new Mirror(db, db.sourceAs(db.server.user(), "?publication=everything"))) {
        for (String line : TIMING.lines().toList()) {
          String[] parts = line.split(" \\| ", -1);
          assertThat(mirror.statesThrough(parts[0], () -> spell(mirror.table("p").rows)))
              .as(parts[0])
              .containsExactly(parts[1].split(" > ", -1));
          mirror.verify("");
        }
      }
    }
  }

  private static String spell(List<List<String>> rows) {
    return rows.stream()
        .sorted(Comparator.comparing(row -> Integer.valueOf(row.get(0))))
        .map(row -> String.join("", row))
        .collect(Collectors.joining(" "));
  }

  @Test
  void aHistoryGetsAGapForAPartitionThatNoPollSaw() throws Exception {
    try (Db db = new Db(TestServers.newPostgres(), SET_UP)) {
      db.run("CREATE PUBLICATION everything FOR ALL TABLES");
      try (Mirror mirror =
          new Mirror(db, db.sourceAs(db.server.user(), "?publication=everything", "public.x*"))) {
        mirror.keepsHistory = true;
        mirror.verifyEach(
            """
              | CREATE TABLE xlike (LIKE p INCLUDING ALL); INSERT INTO xlike VALUES (1, 1); INSERT INTO p VALUES (9, 1); DROP TABLE p0
            p | CREATE TABLE x PARTITION OF p DEFAULT; INSERT INTO p VALUES (1, 55); DROP TABLE x
            p | CREATE TABLE x PARTITION OF p DEFAULT; INSERT INTO p VALUES (1, 55); ALTER TABLE p DETACH PARTITION x
              | INSERT INTO x VALUES (2, 55)
            p | TRUNCATE x; ALTER TABLE p ATTACH PARTITION x DEFAULT; INSERT INTO p VALUES (1, 55); TRUNCATE x
            """);
      }
    }
  }

  @Test
  void theBoundsChooseTheRowsOrTheTableIsCopiedAgain() throws Exception {
    tryEachBound(TestServers.newPostgres());
  }

  @Tag("long")
  @Test
  void theOldestVersionPrintsItsBoundsAlike() throws Exception {
    tryEachBound(TestServers.oldPostgres());
  }

  /** Each kind is tried on keyless tables, by dropping the partition and by dropping DEFAULT. */
  private static void tryEachBound(Database server) throws Exception {
    try (Db db =
        new Db(
            server,
            "CREATE TYPE mood AS ENUM ('low', 'high')",
            "CREATE DOMAIN day AS date",
            "CREATE COLLATION linguistic (provider = icu, locale = 'en')",
            "SET timezone = 'America/New_York'")) {
      List<String> drops = new ArrayList<>();
      Set<String> copied = new TreeSet<>();
      for (String line : BOUNDS.lines().toList()) {
        String[] parts = line.split(" \\| ", -1);
        for (String dropped : List.of("_bounded", "_default")) {
          String table = "t" + drops.size();
          db.run(
              """
              CREATE TABLE %s (%s) PARTITION BY %s; CREATE TABLE %1$s_bounded PARTITION OF %1$s FOR VALUES %s;
              CREATE TABLE %1$s_default PARTITION OF %1$s DEFAULT; INSERT INTO %1$s VALUES %s;
              ALTER TABLE %1$s_bounded REPLICA IDENTITY FULL; ALTER TABLE %1$s_default REPLICA IDENTITY FULL
              """
                  .formatted(table, parts[1], parts[2], parts[3], parts[4]));
          assertThat(db.query("SELECT FROM " + table + dropped)).as(line).isNotEmpty();
          drops.add(table + dropped);
          if (parts[0].equals("no")) {
            copied.add(table);
          }
        }
      }
      try (Mirror mirror = new Mirror(db)) {
        db.run("DROP TABLE " + String.join(", ", drops));
        mirror.verify(String.join(" ", copied));
      }
    }
  }

  @Test
  void eachChangeIsFollowedOrCostsACopy() throws Exception {
    tryEachChange(TestServers.newPostgres());
  }

  @Tag("long")
  @Test
  void theOldestVersionFollowsEachChangeAlike() throws Exception {
    tryEachChange(TestServers.oldPostgres());
  }

  private static void tryEachChange(Database server) throws Exception {
    try (Db db = new Db(server, SET_UP);
        Mirror mirror = new Mirror(db)) {
      mirror.verifyEach(CHANGES);
    }
  }

  /**
   * This publication also has the rows of a table before it is attached and after it is detached.
   */
  @Tag("long")
  @OnEachVersion
  void aPublicationOfAllTablesFollowsEachChangeAlike(Database server) throws Exception {
    try (Db db = new Db(server, SET_UP)) {
      db.run("CREATE PUBLICATION everything FOR ALL TABLES");
      try (Mirror mirror = new Mirror(db, db.sourceAs(server.user(), "?publication=everything"))) {
        mirror.verifyEach(CHANGES);
      }
    }
  }

  @Tag("long")
  @OnEachVersion
  void rowsLeaveWithTheFirstStepOfAConcurrentDetach(Database server) throws Exception {
    try (Db db = new Db(server, SET_UP);
        Mirror mirror = new Mirror(db)) {
      try (Connection unused = db.open("BEGIN", "SELECT FROM p")) {
        db.run("SET lock_timeout = '100ms'");
        assertThatThrownBy(() -> db.run("ALTER TABLE p DETACH PARTITION p1 CONCURRENTLY"))
            .hasMessageContaining("lock timeout");
        mirror.verify("");
        assertThat(mirror.table("p").rows).hasSize(12);
        assertThat(mirror.table("p1").rows).hasSize(3);
      }
      db.run("ALTER TABLE p DETACH PARTITION p1 FINALIZE", "DELETE FROM p1 WHERE id = 1");
      mirror.verify("");
    }
  }

  /** Our publication lists such a table by its leaves, so a new one is not published by itself. */
  @Test
  void aKeylessTableTakesUpAnEmptyPartition() throws Exception {
    try (Db db =
            new Db(
                TestServers.oldPostgres(),
                "CREATE TABLE p (k int) PARTITION BY LIST (k); CREATE TABLE p1 PARTITION OF p FOR VALUES IN (1)",
                "ALTER TABLE p1 REPLICA IDENTITY FULL; INSERT INTO p VALUES (1), (1)");
        Mirror mirror = new Mirror(db)) {
      mirror.verifyEach(
          """
          | CREATE TABLE p2 PARTITION OF p FOR VALUES IN (2); ALTER TABLE p2 REPLICA IDENTITY FULL
          | INSERT INTO p VALUES (2), (2); DROP TABLE p1
          p | CREATE TABLE p3 PARTITION OF p FOR VALUES IN (3); ALTER TABLE p3 REPLICA IDENTITY FULL; INSERT INTO p VALUES (3)
          p | CREATE TABLE p4 PARTITION OF p FOR VALUES IN (4); ALTER TABLE p4 REPLICA IDENTITY FULL; INSERT INTO p VALUES (4); ALTER PUBLICATION SLOT ADD TABLE p4
          """
              .replace("SLOT", db.slot));
    }
  }

  /** The engine commits only between two reads. */
  @Test
  void noReadEndsBetweenTheDropAndTheDelete() throws Exception {
    try (Db db = new Db(TestServers.newPostgres(), SET_UP)) {
      db.run("CREATE TABLE total (id int PRIMARY KEY, n int)", "INSERT INTO total VALUES (1, 15)");
      try (Mirror mirror = new Mirror(db)) {
        db.run(
            "INSERT INTO p VALUES (7, 1); UPDATE total SET n = 16",
            "INSERT INTO p VALUES (7, 11); UPDATE total SET n = 17",
            "DROP TABLE p0; UPDATE total SET n = 13",
            "INSERT INTO p VALUES (7, 21); UPDATE total SET n = 14");
        await().pollInSameThread().until(mirror::step);
        assertThat(mirror.table("total").rows).containsExactly(List.of("1", "14"));
        assertThat(mirror.table("p").rows).hasSize(14);
        mirror.verify("");
      }
    }
  }

  /** The second partition had rows in DEFAULT at our position, so its bounds cannot be trusted. */
  @Test
  void aRestartRemembersThatAPartitionIsAheadOfTheLog() throws Exception {
    try (Db db = new Db(TestServers.newPostgres(), SET_UP)) {
      db.run("CREATE TABLE d PARTITION OF p DEFAULT", "INSERT INTO p VALUES (1, 70)");
      try (Mirror mirror = new Mirror(db)) {
        db.run(
            "UPDATE p SET v = 'first'",
            "DROP TABLE p0",
            "INSERT INTO p VALUES (1, 5)",
            "DELETE FROM p WHERE k = 70",
            "CREATE TABLE p7 PARTITION OF p FOR VALUES FROM (70) TO (80)");
        mirror.dieAfterOneTransaction();
        db.run("DROP TABLE d");
        mirror.verify("p");
      }
    }
  }

  @Tag("long")
  @OnEachVersion
  void randomJobsEndEqualToTheirSource(Database server) throws Exception {
    long first = Long.getLong("combline.seed", 1);
    for (long seed = first; seed < first + Integer.getInteger("combline.seeds", 10); seed++) {
      Random random = new Random(seed);
      try (Db db = new Db(server, SET_UP)) {
        db.run("CREATE PUBLICATION everything FOR ALL TABLES");
        String options = seed % 2 == 0 ? "" : "?publication=everything";
        try (Mirror mirror = new Mirror(db, db.sourceAs(server.user(), options))) {
          mirror.keepsHistory = seed % 4 < 2;
          NavigableMap<Long, List<List<String>>> states = new TreeMap<>();
          Set<String> attached = new HashSet<>(Set.of("0"));
          if (mirror.keepsHistory) {
            mirror.afterCommit = lsn -> assertNoRowIsMissing(mirror.table("p"), lsn, states);
          }
          for (int step = 0; step < 400; step++) {
            String sql = statement(random);
            attempt(db, sql);
            if (sql.contains("ATTACH")) {
              attached.add(
                  db.value(
                      "SELECT coalesce(to_regclass('%s')::oid, 0)"
                          .formatted(sql.split(" ", -1)[5])));
            }
            states.put(
                WalPosition.lsn(db.value("SELECT pg_current_wal_insert_lsn()")),
                db.query(LOGGED_ROWS.formatted(String.join(", ", attached))));
            switch (random.nextInt(20)) {
              case 0 ->
                  assertThatCode(mirror::verify)
                      .as("seed %d, step %d", seed, step)
                      .doesNotThrowAnyException();
              case 1, 2 -> {
                db.run(
                    "CREATE TABLE IF NOT EXISTS tick (id serial PRIMARY KEY); INSERT INTO tick DEFAULT VALUES");
                mirror.dieAfterOneTransaction();
              }
              default -> {}
            }
          }
          mirror.verify();
        }
      }
    }
  }

  /**
   * A delete may be late, so the copy may have more rows than the source had at that point.
   *
   * @param states the source's rows by the end of the log after each statement
   */
  private static void assertNoRowIsMissing(
      Mirror.Copy copy, long lsn, NavigableMap<Long, List<List<String>>> states) {
    if (copy != null
        && lsn >= WalPosition.parse(copy.start).lsn()
        && states.floorKey(lsn) != null) {
      assertThat(
              Stream.of(states.floorEntry(lsn), states.higherEntry(lsn))
                  .filter(Objects::nonNull)
                  .map(Map.Entry::getValue))
          .as("the states around that of the copy, which has %s", copy.rows)
          .anyMatch(copy.rows::containsAll);
    }
  }

  private static String statement(Random random) {
    String part = "p" + random.nextInt(6);
    int from = 5 * random.nextInt(12);
    String bounds =
        random.nextInt(6) == 0
            ? " DEFAULT"
            : " FOR VALUES FROM (%d) TO (%d)".formatted(from, from + 5 + 5 * random.nextInt(2));
    String table = random.nextInt(4) == 0 ? part : "p";
    return switch (random.nextInt(24)) {
      case 0, 1 -> "DROP TABLE " + part;
      case 2 -> "TRUNCATE " + part;
      case 3 -> "ALTER TABLE p DETACH PARTITION " + part;
      case 4, 5 -> "ALTER TABLE p ATTACH PARTITION " + part + bounds;
      case 6, 7, 8, 9, 10 -> "CREATE TABLE " + part + " PARTITION OF p" + bounds;
      case 11, 12 -> "DELETE FROM %s WHERE k BETWEEN %d AND %2$d + 9".formatted(table, from);
      case 13, 14 -> "UPDATE %s SET k = k + 5, v = 'moved' WHERE k = %d".formatted(table, from);
      default -> "INSERT INTO %s (id, k) VALUES (%d, %d)".formatted(table, random.nextInt(9), from);
    };
  }

  /** The server refuses many of the random statements, as for bounds that overlap. */
  private static void attempt(Db db, String sql) throws SQLException {
    try {
      db.run(sql);
    } catch (SQLException refused) {
      if (!refused.getSQLState().matches("23...|42P(01|07|17)|42809")) {
        throw refused;
      }
    }
  }
}
