package io.combline.benchmarks;

import java.util.ArrayList;
import java.util.List;

/** Does the same work at two sizes, one ten times the other. */
record Growth(Rig rig, Origin origin, Report report) {
  static void run(Rig rig, Report report) throws Exception {
    Growth growth = new Growth(rig, rig.origin(SourceKind.MYSQL), report);
    growth.rows();
    growth.tables();
    growth.commits();
  }

  private void rows() throws Exception {
    long rows = rig.effort().scaled(FirstCopy.ROWS);
    firstSyncs(
        "Copy of %,d and %,d rows".formatted(rows / 10, rows),
        origin.filled(TableShape.SYSBENCH, rows / 10),
        origin.filled(TableShape.SYSBENCH, rows));
  }

  private void tables() throws Exception {
    int tables = (int) rig.effort().scaled(100);
    origin.manyTables("few", tables / 10, 1000);
    origin.manyTables("many", tables, 1000);
    firstSyncs("First sync of %d and %d tables".formatted(tables / 10, tables), "few", "many");
  }

  private void firstSyncs(String work, String smallSchema, String largeSchema) throws Exception {
    BenchmarkProject small = new BenchmarkProject(rig, origin, smallSchema);
    BenchmarkProject large = new BenchmarkProject(rig, origin, largeSchema);
    String times = times(small.run("sync"), large.run("sync"));
    report.fact(work, "%s; heap %d and %d MiB".formatted(times, small.heap(), large.heap()));
    small.delete();
    large.delete();
  }

  private void commits() throws Exception {
    origin.manyTables("busy", 1, 10);
    BenchmarkProject project =
        new BenchmarkProject(rig, origin, List.of("busy"), "block: {rows: 1}");
    project.run("sync");
    List<Double> syncs = new ArrayList<>();
    List<Double> statuses = new ArrayList<>();
    // Both are nearly a hundred commits past a checkpoint, which is the worst case.
    for (long goal : List.of(80L, 880L)) {
      commitUntil(project, goal);
      syncs.add(median(project, "sync"));
      statuses.add(median(project, "status"));
    }
    report.fact(
        "Sync with nothing to do, after 80 and 880 commits", times(syncs.get(0), syncs.get(1)));
    report.fact("Status after 80 and 880 commits", times(statuses.get(0), statuses.get(1)));
    project.delete();
  }

  private void commitUntil(BenchmarkProject project, long goal) throws Exception {
    try (Daemon run = project.start()) {
      while (project.files("commits/" + goal + ".json").isEmpty()) {
        origin.sql().execute("UPDATE busy.t0 SET k = k + 1");
        run.watch(20);
      }
    }
  }

  private double median(BenchmarkProject project, String command) throws Exception {
    List<Double> seconds = new ArrayList<>();
    for (int run = 0; run < rig.effort().runs(); run++) {
      seconds.add(project.run(command));
    }
    return Race.median(seconds);
  }

  static String times(double small, double large) {
    return "%.1f s and %.1f s, or %.1f times".formatted(small, large, large / small);
  }
}
