package io.combline.benchmarks;

import io.combline.benchmarks.peer.Discard;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;

/** Drains a backlog into committed blocks, beside Debezium and a read that discards the log. */
record Drain(Rig rig, SourceKind dialect, TableShape shape) {
  private static final String TABLE = "backlog.t";

  void run(Report report) throws Exception {
    long changes = rig.effort().scaled(5_000_000);
    List<BenchmarkProject> deployments = new ArrayList<>();
    List<BenchmarkProject> bridged = new ArrayList<>();
    Origin origin = logBacklog(changes, deployments, bridged);
    Fingerprint expected = Fingerprint.of(origin, TABLE);
    String work = "Drain %s, %s".formatted(dialect, shape);
    for (int run = 0; run < deployments.size(); run++) {
      double ours = drain(deployments.get(run), changes, expected);
      report.fact(work + ": heap", deployments.get(run).heap() + " MiB");
      double discard =
          rig.peer(
                  Discard.class,
                  dialect.key() + "-log",
                  origin.server().port(),
                  changes,
                  "discard" + run)
              .reading();
      report.time(work, ours, "discarding the log", discard);
      if (rig.effort().withPeers()) {
        double debezium =
            DebeziumRun.time(rig, origin, TABLE, changes, expected, "debezium" + run).reading();
        report.time(work, ours, "Debezium", debezium);
        if (!bridged.isEmpty()) {
          double bridge = drain(bridged.get(run), changes, expected);
          report.time(work + ", through the bridge", bridge, "Debezium", debezium);
        }
      }
    }
  }

  /** Every run of every side begins at the empty table, and so reads the same log. */
  private Origin logBacklog(
      long changes, List<BenchmarkProject> deployments, List<BenchmarkProject> bridged)
      throws Exception {
    Origin origin = rig.origin(dialect);
    origin.recreate("backlog");
    origin.sql().execute(shape.create(dialect, TABLE));
    if (dialect == SourceKind.POSTGRES) {
      origin
          .sql()
          .execute(
              "DROP PUBLICATION IF EXISTS peers", "CREATE PUBLICATION peers FOR TABLE " + TABLE);
    }
    for (int run = 0; run < rig.effort().runs(); run++) {
      deployments.add(new BenchmarkProject(rig, origin, "backlog"));
      deployments.get(run).run("sync");
      if (dialect == SourceKind.MYSQL && shape == TableShape.SYSBENCH && rig.effort().withPeers()) {
        bridged.add(throughBridge(origin));
      }
    }
    for (int run = 0; dialect == SourceKind.POSTGRES && run < deployments.size(); run++) {
      for (String peer : List.of("discard", "debezium")) {
        origin
            .sql()
            .execute(
                "SELECT pg_create_logical_replication_slot('%s%d', 'pgoutput')"
                    .formatted(peer, run));
      }
    }
    origin.logBacklog(shape, TABLE, changes);
    return origin;
  }

  /** Has the bridge run the peer's connector, from the add-on that benchmarks/run has made. */
  private BenchmarkProject throughBridge(Origin origin) throws Exception {
    BenchmarkProject project = new BenchmarkProject(rig, origin, "backlog");
    Path config = project.log().resolveSibling("combline.yaml");
    Files.writeString(
        config, Files.readString(config).replace("jdbc:mysql:", "jdbc:debezium:mysql:"));
    project.run("sync");
    return project;
  }

  /** Gives the seconds that it took, once its lines have been checked. */
  private double drain(BenchmarkProject project, long changes, Fingerprint expected)
      throws Exception {
    double seconds = project.drain();
    Fingerprint.Replay replay = new Fingerprint.Replay(changes, 3);
    for (FileStatus block : project.stagingFiles()) {
      replay.apply(rig.hdfs().open(block.getPath()));
    }
    replay.result().require(expected, "Combline");
    project.delete();
    return seconds;
  }
}
