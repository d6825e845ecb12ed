package io.combline.benchmarks;

import java.util.List;

/**
 * Times analysts' queries on live views whose newest 1% of rows are changed and not merged. The
 * rows are spread evenly over 24 months.
 */
record Queries(Rig rig, Origin origin, Report report, long rows) {
  private static final String SCHEMA = "queries";
  private static final String TABLE = SCHEMA + ".t";
  private static final long SECONDS = 731L * 24 * 60 * 60;
  private static final String SUM = "SELECT sum(k) FROM %s";
  private static final String TWO_DAYS =
      SUM + " WHERE created >= '2025-03-10 00:00:00' AND created < '2025-03-12 00:00:00'";
  private static final String MONTH = SUM + " WHERE created_month = DATE '2025-12-01'";
  private static final String MONTH_IN_SOURCE = SUM + " WHERE created >= '2025-12-01'";

  /** By default, the large table's changes would be merged at once. */
  private static final String NO_MERGES = "merge: {rows: 10000000}";

  private interface Racer {
    void race(BenchmarkProject project, String what, String query, String inSource)
        throws Exception;
  }

  static void run(Rig rig, Report report) throws Exception {
    for (long rows : BareBase.ROWS) {
      Queries queries =
          new Queries(rig, rig.origin(SourceKind.MYSQL), report, rig.effort().scaled(rows));
      queries.keyed();
      queries.unsigned();
      queries.keyless();
    }
  }

  private void keyed() throws Exception {
    load("bigint PRIMARY KEY");
    BenchmarkProject plain = copy("");
    BenchmarkProject monthly =
        copy("partition: {%s: {column: created, by: month}}".formatted(TABLE));
    raceKeyed(plain, monthly, this::raceMergedView);
    update();
    raceKeyed(plain, monthly, this::race);
    plain.delete();
    monthly.delete();
  }

  private void raceKeyed(BenchmarkProject plain, BenchmarkProject monthly, Racer racer)
      throws Exception {
    racer.race(plain, "a sum", SUM, SUM);
    racer.race(plain, "a filter on two days", TWO_DAYS, TWO_DAYS);
    racer.race(plain, "a lookup by key", lookup(), lookup());
    racer.race(monthly, "the newest month", MONTH, MONTH_IN_SOURCE);
  }

  private void unsigned() throws Exception {
    load("bigint unsigned PRIMARY KEY");
    BenchmarkProject project = copy("");
    update();
    race(project, "a lookup by a BIGINT UNSIGNED key", lookup());
    project.delete();
  }

  private void keyless() throws Exception {
    load("bigint");
    BenchmarkProject project = copy("");
    origin
        .sql()
        .execute(
            "INSERT INTO %1$s SELECT * FROM %1$s WHERE id > %2$d"
                .formatted(TABLE, lastUnchanged()));
    race(project, "a sum without a key, after inserts", SUM);
    origin.sql().execute("DELETE FROM %s LIMIT 1000".formatted(TABLE));
    race(project, "a sum without a key, after inserts and deletes", SUM);
    project.delete();
    origin.recreate(SCHEMA);
  }

  private void load(String idType) throws Exception {
    origin.recreate(SCHEMA);
    origin
        .sql()
        .execute(
            "CREATE TABLE %s (id %s, k int NOT NULL, c varchar(40), created datetime)"
                .formatted(TABLE, idType));
    origin.fill(
        TABLE,
        "n, n * 7919 %% 1000003, concat('order ', n), TIMESTAMP '2024-01-01 00:00:00' + INTERVAL (n - 1) * %d DIV %d SECOND"
            .formatted(SECONDS, rows),
        rows);
  }

  private BenchmarkProject copy(String sourceKeys) throws Exception {
    BenchmarkProject project =
        new BenchmarkProject(rig, origin, List.of(SCHEMA), sourceKeys, NO_MERGES);
    double seconds = project.run("sync");
    if (!sourceKeys.isEmpty()) {
      report.fact(
          "%,d rows: first sync into partitions".formatted(rows), "%.1f s".formatted(seconds));
    }
    return project;
  }

  private void update() throws Exception {
    origin.sql().execute("UPDATE %s SET k = k + 1 WHERE id > %d".formatted(TABLE, lastUnchanged()));
  }

  private long lastUnchanged() {
    return rows - rows / 100;
  }

  private String lookup() {
    return "SELECT id, k, c FROM %s WHERE id = " + rows / 3;
  }

  private void race(BenchmarkProject project, String what, String query) throws Exception {
    race(project, what, query, query);
  }

  private void race(BenchmarkProject project, String what, String query, String inSource)
      throws Exception {
    project.run("sync");
    if (project.fileSet().unmergedLines() < rows / 100) {
      throw new IllegalStateException("The changes to " + TABLE + " were merged");
    }
    time(project, what, query, inSource);
  }

  /** The merged view reads only Parquet, so it shows what the query costs on a plain table. */
  private void raceMergedView(BenchmarkProject project, String what, String query, String inSource)
      throws Exception {
    time(
        project,
        what + ", on the merged view",
        query.formatted(project.view().replace(".", "__merged.")),
        inSource);
  }

  private void time(BenchmarkProject project, String what, String query, String inSource)
      throws Exception {
    String work = "%,d rows: %s".formatted(rows, what);
    double multiple =
        new BareBase(rig, origin, project, report).race(work, query, inSource.formatted(TABLE));
    report.fact(work, "%.2f times the bare base".formatted(multiple));
  }
}
