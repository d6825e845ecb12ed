package io.combline.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;

/** Drains a backlog into committed blocks, beside Debezium and a read that converts nothing. */
record Drain(Rig rig, Origin origin, TableShape shape) {
  private static final String TABLE = "backlog.t";

  void run(Report report) throws Exception {
    List<BenchmarkProject> deployments = logBacklog("jdbc:");
    Fingerprint expected = Fingerprint.of(origin, TABLE);
    String work = "Drain %s, %s".formatted(origin.dialect(), shape);
    for (int run = 0; run < deployments.size(); run++) {
      double ours = drain(deployments.get(run), expected);
      report.fact(work + ": heap", deployments.get(run).heap() + " MiB");
      double passing =
          rig.passThrough(
                  deployments.get(run).usage().getLength(),
                  origin.dialect().key() + "-log",
                  origin.server().port(),
                  changes(),
                  "discard" + run)
              .reading();
      deployments.get(run).delete();
      report.time(work, ours, "passing the bytes through", passing);
      if (rig.effort().withPeers()) {
        report.time(work, ours, "Debezium", debezium(run, expected));
      }
    }
  }

  /** Has the bridge run the peer's connector, from the add-on that benchmarks/run has made. */
  void throughBridge(Report report) throws Exception {
    List<BenchmarkProject> deployments = logBacklog("jdbc:debezium:");
    Fingerprint expected = Fingerprint.of(origin, TABLE);
    for (int run = 0; run < deployments.size(); run++) {
      report.time(
          "Drain %s through the bridge".formatted(origin.dialect()),
          drain(deployments.get(run), expected),
          "Debezium",
          debezium(run, expected));
      deployments.get(run).delete();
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
    List<BenchmarkProject> deployments = new ArrayList<>();
    origin.recreate("backlog");
    origin.sql().execute(shape.create(origin.dialect(), TABLE));
    if (origin.dialect() == SourceKind.POSTGRES) {
      origin
          .sql()
          .execute(
              "DROP PUBLICATION IF EXISTS peers", "CREATE PUBLICATION peers FOR TABLE " + TABLE);
    }
    for (int run = 0; run < rig.effort().runs(); run++) {
      BenchmarkProject project = new BenchmarkProject(rig, origin, "backlog");
      Path config = project.log().resolveSibling("combline.yaml");
      Files.writeString(config, Files.readString(config).replace("jdbc:mysql:", scheme + "mysql:"));
      project.run("sync");
      deployments.add(project);
    }
    for (int run = 0; origin.dialect() == SourceKind.POSTGRES && run < deployments.size(); run++) {
      for (String peer : List.of("discard", "debezium")) {
        origin
            .sql()
            .execute(
                "SELECT pg_create_logical_replication_slot('%s%d', 'pgoutput')"
                    .formatted(peer, run));
      }
    }
    origin.logBacklog(shape, TABLE, changes());
    return deployments;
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
