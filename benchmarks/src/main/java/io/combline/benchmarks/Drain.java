package io.combline.benchmarks;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;

/** Drains a backlog into committed blocks, beside Debezium and a read that converts nothing. */
record Drain(Rig rig, Origin origin, TableShape shape) {
  private static final String TABLE = "backlog.t";

  void run(Report report) throws Exception {
    List<BenchmarkProject> projects = logBacklog("jdbc:");
    Fingerprint expected = Fingerprint.of(origin, TABLE);
    String work = "Drain %s, %s".formatted(origin.kind(), shape);
    for (int run = 0; run < projects.size(); run++) {
      double ours = drain(projects.get(run), expected);
      report.fact(work + ": heap", projects.get(run).heap() + " MiB");
      double passing =
          rig.passThrough(
                  projects.get(run).usage().getLength(),
                  origin.kind().key() + "-log",
                  origin.server().port(),
                  changes(),
                  "discard" + run)
              .reading();
      projects.get(run).delete();
      report.time(work, ours, "passing the bytes through", passing);
      if (rig.effort().withPeers()) {
        report.time(work, ours, "Debezium", debezium(run, expected));
      }
    }
  }

  /** Has the bridge run the peer's connector, from the add-on that benchmarks/run has made. */
  void throughBridge(Report report) throws Exception {
    List<BenchmarkProject> projects = logBacklog("jdbc:debezium:");
    Fingerprint expected = Fingerprint.of(origin, TABLE);
    for (int run = 0; run < projects.size(); run++) {
      report.time(
          "Drain %s through the bridge".formatted(origin.kind()),
          drain(projects.get(run), expected),
          "Debezium",
          debezium(run, expected));
      projects.get(run).delete();
    }
  }

  private long changes() {
    return rig.effort().scaled(5_000_000);
  }

  private double debezium(int run, Fingerprint expected) throws Exception {
    return DebeziumRun.time(rig, origin, TABLE, changes(), expected, "debezium" + run).reading();
  }

  /**
   * Returns a project for each run. Every run of every side begins at the empty table, and so reads
   * the same log.
   *
   * @param scheme what the source's URL has in place of {@code jdbc:}
   */
  private List<BenchmarkProject> logBacklog(String scheme) throws Exception {
    List<BenchmarkProject> projects = new ArrayList<>();
    origin.recreate("backlog");
    origin.sql().execute(shape.create(origin.kind(), TABLE));
    if (origin.kind() == SourceKind.POSTGRES) {
      origin
          .sql()
          .execute(
              "DROP PUBLICATION IF EXISTS peers", "CREATE PUBLICATION peers FOR TABLE " + TABLE);
    }
    for (int run = 0; run < rig.effort().runs(); run++) {
      BenchmarkProject project =
          new BenchmarkProject(rig, origin, "backlog").edit("jdbc:mysql:", scheme + "mysql:");
      project.run("sync");
      projects.add(project);
    }
    for (int run = 0; origin.kind() == SourceKind.POSTGRES && run < projects.size(); run++) {
      for (String peer : List.of("discard", "debezium")) {
        origin
            .sql()
            .execute(
                "SELECT pg_create_logical_replication_slot('%s%d', 'pgoutput')"
                    .formatted(peer, run));
      }
    }
    origin.logBacklog(shape, TABLE, changes());
    return projects;
  }

  /** Gives the seconds that it took, once its lines have been checked. */
  private double drain(BenchmarkProject project, Fingerprint expected) throws Exception {
    double seconds = project.drain();
    Fingerprint.Replay replay = new Fingerprint.Replay(changes(), 3);
    for (FileStatus block : project.stagingFiles()) {
      replay.apply(rig.hdfs().open(block.getPath()));
    }
    replay.result().require(expected, "Combline");
    return seconds;
  }
}
