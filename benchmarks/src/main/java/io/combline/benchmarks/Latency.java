package io.combline.benchmarks;

import io.combline.core.model.NameRule;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.io.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Follows 200 tables of 5 sources under 5,000 changes a second, or idle. */
record Latency(Rig rig, Origin origin, BenchmarkProject project, List<String> schemas, int tables) {
  private static final int SOURCES = 5;
  private static final int ROWS = 1000;
  private static final int ROWS_PER_TRANSACTION = 10;
  private static final int TRANSACTIONS_PER_SECOND = 100;
  private static final int WARM_UP_SECONDS = 20;
  private static final int LOAD_SECONDS = 30;

  /** By this time the last block is published, and the first audit of Hive is over. */
  private static final int SETTLE_SECONDS = 60;

  /** The audits of Hive repeat after this time, so it scales to an hour exactly. */
  private static final int IDLE_SECONDS = 360;

  private static final long POLL_MILLIS = 50;
  private static final Pattern STATEMENT =
      Pattern.compile("(?m)^.*DEBUG.* (SHOW|SELECT|SET|CREATE|ALTER|DROP|INSERT) ");

  /** What Combline has made so far. */
  private record Footprint(long nanos, long files, long reads, long writes) {}

  static void run(Rig rig, Report report) throws Exception {
    Latency latency = synced(rig, "block: {interval: 1s}");
    latency.follow(report);
    latency.project.delete();
  }

  static void runIdle(Rig rig, Report report) throws Exception {
    Latency latency = synced(rig, "");
    try (Daemon run = latency.project.start("--verbose")) {
      report.fact("An idle hour", latency.idleHour(run));
    }
    latency.project.delete();
  }

  private static Latency synced(Rig rig, String settings) throws Exception {
    Origin origin = rig.origin(SourceKind.MYSQL);
    int tables = (int) rig.effort().scaled(40);
    List<String> schemas = IntStream.range(0, SOURCES).mapToObj(i -> "shop" + i).toList();
    for (String schema : schemas) {
      origin.manyTables(schema, tables, ROWS);
    }
    BenchmarkProject project = new BenchmarkProject(rig, origin, schemas, settings);
    project.run("sync");
    return new Latency(rig, origin, project, schemas, tables);
  }

  private String idleHour(Daemon run) throws IOException, InterruptedException {
    run.watch(SETTLE_SECONDS * 1000L);
    Footprint before = footprint();
    run.watch(IDLE_SECONDS * 1000L);
    return perHour(before, footprint());
  }

  private void follow(Report report) throws Exception {
    try (Daemon run = project.start("--verbose")) {
      load(WARM_UP_SECONDS);
      Footprint before = footprint();
      for (int round = 1; round <= rig.effort().runs(); round++) {
        List<Double> delays = load(LOAD_SECONDS);
        report.fact(
            "Commit to visible, with blocks of at most 1 s, in round " + round,
            "median %.2f s, p99 %.2f s, longest %.2f s"
                .formatted(
                    Race.median(delays),
                    delays.get(delays.size() * 99 / 100),
                    delays.get(delays.size() - 1)));
      }
      report.fact("An hour under load", perHour(before, footprint()));
    }
    report.fact("Heap for them", project.heap() + " MiB");
    report.fact("Partitions", Long.toString(project.partitions()));
    for (int i = 0; i < SOURCES; i++) {
      String table = schemas.get(i) + ".t" + i % tables;
      Fingerprint.of(rig.hive(), project.source(i) + "_" + table)
          .require(Fingerprint.of(origin, table), "Combline");
    }
  }

  /** Gives each transaction's seconds from being sent to being visible, in order of size. */
  private List<Double> load(int seconds) throws Exception {
    int count = seconds * TRANSACTIONS_PER_SECOND;
    List<CompletableFuture<List<Double>>> sources = new ArrayList<>();
    for (int i = 0; i < SOURCES; i++) {
      String source = project.source(i);
      String schema = schemas.get(i);
      long seqno = project.state(i).seqno();
      sources.add(
          Writes.start(
                  origin.sql(), TRANSACTIONS_PER_SECOND, n -> n < count, n -> update(schema, n))
              .thenCombine(
                  Writes.inBackground(() -> watchCut(source, seqno, count)),
                  (sent, seen) -> delays(sent, seen, seconds)));
    }
    return sources.stream().flatMap(source -> source.join().stream()).sorted().toList();
  }

  private static List<Double> delays(List<Long> sent, List<Long> seen, int seconds) {
    Writes.requireOnTime(sent, seconds);
    return IntStream.range(0, sent.size())
        .mapToObj(n -> (seen.get(n) - sent.get(n)) / 1e9)
        .toList();
  }

  private String update(String schema, int number) {
    int first = number / tables * ROWS_PER_TRANSACTION % ROWS;
    return "UPDATE %s.t%d SET k = k + 1 WHERE id BETWEEN %d AND %d"
        .formatted(schema, number % tables, first + 1, first + ROWS_PER_TRANSACTION);
  }

  /**
   * Gives the time at which Hive was seen to show each of the transactions after a seqno. Hive is
   * asked only when the published mark has moved, since polling it would take much of a core.
   */
  private List<Long> watchCut(String source, long seqno, int count) throws Exception {
    List<Long> seen = new ArrayList<>();
    try (Connection hive = rig.hive().connect();
        Storage storage = Storage.open(project.storage())) {
      MarkFiles marks = new MarkFiles(storage.source(source));
      long asked = 0;
      while (seen.size() < count) {
        long published = marks.published().commit();
        if (published <= asked) {
          Thread.sleep(POLL_MILLIS);
          continue;
        }
        asked = published;
        String query =
            "SHOW TBLPROPERTIES "
                + NameRule.internalDatabase(source)
                + ".cut_details('combline.seqno')";
        List<String> property = Sql.query(hive, query).get(0);
        long shown = Long.parseLong(property.get(property.size() - 1)) - seqno;
        seen.addAll(Collections.nCopies((int) (shown - seen.size()), System.nanoTime()));
      }
    }
    return seen;
  }

  private Footprint footprint() throws IOException {
    Map<Boolean, Long> statements =
        STATEMENT
            .matcher(Files.readString(project.log()))
            .results()
            .collect(
                Collectors.partitioningBy(
                    found ->
                        found.group().matches(".*(SHOW|SELECT|SET) .*")
                            && !found.group().contains("CREATE"),
                    Collectors.counting()));
    return new Footprint(
        System.nanoTime(),
        project.usage().getFileCount(),
        statements.getOrDefault(true, 0L),
        statements.getOrDefault(false, 0L));
  }

  private static String perHour(Footprint from, Footprint to) {
    double factor = 3600e9 / (to.nanos() - from.nanos());
    return "%,.0f new files; %,.0f Hive statements that write, and %,.0f that read"
        .formatted(
            Math.max(0, to.files() - from.files()) * factor,
            (to.writes() - from.writes()) * factor,
            (to.reads() - from.reads()) * factor);
  }
}
