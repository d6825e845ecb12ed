package io.combline.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.iceberg.Table;

/** Gives an Iceberg table many batches of scattered updates, and scans it beside a fresh one. */
final class IcebergBatches {
  private static final int BATCHES = 1000;
  private static final int REPORTS = 4;
  private static final int SCANS = 7;

  /** These scans of each table only warm Trino up. */
  private static final int UNTIMED_SCANS = 3;

  private IcebergBatches() {}

  static void run(Rig rig, Report report) throws Exception {
    long rows = rig.effort().scaled(FirstCopy.ROWS);
    long batches = rig.effort().scaled(BATCHES);
    Origin origin = rig.origin(SourceKind.MYSQL);
    String schema = origin.filled(TableShape.SYSBENCH, rows);
    // A batch begins as soon as its changes are there, so these times stand for much longer ones.
    IcebergTable worn =
        IcebergTable.fedFrom(
            rig,
            origin,
            schema,
            "interval: 20ms, snapshots: {keep: 20s}",
            "block: {interval: 20ms}");
    worn.project().run("sync");
    try (Daemon run = worn.project().start()) {
      wear(rig, origin, schema, worn, run, report);
    }
    report.fact(
        "Iceberg: the heap in %d batches".formatted(batches),
        "at most %d MiB".formatted(worn.project().heap()));
    IcebergTable.fingerprint(worn.location())
        .require(Fingerprint.of(origin, schema + ".t"), "Combline");

    IcebergTable fresh = IcebergTable.fedFrom(rig, origin, schema);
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

  private static void wear(
      Rig rig, Origin origin, String schema, IcebergTable worn, Daemon run, Report report)
      throws Exception {
    long rows = rig.effort().scaled(FirstCopy.ROWS);
    long batches = rig.effort().scaled(BATCHES);
    Table table = IcebergTable.load(worn.location());
    List<Double> seconds = new ArrayList<>();
    for (long batch = 1; batch <= batches; batch++) {
      String before = seqno(table);
      // The batches update 9% of the rows, which leaves the files just short of their compaction.
      origin
          .sql()
          .execute(
              "UPDATE %s.t JOIN helper.numbers ON i <= 900 AND id = 1 + (%d + i) * 7919 %% %d SET k = k + 1, c = reverse(c)"
                  .formatted(schema, batch * 900, rows));
      long began = System.nanoTime();
      while (seqno(table).equals(before)) {
        run.watch(10);
      }
      seconds.add(Rig.secondsSince(began));
      if (batch * REPORTS % batches < REPORTS) {
        report.fact(
            "Iceberg after %d batches".formatted(batch),
            "%.2f s a batch; %s".formatted(Race.median(seconds), usage(rig, worn)));
        seconds.clear();
      }
    }
  }

  private static String seqno(Table table) {
    table.refresh();
    return Objects.requireNonNull(table.currentSnapshot().summary().get("combline.seqno"));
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
