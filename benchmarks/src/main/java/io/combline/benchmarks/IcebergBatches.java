package io.combline.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.ContentSummary;

/** Gives an Iceberg table many batches of scattered updates, and scans it beside a fresh one. */
final class IcebergBatches {
  private static final int SCANS = 8;

  /** These scans of each table only warm Trino up. */
  private static final int UNTIMED_SCANS = 3;

  private IcebergBatches() {}

  static void run(Rig rig, Report report) throws Exception {
    long rows = rig.effort().scaled(FirstCopy.ROWS);
    long batches = rig.effort().scaled(1000);
    Origin origin = rig.origin(SourceKind.MYSQL);
    origin.recreate("worn");
    origin.sql().execute(TableShape.SYSBENCH.create(SourceKind.MYSQL, "worn.t"));
    origin.fill(TableShape.SYSBENCH, "worn.t", rows);
    IcebergTable worn = IcebergTable.fedFrom(rig, origin, "worn", "snapshots: {keep: 1m}");
    worn.project().run("sync");

    long heap = 0;
    List<Double> seconds = new ArrayList<>();
    for (long batch = 1; batch <= batches; batch++) {
      // The batches update 9% of the rows, which leaves the files just short of their compaction.
      origin
          .sql()
          .execute(
              "UPDATE worn.t JOIN helper.numbers ON i <= 900 AND id = 1 + (%d + i) * 7919 %% %d SET k = k + 1, c = reverse(c)"
                  .formatted(batch * 900, rows));
      seconds.add(worn.project().run("sync"));
      heap = Math.max(heap, worn.project().heap());
      if (batch == batches / 2 || batch == batches) {
        report.fact("Iceberg after %d batches".formatted(batch), usage(rig, worn));
      }
    }
    report.fact(
        "Iceberg: a batch",
        "%.1f s with start-up, and a heap of at most %d MiB".formatted(Race.median(seconds), heap));
    IcebergTable.fingerprint(worn.location()).require(Fingerprint.of(origin, "worn.t"), "Combline");

    IcebergTable fresh = IcebergTable.fedFrom(rig, origin, "worn", "");
    fresh.project().run("sync");
    report.fact("Iceberg when fresh", usage(rig, fresh));
    List<Double> scans = scan(rig, worn, fresh);
    for (int i = 2 * UNTIMED_SCANS; i < scans.size(); i += 2) {
      report.time(
          "Scan in Trino after %d batches".formatted(batches),
          scans.get(i),
          "a fresh table",
          scans.get(i + 1));
    }
    worn.project().delete();
    fresh.project().delete();
    IcebergTable.deleteAll(rig);
  }

  private static String usage(Rig rig, IcebergTable table) throws IOException {
    List<String> folders = new ArrayList<>();
    for (String folder : List.of("data", "metadata")) {
      ContentSummary files =
          rig.hdfs().getContentSummary(new org.apache.hadoop.fs.Path(table.location(), folder));
      folders.add(
          "%d files of %.1f MiB in %s"
              .formatted(files.getFileCount(), files.getLength() / 1048576.0, folder));
    }
    return String.join(", ", folders);
  }

  /** Scans the two tables in turn, and returns the seconds of each scan. */
  private static List<Double> scan(Rig rig, IcebergTable worn, IcebergTable fresh)
      throws IOException {
    List<String> script = new ArrayList<>();
    script.add(
        ("CREATE CATALOG lake USING iceberg WITH (\"iceberg.catalog.type\" = 'TESTING_FILE_METASTORE', \"hive.metastore.catalog.dir\" = '%s/trino',"
                + " \"fs.hadoop.enabled\" = 'true', \"iceberg.register-table-procedure.enabled\" = 'true')")
            .formatted(IcebergTable.warehouse(rig)));
    script.add("CREATE SCHEMA lake.db");
    script.add("CALL lake.system.register_table('db', 'worn', '%s')".formatted(worn.location()));
    script.add("CALL lake.system.register_table('db', 'fresh', '%s')".formatted(fresh.location()));
    int setUp = script.size();
    for (int i = 0; i < 2 * SCANS; i++) {
      script.add(
          "SELECT sum(id), sum(k), max(c), max(pad) FROM lake.db."
              + (i % 2 == 0 ? "worn" : "fresh"));
    }
    Path log = rig.dir().resolve("trino.log");
    List<String> answers =
        new ProcessBuilder(
                Rig.ROOT.resolve("sandbox/trino/run").toString(),
                rig.servers().resolve("trino").toString())
            .redirectInput(Files.write(rig.dir().resolve("trino.sql"), script).toFile())
            .redirectError(log.toFile())
            .start()
            .inputReader()
            .lines()
            .filter(line -> line.startsWith("OK "))
            .toList();
    if (answers.size() != script.size()) {
      throw new IllegalStateException("Trino has failed. Its log is " + log);
    }
    return answers.stream()
        .skip(setUp)
        .map(line -> Long.parseLong(line.substring(3)) / 1e3)
        .toList();
  }
}
