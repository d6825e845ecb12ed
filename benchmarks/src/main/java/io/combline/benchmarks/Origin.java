package io.combline.benchmarks;

import static java.util.stream.Collectors.joining;

import io.combline.sandbox.Database;
import java.sql.SQLException;
import java.util.stream.Stream;

/** A database server, and the tables that the benchmarks make in it. */
record Origin(SourceKind kind, Database server) {
  private static final int BATCH = 100_000;

  String url() {
    return server.jdbcUrl() + kind.either("", "postgres");
  }

  /** Debezium and the discarding readers use no TLS, so Combline is timed without it too. */
  String plainUrl() {
    return url() + kind.either("?sslMode=DISABLED&allowPublicKeyRetrieval=true", "");
  }

  Sql sql() {
    return new Sql(
        url().replace("jdbc:mysql:", "jdbc:mariadb:")
            + kind.either("?allowPublicKeyRetrieval=true", ""),
        server.user());
  }

  void prepare() throws SQLException {
    recreate("helper");
    sql()
        .execute(
            "CREATE TABLE helper.numbers (i int PRIMARY KEY)",
            "INSERT INTO helper.numbers VALUES (1)");
    for (int count = 1; count < BATCH; count *= 2) {
      sql().execute("INSERT INTO helper.numbers SELECT i + " + count + " FROM helper.numbers");
    }
    sql().execute(kind.either("ANALYZE TABLE helper.numbers", "ANALYZE helper.numbers"));
  }

  void recreate(String schema) throws SQLException {
    sql()
        .execute(
            "DROP SCHEMA IF EXISTS " + schema + kind.either("", " CASCADE"),
            "CREATE SCHEMA " + schema);
  }

  /** Frees the log that earlier benchmarks left. */
  void forgetLog() throws SQLException {
    sql()
        .execute(
            kind.either(
                "RESET BINARY LOGS AND GTIDS",
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots"));
  }

  /** Gives a schema with a table {@code t} of that many rows. One from an earlier run is kept. */
  String filled(TableShape shape, long rows) throws SQLException {
    String schema = shape.key() + "_" + rows;
    if (sql()
        .query(
            "SELECT 1 FROM information_schema.tables WHERE table_name = 't' AND table_schema = '"
                + schema
                + "'")
        .isEmpty()) {
      recreate(schema);
      String table = schema + ".loading";
      sql().execute(shape.create(kind, table));
      fill(shape, table, rows);
      sql()
          .execute(
              kind.either("ANALYZE TABLE ", "VACUUM ANALYZE ") + table,
              "ALTER TABLE " + table + " RENAME TO " + kind.either(schema + ".t", "t"));
    }
    return schema;
  }

  /** Fills a table without logging its rows. */
  void fill(TableShape shape, String table, long rows) throws SQLException {
    fill(table, shape.values(kind), rows);
  }

  /** Does the same for any table, given its values as expressions of the row's number {@code n}. */
  void fill(String table, String values, long rows) throws SQLException {
    for (long done = 0; done < rows; done += BATCH) {
      sql()
          .execute(
              kind.either("SET sql_log_bin = 0", "SELECT 1"),
              TableShape.insert(table, values, Long.toString(done), Math.min(BATCH, rows - done)));
    }
  }

  /** On MySQL: updates rows all over a table, ten a transaction, and none twice. */
  void logSpreadUpdates(String table, long changes, long rows) throws SQLException {
    repeat(
        changes / 10,
        "UPDATE %s JOIN helper.numbers ON i <= 10 AND id = 1 + (r * 10 + i) * 7919 %% %d SET k = k + 1, c = reverse(c); COMMIT;"
            .formatted(table, rows));
  }

  /** On MySQL: runs statements with each {@code r} from zero. */
  void repeat(long rounds, String round) throws SQLException {
    sql()
        .execute(
            "DROP PROCEDURE IF EXISTS helper.work",
            "CREATE PROCEDURE helper.work() BEGIN DECLARE r BIGINT DEFAULT 0; WHILE r < %d DO %s SET r = r + 1; END WHILE; END"
                .formatted(rounds, round),
            "CALL helper.work()");
  }

  /** Makes the tables t0, t1 and so on, each with a few rows. */
  void manyTables(String schema, int count, int rows) throws SQLException {
    recreate(schema);
    for (int i = 0; i < count; i++) {
      String table = schema + ".t" + i;
      sql().execute(TableShape.SYSBENCH.create(kind, table));
      fill(TableShape.SYSBENCH, table, rows);
    }
  }

  /**
   * Logs changes to an empty table, ten rows a transaction: two fifths inserts, two fifths updates
   * and one fifth deletes.
   */
  void logBacklog(TableShape shape, String table, long changes) throws SQLException {
    String update =
        "UPDATE "
            + table
            + " SET k = k + 1, c = reverse(c) WHERE id BETWEEN %1$s + 1 AND %1$s + 10";
    String round =
        Stream.of(
                shape.insert(kind, table, "r * 20", 10),
                shape.insert(kind, table, "r * 20 + 10", 10),
                update.formatted("r * 20"),
                update.formatted("r * 7919 % 100003 % (r + 1) * 20 + 10"),
                "DELETE FROM " + table + " WHERE id BETWEEN r * 20 + 1 AND r * 20 + 10")
            .map(statement -> statement + "; COMMIT;")
            .collect(joining(" "));
    long rounds = changes / 50;
    if (kind == SourceKind.MYSQL) {
      repeat(rounds, round);
    } else {
      sql()
          .execute(
              "SET enable_seqscan = off",
              "SET plan_cache_mode = force_generic_plan",
              "DO $$ DECLARE r bigint := 0; BEGIN WHILE r < %d LOOP %s r := r + 1; END LOOP; END $$"
                  .formatted(rounds, round),
              "VACUUM " + table,
              "CHECKPOINT");
    }
  }
}
