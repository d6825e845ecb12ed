package io.combline.benchmarks;

import io.combline.benchmarks.peer.RowByRow;
import io.combline.changes.StoredSource;
import io.combline.core.model.SourceState;
import io.combline.core.model.TargetSettings;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.Target;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.kudu.KuduDefinition;
import io.combline.sandbox.KuduCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.io.FileUtils;
import org.apache.kudu.client.KuduClient;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.KuduTable;

/**
 * Applies updates of distinct rows to Kudu, beside a row at a time, and then times how soon single
 * changes show.
 */
record ApplyToKudu(Rig rig, KuduCluster cluster, KuduClient client, Report report) {
  private static final int CHANGES_PER_SECOND = 100;
  private static final int SECONDS = 30;

  static void run(Rig rig, Report report) throws Exception {
    Path folder = rig.dir().resolve("kudu");
    FileUtils.deleteDirectory(folder.toFile());
    try (KuduCluster cluster = new KuduCluster(folder);
        KuduClient client = new KuduClient.KuduClientBuilder(cluster.master()).build()) {
      ApplyToKudu benchmark = new ApplyToKudu(rig, cluster, client, report);
      benchmark.race();
      benchmark.follow();
    }
  }

  private void race() throws Exception {
    StoredChanges changes = StoredChanges.capture(rig, true);
    BenchmarkProject project = changes.project();
    SourceState after = project.state(0);
    try (Storage storage = Storage.open(project.storage())) {
      SourceFolder folder = storage.source(project.source(0));
      List<TypedRow> lines = changes.lines(folder);
      for (int run = 0; run < rig.effort().runs(); run++) {
        Target target = loaded("ours" + run, changes, folder);
        long began = System.nanoTime();
        target.deliver(after, 0, true);
        double ours = Rig.secondsSince(began);
        Fingerprint.of(client, "ours" + run + project.view())
            .require(changes.expected(), "Combline");

        loaded("peer" + run, changes, folder);
        began = System.nanoTime();
        RowByRow.update(client, "peer" + run + project.view(), lines);
        report.time(
            "Apply to Kudu, updates of distinct rows",
            ours,
            "a row at a time",
            Rig.secondsSince(began));
        Fingerprint.of(client, "peer" + run + project.view())
            .require(changes.expected(), "the peer");
      }
    }
    project.delete();
  }

  /** Returns a new target, which has the table without the changes. */
  private Target loaded(String name, StoredChanges changes, SourceFolder folder) {
    Target target =
        new KuduDefinition(
                new TargetSettings(name, Duration.ZERO, Duration.ZERO),
                List.of(cluster.master()),
                name)
            .open(changes.project().source(0), new StoredSource(folder));
    target.deliver(changes.before(), 0, true);
    return target;
  }

  private void follow() throws Exception {
    Origin origin = rig.origin(SourceKind.MYSQL);
    origin.recreate(StoredChanges.SCHEMA);
    origin.sql().execute("CREATE TABLE " + StoredChanges.TABLE + " (id int PRIMARY KEY)");
    BenchmarkProject project =
        new BenchmarkProject(
            rig,
            origin,
            List.of(StoredChanges.SCHEMA),
            "targets: {fresh: {type: kudu, masters: '%s', interval: 1s}}"
                .formatted(cluster.master()));
    project.run("sync");
    try (Daemon run = project.start()) {
      delays(origin, project, run, 0, 10 * CHANGES_PER_SECOND);
      List<Double> delays =
          delays(origin, project, run, 10 * CHANGES_PER_SECOND, SECONDS * CHANGES_PER_SECOND);
      report.fact(
          "Commit to visible in Kudu, with an interval of 1 s",
          "median %.1f s, longest %.1f s".formatted(Race.median(delays), Collections.max(delays)));
    }
    project.delete();
  }

  /**
   * Inserts rows after those that the table has, and gives each one's seconds from being sent to
   * being seen.
   */
  private List<Double> delays(
      Origin origin, BenchmarkProject project, Daemon run, int present, int count)
      throws Exception {
    var sending =
        Writes.start(
            origin.sql(),
            CHANGES_PER_SECOND,
            n -> n < count,
            n -> "INSERT INTO %s VALUES (%d)".formatted(StoredChanges.TABLE, present + n));
    KuduTable table = client.openTable(project.view());
    List<Long> seen = new ArrayList<>();
    while (seen.size() < count) {
      run.watch(20);
      int rows = 0;
      for (KuduScanner scan =
              client.newScannerBuilder(table).setProjectedColumnNames(List.of()).build();
          scan.hasMoreRows(); ) {
        rows += scan.nextRows().getNumRows();
      }
      seen.addAll(Collections.nCopies(rows - present - seen.size(), System.nanoTime()));
    }
    List<Long> sent = sending.join();
    return IntStream.range(0, count).mapToObj(n -> (seen.get(n) - sent.get(n)) / 1e9).toList();
  }
}
