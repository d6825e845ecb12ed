package io.combline.benchmarks;

/** The first copy of a table, beside Debezium's snapshot and one read that converts nothing. */
final class FirstCopy {
  static final long ROWS = 10_000_000;

  private FirstCopy() {}

  static void run(Rig rig, SourceKind kind, TableShape shape, Report report) throws Exception {
    long rows = rig.effort().scaled(ROWS);
    Origin origin = rig.origin(kind);
    String schema = origin.filled(shape, rows);
    Fingerprint expected = Fingerprint.of(origin, schema + ".t");
    String work = "Copy %s, %s".formatted(kind, shape);
    for (int run = 0; run < rig.effort().runs(); run++) {
      BenchmarkProject project = new BenchmarkProject(rig, origin, schema);
      double ours = project.run("sync");
      Fingerprint.of(rig.hive(), project.view()).require(expected, "Combline");
      report.fact(work + ": heap", project.heap() + " MiB");
      double cpuSeconds = project.cpuSeconds();
      long stored = project.usage().getLength();
      project.delete();
      double passing =
          rig.passThrough(stored, kind.key() + "-rows", origin.server().port(), rows, schema + ".t")
              .whole();
      report.time(work, ours, "passing the bytes through", passing);
      report.fact(
          "%s: rows for each CPU second, run %d".formatted(work, run + 1),
          "%,.0f, and %,.0f passing through"
              .formatted(rows / cpuSeconds, rows / rig.peerCpuSeconds()));
      if (rig.effort().withPeers()) {
        report.time(
            work,
            ours,
            "Debezium",
            DebeziumRun.time(rig, origin, schema + ".t", rows, expected, "snapshot").whole());
      }
    }
  }
}
