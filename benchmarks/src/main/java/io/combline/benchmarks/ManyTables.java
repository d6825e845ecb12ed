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
      List<Double> one = steps(rig, 1, tables * ROWS);
      List<Double> many = steps(rig, tables, ROWS);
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
  private static List<Double> steps(Rig rig, int tables, int rows) throws Exception {
    Origin origin = rig.origin(SourceKind.MYSQL);
    origin.manyTables("many", tables, rows);
    BenchmarkProject project = new BenchmarkProject(rig, origin, "many");
    List<Double> seconds = new ArrayList<>(List.of(project.run("sync"), project.run("sync")));
    for (int table = 0; table < tables; table++) {
      origin.sql().execute("UPDATE many.t%d SET k = k + 1 WHERE id %% 100 = 0".formatted(table));
    }
    project.run("sync");
    seconds.add(project.run("merge"));
    seconds.add(project.run("verify"));
    project.delete();
    return seconds;
  }
}
