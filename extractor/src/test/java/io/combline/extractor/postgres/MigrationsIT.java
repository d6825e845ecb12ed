package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.extractor.common.Columns;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What ORMs emit, with rows written before and after it, and all of it before the next poll. */
class MigrationsIT {
  private static final String[] SET_UP = {
    "CREATE TYPE state AS ENUM ('new', 'done')",
    "CREATE DOMAIN states AS state[]",
    "CREATE TABLE t (code varchar(3) PRIMARY KEY, n numeric(4,2), s state, l states, at timestamp, v text)",
    "INSERT INTO t VALUES ('a', 1.5, 'new', '{new}', '2026-01-01 10:00', 'v')",
    "CREATE TABLE p (id int PRIMARY KEY, n numeric(4,2), s state) PARTITION BY RANGE (id)",
    "CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10)",
    "INSERT INTO p VALUES (1, 1.5, 'new')"
  };

  private static final String CHANGES =
      """
      | UPDATE t SET s = 'done'; ALTER TYPE state ADD VALUE 'a "b", \\c' BEFORE 'new'; ALTER TYPE state ADD VALUE 'NULL'; UPDATE t SET s = 'NULL', l = ARRAY[ARRAY['a "b", \\c', NULL], ARRAY['NULL', 'new']]::states; UPDATE p SET s = 'NULL'
      | UPDATE t SET n = 2; ALTER TABLE t ALTER n TYPE numeric(6,2); UPDATE t SET n = 1234; ALTER TABLE t ADD c int DEFAULT 1; ALTER TABLE t ALTER n TYPE numeric(9,2); INSERT INTO t VALUES ('b', 1234567)
      | ALTER TABLE p ALTER n TYPE numeric(20,2); INSERT INTO p VALUES (2, 123456789012345678); ALTER TABLE p ALTER s SET DEFAULT 'new'; ALTER TABLE p ADD live bool DEFAULT true; INSERT INTO p VALUES (3)
      | ALTER TABLE t ALTER code TYPE varchar(9); INSERT INTO t VALUES ('longer'); ALTER TABLE t ALTER code TYPE text; INSERT INTO t VALUES ('longer than nine'); ALTER TABLE t ALTER v TYPE varchar
      | ALTER TABLE t ADD d date DEFAULT '-infinity'; INSERT INTO t VALUES ('c'); ALTER TABLE t ADD z timestamptz DEFAULT '10000-01-01 00:00+00', ADD x numeric(3,1) DEFAULT 'NaN'; INSERT INTO t VALUES ('d'); ALTER TABLE t ADD e state DEFAULT 'new'; UPDATE t SET e = 'done' WHERE code = 'a'
      | UPDATE t SET v = 'before'; SET timezone = 'UTC'; ALTER TABLE t ALTER at TYPE timestamptz; UPDATE t SET at = now() WHERE code = 'b'
      t | SET timezone = 'Asia/Tokyo'; ALTER TABLE t ALTER at TYPE timestamp
      t | ALTER TABLE t ALTER n TYPE numeric(12,2) USING n + 1
      t | ALTER TABLE t ALTER n TYPE numeric(12,1); ALTER TABLE t ALTER n TYPE numeric(14,2)
      t | ALTER TYPE state ADD VALUE 'typo'; UPDATE t SET l = '{new,typo}'; ALTER TYPE state RENAME VALUE 'typo' TO 'right'
      p | ALTER TYPE state ADD VALUE 'x'; UPDATE p SET s = 'x'; ALTER TYPE state RENAME VALUE 'x' TO 'y'; ALTER TYPE state ADD VALUE 'x'
      t | CREATE TYPE size AS ENUM ('s'); ALTER TABLE t ADD f size; UPDATE t SET f = 's'; ALTER TYPE size RENAME VALUE 's' TO 'small'
      p | CREATE TYPE side AS ENUM ('l'); ALTER TABLE p ADD g side; UPDATE p SET g = 'l'; ALTER TYPE side RENAME VALUE 'l' TO 'r'; ALTER TYPE side ADD VALUE 'l'
      | BEGIN; CREATE TYPE tier AS ENUM ('free'); ALTER TABLE t ADD h tier; UPDATE t SET h = 'free'; COMMIT
      """;

  private static final String RENAMES =
      """
      | INSERT INTO t VALUES ('b'); ALTER TABLE t RENAME TO u; ALTER TABLE u ADD c int DEFAULT 1; INSERT INTO u VALUES ('c')
      | ALTER TABLE u RENAME TO x; ALTER TABLE p RENAME TO u; ALTER TABLE x RENAME TO p; INSERT INTO u VALUES (2); INSERT INTO p VALUES ('d')
      | ALTER TABLE p RENAME TO old; CREATE TABLE p (id int PRIMARY KEY); INSERT INTO p VALUES (1); DELETE FROM old WHERE code = 'a'
      | DROP TABLE p; ALTER TABLE old RENAME TO p; ALTER TABLE u RENAME TO old; ALTER TABLE p1 RENAME TO old1; INSERT INTO old VALUES (3)
      | CREATE SCHEMA blue; ALTER TABLE p SET SCHEMA blue; INSERT INTO blue.p VALUES ('e'); ALTER SCHEMA blue RENAME TO green; INSERT INTO green.p VALUES ('f')
      | ALTER TABLE old RENAME TO hidden; INSERT INTO hidden VALUES (4); ALTER TABLE hidden RENAME TO old
      | ALTER TABLE old RENAME TO hidden; INSERT INTO hidden VALUES (5)
      | INSERT INTO hidden VALUES (6); ALTER TABLE hidden RENAME TO back; INSERT INTO back VALUES (7)
      q | ALTER TABLE green.p RENAME TO q; ALTER TABLE green.q ALTER c TYPE bigint
      """;

  @Test
  void eachChangeOfTypeIsFollowedOrCostsACopy() throws Exception {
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

  @Test
  void aRenamedTableKeepsItsCopy() throws Exception {
    try (Db db = new Db(TestServers.oldPostgres(), SET_UP);
        Mirror mirror = new Mirror(db, db.source("public.hidden"))) {
      Mirror.Copy first = mirror.table("t");
      mirror.verifyEach(RENAMES);
      assertThat(first.schema.name()).hasToString("green.q");
    }
  }

  @Test
  void aTableKeepsItsNameUntilTheLogShowsTheNewOne() throws Exception {
    try (Db db =
            new Db(
                TestServers.oldPostgres(),
                "CREATE TABLE a (id int PRIMARY KEY)",
                "CREATE TABLE b (LIKE a INCLUDING ALL)",
                "CREATE TABLE c (LIKE a INCLUDING ALL)");
        Mirror mirror = new Mirror(db)) {
      List<String> states =
          mirror.statesThrough(
              "INSERT INTO a VALUES (1); INSERT INTO b VALUES (2); "
                  + "ALTER TABLE a RENAME TO x; ALTER TABLE b RENAME TO a; ALTER TABLE x RENAME TO b; "
                  + "INSERT INTO a VALUES (3); INSERT INTO c VALUES (4); ALTER TABLE c RENAME TO d",
              () -> namesAndIds(mirror));
      assertThat(states)
          .containsExactly("a b c", "a1 b c", "a1 b2 c", "a23 b1 c", "a23 b1 c4", "a23 b1 d4");
      mirror.verify("");

      mirror.copying.add("d");
      mirror.disconnect();
      db.run("INSERT INTO d VALUES (5)", "ALTER TABLE d RENAME TO e");
      mirror.dieAfterOneTransaction();
      assertThat(mirror.table("e").rows).hasSize(2);
    }
  }

  @Test
  void aRewriteIsNotHiddenByDroppingEveryPartition() throws Exception {
    try (Db db =
            new Db(
                TestServers.oldPostgres(),
                "CREATE TABLE p (k int PRIMARY KEY, v text) PARTITION BY RANGE (k)",
                "CREATE TABLE p0 PARTITION OF p FOR VALUES FROM (0) TO (10)",
                "INSERT INTO p VALUES (1, 'a')");
        Mirror mirror = new Mirror(db)) {
      mirror.disconnect();
      db.run(
          "ALTER TABLE p ALTER v TYPE text USING upper(v)",
          "INSERT INTO p VALUES (2, 'b')",
          "DROP TABLE p0");
      mirror.verify("p");
    }
  }

  private static String namesAndIds(Mirror mirror) {
    return mirror.tables.values().stream()
        .map(
            copy ->
                copy.schema.name().table()
                    + copy.rows.stream().map(row -> row.get(0)).collect(Collectors.joining()))
        .collect(Collectors.joining(" "));
  }

  @Test
  void aDroppedTableGetsItsChangesUntilItIsCertainlyGone() throws Exception {
    try (Db db = new Db(TestServers.oldPostgres(), "CREATE TABLE a (id int PRIMARY KEY)")) {
      for (String table : List.of("b", "c", "d", "e")) {
        db.run("CREATE TABLE " + table + " (LIKE a INCLUDING ALL)");
      }
      try (Mirror mirror = new Mirror(db, db.sourceAs(db.server.user(), "", "public.x*"))) {
        List<String> states =
            mirror.statesThrough(
                "INSERT INTO a VALUES (1); DROP TABLE a; "
                    + "INSERT INTO b VALUES (2); ALTER TABLE b RENAME TO x; INSERT INTO x VALUES (3); "
                    + "INSERT INTO c VALUES (4); DROP TABLE c; ALTER TABLE d RENAME TO c; INSERT INTO c VALUES (5); "
                    + "INSERT INTO e VALUES (6); ALTER TABLE e ADD v int; INSERT INTO e VALUES (7); DROP TABLE e",
                () -> namesAndIds(mirror));
        assertThat(states)
            .containsExactly(
                "a b c d e",
                "a1 b c d e",
                "a1 b2 c d e",
                "a1 c d e",
                "a1 c4 d e",
                "a1 c5 e",
                "a1 c5 e6",
                "a1 c5",
                "c5");
        mirror.verify("e");
      }
    }
  }

  @Test
  void aRestartRemembersWhichLabelsAreNew() throws Exception {
    try (Db db = new Db(TestServers.oldPostgres(), SET_UP);
        Mirror mirror = new Mirror(db)) {
      db.run(
          "UPDATE t SET v = 'first'",
          "ALTER TYPE state ADD VALUE 'typo'",
          "UPDATE p SET s = 'typo'",
          "ALTER TYPE state RENAME VALUE 'typo' TO 'right'");
      mirror.dieAfterOneTransaction();
      mirror.verify("p");
    }
  }

  /** Format 1 has neither bounds nor labels, so a drop needs a poll before it. */
  @Test
  void aSchemaOfFormat1GainsBoundsAndLabelsWithoutACopy() throws Exception {
    try (Db db = new Db(TestServers.oldPostgres(), SET_UP);
        Mirror mirror = new Mirror(db)) {
      storeAsFormat1(mirror);
      mirror.verify("");
      mirror.verifyEach(
          "| ALTER TYPE state ADD VALUE 'x'; DROP TABLE p1; CREATE TABLE p2 PARTITION OF p DEFAULT; INSERT INTO p VALUES (1)");
      storeAsFormat1(mirror);
      mirror.verifyEach("p | DROP TABLE p2");
    }
  }

  private static void storeAsFormat1(Mirror mirror) {
    mirror.disconnect();
    for (Mirror.Copy copy : mirror.tables.values()) {
      TableSchema now = copy.schema;
      Map<String, String> attributes = new HashMap<>(now.attributes());
      attributes.keySet().removeAll(Set.of("keyFile", "leafFiles"));
      attributes.compute("partitions", (name, all) -> all.replaceAll("(\\d+:\\d+)\\S*", "$1"));
      List<Column> columns =
          now.columns().stream()
              .map(
                  one ->
                      Columns.plus(
                          one, "definition", one.attributes().get("definition").split(" ", -1)[0]))
              .toList();
      copy.schema =
          new TableSchema(
              now.name(),
              now.comment(),
              columns,
              now.key(),
              now.uniqueKeys(),
              List.of(),
              now.lastColumnId(),
              false,
              attributes);
    }
  }
}
