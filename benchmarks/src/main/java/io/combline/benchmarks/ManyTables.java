package io.combline.benchmarks;

import java.util.ArrayList;
import java.util.List;

/**
 * Times the commands on many small tables, beside the same on one table that has all their rows.
 */
final class ManyTables {
  private static final int ROWS = 1000;
  private static final List<String> STEPS = List.of("First sync", "Idle sync", "Merge", "Verify");

  private ManyTables() {}

  static void run(Rig rig, Report report) throws Exception {
    int tables = (int) rig.effort().scaled(200);
    for (int run = 0; run < rig.effort().runs(); run++) {
      List<Double> one = steps(rig, report, 1, tables * ROWS);
      List<Double> many = steps(rig, report, tables, ROWS);
      for (int step = 0; step < STEPS.size(); step++) {
        report.time(
            "%s of %d tables".formatted(STEPS.get(step), tables),
            many.get(step),
            "one table",
            one.get(step));
      }
    }
  }

  /** Returns the seconds of each of the {@link #STEPS}, of which the last checks the others. */
  private static List<Double> steps(Rig rig, Report report, int tables, int rows) throws Exception {
    Origin origin = rig.origin(SourceKind.MYSQL);
    origin.manyTables("many", tables, rows);
    BenchmarkProject project = new BenchmarkProject(rig, origin, "many");
    List<Double> seconds = new ArrayList<>();
    seconds.add(profile(rig, report, project, "sync", tables));
    seconds.add(project.run("sync"));
    for (int table = 0; table < tables; table++) {
      origin.sql().execute("UPDATE many.t%d SET k = k + 1 WHERE id %% 100 = 0".formatted(table));
    }
    project.run("sync");
    seconds.add(profile(rig, report, project, "merge", tables));
    seconds.add(profile(rig, report, project, "verify", tables));
    project.delete();
    return seconds;
  }

  /** Times a command, and reports who used the CPU. */
  private static double profile(
      Rig rig, Report report, BenchmarkProject project, String command, int tables)
      throws Exception {
    double before = rig.clusterCpuSeconds();
    double seconds = project.run(command);
    report.fact(
        "CPU seconds of %s with %d tables, in the last run".formatted(command, tables),
        "%.1f in Combline, and %.1f in Hive and HDFS"
            .formatted(project.cpuSeconds(), rig.clusterCpuSeconds() - before));
    return seconds;
  }
}
