package io.combline.benchmarks;

/** Verifies a large table, beside its first copy. The command fails if it finds a difference. */
final class Verify {
  private Verify() {}

  static void run(Rig rig, Report report) throws Exception {
    long rows = rig.effort().scaled(FirstCopy.ROWS);
    Origin origin = rig.origin(SourceKind.MYSQL);
    String schema = origin.filled(TableShape.SYSBENCH, rows);
    for (int run = 0; run < rig.effort().runs(); run++) {
      BenchmarkProject project = new BenchmarkProject(rig, origin, schema);
      double copy = project.run("sync");
      report.time(
          "Verify %,d rows".formatted(rows), project.run("verify"), "their first copy", copy);
      project.delete();
    }
  }
}
