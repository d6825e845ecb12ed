package io.combline.benchmarks;

import io.combline.core.model.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Times the commands that read and rewrite histories, with more rows and with more tables. Of all
 * the tables, only {@code t} changes.
 */
record HistoryGrowth(Rig rig, Origin origin, BenchmarkProject project, TwoSizes.Times times) {
  private static final String SCHEMA = "kept";
  private static final String TABLE = SCHEMA + ".t";
  private static final Pattern CHANGE =
      Pattern.compile("\"row\":\\{\"id\":(\\d+),\"k\":(\\d+),\"c\":\"(\\w+)\"");

  static void run(Rig rig, Report report) throws Exception {
    TwoSizes.compare(rig, report, 1_000_000, "rows", (rows, times) -> round(rig, 1, rows, times));
    TwoSizes.compare(
        rig, report, 10, "tables", (tables, times) -> round(rig, (int) tables, 1000, times));
  }

  private static void round(Rig rig, int tables, long rows, TwoSizes.Times times) throws Exception {
    Origin origin = rig.origin(SourceKind.MYSQL);
    origin.manyTables(SCHEMA, tables - 1, 1000);
    origin.sql().execute(TableShape.SYSBENCH.create(SourceKind.MYSQL, TABLE));
    origin.fill(TableShape.SYSBENCH, TABLE, rows);
    BenchmarkProject project = new BenchmarkProject(rig, origin, List.of(SCHEMA), "history: true");
    project.run("sync");
    HistoryGrowth growth = new HistoryGrowth(rig, origin, project, times);
    growth.compact(rows + (tables - 1) * 1000L);

    for (int run = 1; run <= rig.effort().runs(); run++) {
      growth.changeAndRead(run, rows > 1000);
      growth.purge(run);
    }
    project.delete();
  }

  private void compact(long rows) throws Exception {
    times.add("First compaction", project.run("merge"));
    long compacted =
        project.state(0).histories().values().stream()
            .flatMap(history -> history.stored().parts().stream())
            .mapToLong(Part::rows)
            .sum();
    if (compacted != rows) {
      throw new IllegalStateException(
          "The histories have %,d of %,d rows".formatted(compacted, rows));
    }
  }

  /** Updates 1% of the rows, and reads the table as it was and what has changed. */
  private void changeAndRead(int run, boolean withFeed) throws Exception {
    Fingerprint before = Fingerprint.of(origin, TABLE);
    String since = Instant.now().toString();
    String chosen = " WHERE id % 100 = " + (100 - run);
    origin.sql().execute("UPDATE " + TABLE + " SET k = k + 1" + chosen);
    project.run("sync");
    String past = project.source(0) + "_past";
    times.add("`as-of`", project.run("as-of", since, "--into", past));
    Fingerprint.of(rig.hive(), past + ".t").require(before, "as-of");
    if (withFeed) {
      times.add("`changes` of 1%", changes(since, chosen));
      times.add("`changes --since start`", changes("start", ""));
    }
  }

  private double changes(String since, String chosen)
      throws IOException, InterruptedException, SQLException {
    double seconds = project.run("changes", TABLE, "--since", since);
    try (Stream<String> lines = Files.lines(project.log())) {
      Fingerprint.of(
              lines
                  .map(CHANGE::matcher)
                  .filter(Matcher::find)
                  .map(row -> row.group(1) + "|" + row.group(2) + "|" + row.group(3)))
          .require(Fingerprint.of(origin, TABLE + chosen), "The feed");
    }
    return seconds;
  }

  /** Deletes 1% of the rows, which must then be gone from the rows with which the history began. */
  private void purge(int run) throws Exception {
    origin.sql().execute("DELETE FROM %s WHERE id %% 100 = %d".formatted(TABLE, run));
    times.add("`purge`", project.run("purge"));
    Fingerprint.read(
            rig.hive(), "CAST(id AS STRING)", project.view() + "__history WHERE row_id = 0")
        .require(Fingerprint.read(origin.sql(), "id", TABLE), "The history");
  }
}
