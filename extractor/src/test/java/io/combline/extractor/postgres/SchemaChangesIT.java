package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.Database;
import java.util.List;

/** The log has no DDL, and all of a change has happened before the catalog is looked at. */
class SchemaChangesIT {
  private static final String[] SET_UP = {
    "CREATE TYPE mood AS ENUM ('low', 'high')",
    "CREATE TYPE pair AS (a int, b int)",
    "CREATE TABLE t (id int PRIMARY KEY, a int, b int, v varchar(5), m mood[], p pair, big text)",
    "ALTER TABLE t ALTER big SET STORAGE EXTERNAL",
    "INSERT INTO t VALUES (1, 10, 100, 'one', '{low}', '(1,2)', repeat('x', 9000)), (2, 20, 200, 'two', '{}', NULL, '')",
    "CREATE TABLE p (id int PRIMARY KEY, a int, b int) PARTITION BY RANGE (id)",
    "CREATE TABLE p1 PARTITION OF p FOR VALUES FROM (0) TO (10)",
    "CREATE TABLE p2 PARTITION OF p FOR VALUES FROM (10) TO (20)",
    "INSERT INTO p VALUES (1, 2, 3), (11, 12, 13)"
  };

  /** The tables that a change costs a new copy, and its statements. Each follows the one above. */
  private static final String CHANGES =
      """
      | UPDATE t SET a = 1; ALTER TABLE t ADD c int DEFAULT 5; ALTER TABLE t ALTER c SET DEFAULT 6; INSERT INTO t (id) VALUES (3)
      | BEGIN; UPDATE t SET c = 7 WHERE id = 2; ALTER TABLE t DROP c; UPDATE t SET b = 9; COMMIT
      | ALTER TABLE t RENAME a TO x; UPDATE t SET x = 2; ALTER TABLE t RENAME b TO a; ALTER TABLE t RENAME x TO b
      | ALTER TABLE t ADD no_row_follows text DEFAULT 'fill'; COMMENT ON COLUMN t.a IS 'noted'
      | ALTER TABLE t ALTER v TYPE text; UPDATE t SET v = 'longer than five'; CREATE INDEX ON t (a)
      | ALTER TABLE t REPLICA IDENTITY FULL; UPDATE t SET id = 4 WHERE id = 1; ALTER TABLE t REPLICA IDENTITY DEFAULT
      | REINDEX INDEX CONCURRENTLY t_pkey; ANALYZE t
      t | UPDATE t SET id = 1 WHERE id = 4
      t | ALTER TABLE t ALTER a TYPE int USING a + 1
      t | ALTER TABLE t ALTER a TYPE bigint USING a * 2; ALTER TABLE t ALTER a TYPE int
      t | ALTER TABLE t ADD r float8 DEFAULT random()
      t | ALTER TABLE t DROP r; ALTER TABLE t ADD r float8; UPDATE t SET r = 1 WHERE id = 1
      t | ALTER TABLE t ADD passing int; UPDATE t SET passing = 1, a = 3; ALTER TABLE t DROP passing
      | ALTER TABLE t ADD never date DEFAULT 'infinity'
      t | ALTER TYPE mood RENAME VALUE 'low' TO 'lower'; UPDATE t SET a = 4; ALTER TYPE mood RENAME VALUE 'lower' TO 'low'
      t | ALTER TYPE pair ADD ATTRIBUTE c int
      t | ALTER TABLE t DROP CONSTRAINT t_pkey; UPDATE t SET a = 5; ALTER TABLE t ADD PRIMARY KEY (id)
      t | ALTER PUBLICATION SLOT DROP TABLE t; UPDATE t SET a = 6; ALTER PUBLICATION SLOT ADD TABLE t
      p t | ALTER PUBLICATION SLOT SET (publish = 'insert'); UPDATE t SET a = 7; ALTER PUBLICATION SLOT SET (publish = 'insert, update, delete, truncate')
      t | ALTER TABLE t ADD filled int DEFAULT 1; VACUUM FULL t
      | VACUUM FULL t; UPDATE t SET a = 8
      | CREATE TABLE child () INHERITS (t); INSERT INTO child (id) VALUES (1); CREATE TABLE u (id int PRIMARY KEY); INSERT INTO u VALUES (1)
      | ALTER TABLE t RENAME TO x; ALTER TABLE u RENAME TO t; ALTER TABLE x RENAME TO u
      | DROP TABLE u CASCADE; ALTER TABLE t RENAME TO w; INSERT INTO w VALUES (2)
      | CREATE TABLE p3 PARTITION OF p FOR VALUES FROM (20) TO (30)
      | UPDATE p SET id = 21 WHERE id = 1; ALTER TABLE p ADD c int; UPDATE p SET c = id
      | ALTER TABLE p ADD d int DEFAULT 1
      p | CREATE TABLE p4 (LIKE p); INSERT INTO p4 VALUES (31); ALTER TABLE p ATTACH PARTITION p4 FOR VALUES FROM (30) TO (40)
      p | ALTER TABLE p DETACH PARTITION p4; UPDATE p4 SET a = 1; ALTER TABLE p ATTACH PARTITION p4 FOR VALUES FROM (30) TO (40)
      p | ALTER TABLE p RENAME a TO x; ALTER TABLE p RENAME b TO a; ALTER TABLE p RENAME x TO b
      | TRUNCATE p2
      p | BEGIN; TRUNCATE p2; ALTER TABLE p2 SET UNLOGGED; INSERT INTO p VALUES (12); ALTER TABLE p2 SET LOGGED; COMMIT
      | DROP TABLE p3
      | TRUNCATE p; INSERT INTO p VALUES (5)
      """;

  @OnEachVersion
  void eachIsFollowedOrCostsACopy(Database server) throws Exception {
    try (Db db = new Db(server, SET_UP);
        Mirror mirror = new Mirror(db)) {
      mirror.verifyEach(CHANGES.replace("SLOT", db.slot));
    }
  }

  @OnEachVersion
  void aSpoiledTableStopsAtAStateThatItHad(Database server) throws Exception {
    try (Db db = new Db(server, SET_UP);
        Mirror mirror = new Mirror(db)) {
      Mirror.Copy table = mirror.table("t");
      List<List<String>> before = db.rows(table.schema);
      db.run("ALTER TABLE t ALTER a TYPE int USING -a", "UPDATE t SET b = 0 WHERE id = 2");
      mirror.catchUp();
      assertThat(mirror.table("t")).isNull();
      assertThat(table.rows).containsExactlyInAnyOrderElementsOf(before);
    }
  }
}
