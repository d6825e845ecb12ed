package io.combline.benchmarks;

import io.combline.core.model.Part;
import java.sql.SQLException;
import java.util.List;
import java.util.LongSummaryStatistics;

/** Copies and merges tables whose keys are kind, random and skewed. */
final class Keys {
  private static final int MERGES_A_DAY = 24;
  private static final double MEGABYTE = 1e6;

  private Keys() {}

  static void run(Rig rig, Report report) throws Exception {
    long rows = rig.effort().scaled(2_000_000);
    Origin origin = rig.origin(SourceKind.MYSQL);
    for (TableShape shape : List.of(TableShape.SERIAL, TableShape.UUID_KEY, TableShape.TENANT)) {
      String schema = origin.filled(shape, rows);
      String table = schema + ".t";
      BenchmarkProject project = new BenchmarkProject(rig, origin, schema);
      double copy = project.run("sync");
      List<Part> copied = project.fileSet().parts();
      report.fact(shape + ": copy", "%.1f s, into %s".formatted(copy, sizes(copied)));

      double merge = merge(rig, origin, table, project, "k > " + (rows - rows / 100));
      List<Part> merged = project.fileSet().parts();
      double written = bytes(merged.stream().filter(part -> !copied.contains(part)).toList());
      report.fact(
          shape + ": merge of the newest 1%", "%.1f s, leaving %s".formatted(merge, sizes(merged)));
      report.fact(
          shape + ": disk",
          "a base of %,.0f MB, %,.0f MB at the peak, and %,.0f MB rewritten a day by hourly merges"
              .formatted(
                  bytes(merged) / MEGABYTE,
                  project.usage().getLength() / MEGABYTE,
                  MERGES_A_DAY * written / MEGABYTE));
      report.fact(
          shape + ": sum over one day's rows",
          "%.1f s".formatted(queryOneDay(rig, origin, table, project)));

      if (shape == TableShape.UUID_KEY) {
        double large = merge(rig, origin, table, project, "k % 2 = 0");
        report.fact(shape + ": merge of 50%", "%.1f s".formatted(large));
      }
      project.delete();
    }
  }

  private static double merge(
      Rig rig, Origin origin, String table, BenchmarkProject project, String changed)
      throws Exception {
    origin.sql().execute("UPDATE " + table + " SET c = reverse(c) WHERE " + changed);
    project.run("sync");
    double seconds = project.run("merge", table);
    Fingerprint.of(rig.hive(), project.view()).require(Fingerprint.of(origin, table), "Combline");
    return seconds;
  }

  private static double queryOneDay(Rig rig, Origin origin, String table, BenchmarkProject project)
      throws SQLException {
    String query =
        "SELECT count(*), sum(k), max(c) FROM %s WHERE created >= TIMESTAMP '2024-01-02 00:00:00' AND created < TIMESTAMP '2024-01-03 00:00:00'";
    long began = System.nanoTime();
    List<List<String>> result = rig.hive().query(query.formatted(project.view()));
    double seconds = Rig.secondsSince(began);
    if (!result.equals(origin.sql().query(query.formatted(table)))) {
      throw new IllegalStateException(project.view() + " gave " + result);
    }
    return seconds;
  }

  private static double bytes(List<Part> parts) {
    return parts.stream().mapToDouble(Part::bytes).sum();
  }

  static String sizes(List<Part> parts) {
    LongSummaryStatistics rows = parts.stream().mapToLong(Part::rows).summaryStatistics();
    return "%d parts of %,d to %,d rows".formatted(parts.size(), rows.getMin(), rows.getMax());
  }
}
