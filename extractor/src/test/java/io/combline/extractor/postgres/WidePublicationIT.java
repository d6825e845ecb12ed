package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A table that a publication does not list by name can leave it, and come back between two polls.
 */
class WidePublicationIT {
  private static final String[] TABLES = {
    "CREATE TABLE t (id int PRIMARY KEY, note text); INSERT INTO t VALUES (1, 'one')",
    "CREATE TABLE bare (id int PRIMARY KEY); CREATE TABLE counted (id serial PRIMARY KEY)",
    "CREATE TABLE p (id int PRIMARY KEY, note text) PARTITION BY RANGE (id)",
    "CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10)"
  };

  /** The tables that a change costs a new copy, and its statements. */
  private static final String CHANGES =
      """
      | GRANT SELECT ON ALL TABLES IN SCHEMA public TO PUBLIC; ALTER TABLE bare OWNER TO pg_monitor; INSERT INTO bare VALUES (1)
      | ALTER TABLE bare SET (autovacuum_vacuum_scale_factor = 0.01); ALTER TABLE p1 SET (fillfactor = 80); CREATE INDEX ON t (note)
      | ALTER TABLE t ADD c int; ALTER TABLE bare ADD c int; ALTER TABLE p ADD c int; UPDATE t SET c = 1
      | VACUUM FULL t, p; CLUSTER t USING t_pkey; INSERT INTO p VALUES (1)
      | TRUNCATE t, p; INSERT INTO t VALUES (2)
      | CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20); ALTER TABLE t ENABLE ROW LEVEL SECURITY
      | TRUNCATE bare; INSERT INTO bare VALUES (3)
      bare | ALTER TABLE bare SET UNLOGGED; TRUNCATE bare; INSERT INTO bare VALUES (4); ALTER TABLE bare SET LOGGED
      bare | VACUUM FULL bare
      t | ALTER TABLE t SET UNLOGGED; INSERT INTO t VALUES (3); ALTER TABLE t SET LOGGED; VACUUM FULL t
      bare | ALTER TABLE bare SET UNLOGGED; INSERT INTO bare VALUES (2); ALTER TABLE bare SET LOGGED
      counted | ALTER TABLE counted SET UNLOGGED; INSERT INTO counted DEFAULT VALUES; ALTER TABLE counted SET LOGGED
      p | ALTER TABLE p1 SET UNLOGGED; INSERT INTO p VALUES (2); ALTER TABLE p1 SET LOGGED
      p | CREATE UNLOGGED TABLE p3 PARTITION OF p FOR VALUES FROM (20) TO (30); INSERT INTO p VALUES (21); ALTER TABLE p3 SET LOGGED
      """;

  private static Mirror mirror(Db db, String publication) throws SQLException {
    db.run("CREATE PUBLICATION wide FOR " + publication);
    return new Mirror(db, db.sourceAs(db.server.user(), "?publication=wide"));
  }

  private static void assertCosts(Db db, Mirror mirror, String changes) throws SQLException {
    for (String change : changes.lines().toList()) {
      String[] parts = change.split("\\|", 2);
      mirror.disconnect();
      db.run(parts[1].split("; ", -1));
      assertThatCode(() -> mirror.verify(parts[0].strip())).as(change).doesNotThrowAnyException();
    }
  }

  @OnEachVersion
  void underAllTablesOnlyWhatMayHaveHiddenChangesCostsACopy(Database server) throws Exception {
    try (Db db = new Db(server, TABLES);
        Mirror mirror = mirror(db, "ALL TABLES")) {
      assertCosts(db, mirror, CHANGES);
      assertCosts(db, mirror, (db.isNew() ? "" : "counted") + "| VACUUM FULL counted");
    }
  }

  @Tag("long")
  @Test
  void aMoveToAnotherTablespaceIsNotTakenForATruncate(@TempDir Path folder) throws Exception {
    String unlogged = "ALTER TABLE bare SET UNLOGGED; %s; ALTER TABLE bare SET LOGGED";
    String move =
        "BEGIN; ALTER TABLE bare SET TABLESPACE %s; ALTER INDEX bare_pkey SET TABLESPACE %1$s; COMMIT";
    // A tablespace belongs to the whole server, so this test has its own.
    try (Database server = Database.postgres(TestServers.postgresHome(), folder);
        Db db = new Db(server, TABLES);
        Mirror mirror = mirror(db, "ALL TABLES")) {
      db.run(
          "SET allow_in_place_tablespaces = on",
          "CREATE TABLESPACE away LOCATION ''",
          "SELECT pg_stat_force_next_flush()");
      String away = "; " + move.formatted("away");
      String back = "; " + move.formatted("pg_default");
      assertCosts(
          db, mirror, "bare | " + unlogged.formatted("INSERT INTO bare VALUES (1)") + away + back);
      assertCosts(db, mirror, "bare | " + unlogged.formatted("DELETE FROM bare") + away + back);
      assertCosts(db, mirror, "bare | " + unlogged.formatted("INSERT INTO bare VALUES (2)") + away);
      assertCosts(
          db,
          mirror,
          "bare | " + unlogged.formatted("DELETE FROM bare") + back + "; DROP TABLESPACE away");
      assertCosts(db, mirror, "| TRUNCATE bare; INSERT INTO bare VALUES (3)");
      assertCosts(
          db,
          mirror,
          "bare | SET allow_in_place_tablespaces = on; CREATE TABLESPACE away LOCATION ''; "
              + unlogged.formatted("DELETE FROM bare")
              + away
              + back
              + "; DROP TABLESPACE away; SELECT pg_stat_force_next_flush()");
    }
  }

  @Test
  void underASchemaAVisitToAnotherCostsACopyToo() throws Exception {
    try (Db db = new Db(TestServers.newPostgres(), TABLES);
        Mirror mirror = mirror(db, "TABLES IN SCHEMA public")) {
      assertCosts(db, mirror, CHANGES);
      assertCosts(
          db,
          mirror,
          """
          t | CREATE SCHEMA away; ALTER TABLE t SET SCHEMA away; DELETE FROM away.t; ALTER TABLE away.t SET SCHEMA public
          """);
    }
  }

  @OnEachVersion
  void aPartitionOfAListedTableCanBeUnloggedToo(Database server) throws Exception {
    try (Db db = new Db(server, TABLES);
        Mirror mirror = new Mirror(db)) {
      assertCosts(
          db,
          mirror,
          """
          | VACUUM FULL p, bare
          p | ALTER TABLE p1 SET UNLOGGED; INSERT INTO p VALUES (2); ALTER TABLE p1 SET LOGGED
          """);
    }
  }

  @Test
  void aProofOfFormat1HoldsAndIsThenSpeltAnew() throws Exception {
    try (Db db = new Db(TestServers.oldPostgres(), TABLES);
        Mirror mirror = mirror(db, "ALL TABLES")) {
      for (String name : List.of("t", "bare")) {
        Mirror.Copy table = mirror.table(name);
        String files =
            db.value(
                "SELECT '[' || relfilenode || ']' FROM pg_class WHERE relname = '" + name + "'");
        Map<String, String> stored = new HashMap<>(table.schema.attributes());
        assertThat(stored.remove("leafFiles")).isNotNull();
        stored.put(
            "published",
            db.value(
                    "SELECT p.oid || ':' || p.xmin || '/all/' || c.xmin || '/' FROM pg_publication p, pg_class c WHERE relname = '"
                        + name
                        + "'")
                + UUID.nameUUIDFromBytes(files.getBytes(StandardCharsets.UTF_8))
                    .toString()
                    .substring(0, 18));
        table.schema = table.schema.withAttributes(stored);
      }
      assertCosts(
          db,
          mirror,
          """
          bare | ALTER TABLE bare SET UNLOGGED; INSERT INTO bare VALUES (2); ALTER TABLE bare SET LOGGED; DELETE FROM t
          | GRANT SELECT ON t TO PUBLIC; VACUUM FULL t
          """);
    }
  }
}
