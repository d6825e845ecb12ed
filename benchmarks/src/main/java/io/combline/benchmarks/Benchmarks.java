package io.combline.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs the chosen benchmarks, and prints their figures. */
@Command(
    name = "benchmarks/run",
    mixinStandardHelpOptions = true,
    showDefaultValues = true,
    description =
        "Runs Combline and its peers side by side on the same data, checks each result, and prints the ratios.")
public final class Benchmarks implements Callable<Integer> {
  private interface Benchmark {
    void run(Rig rig, Report report) throws Exception;
  }

  /** The one benchmark that needs no server. */
  private static final String PARQUET = "parquet";

  private static final Map<String, Benchmark> WITH_SERVERS = new LinkedHashMap<>();

  static {
    for (SourceKind kind : SourceKind.values()) {
      for (TableShape shape : List.of(TableShape.SYSBENCH, TableShape.MIXED)) {
        WITH_SERVERS.put(
            "drain-" + kind.key() + "-" + shape.key(),
            (rig, report) -> new Drain(rig, rig.origin(kind), shape).run(report));
        WITH_SERVERS.put(
            "copy-" + kind.key() + "-" + shape.key(),
            (rig, report) -> FirstCopy.run(rig, kind, shape, report));
      }
    }
    WITH_SERVERS.put(
        "bridge",
        (rig, report) ->
            new Drain(rig, rig.origin(SourceKind.MYSQL), TableShape.SYSBENCH)
                .throughBridge(report));
    WITH_SERVERS.put("merge-classic", Merge::run);
    WITH_SERVERS.put("merge-cycle", MergeCycle::run);
    WITH_SERVERS.put("queries", Queries::run);
    for (SourceKind target : SourceKind.values()) {
      String name = "apply-" + target.either("mariadb", "postgres");
      WITH_SERVERS.put(name + "-mix", (rig, report) -> new Apply(rig, target, false).run(report));
      WITH_SERVERS.put(name + "-spread", (rig, report) -> new Apply(rig, target, true).run(report));
    }
    WITH_SERVERS.put("apply-kudu", ApplyToKudu::run);
    WITH_SERVERS.put("apply-script", ApplyToScript::run);
    WITH_SERVERS.put("iceberg-copy", IcebergRace::copy);
    WITH_SERVERS.put("iceberg-drain", IcebergRace::drain);
    WITH_SERVERS.put("iceberg-batches", IcebergBatches::run);
    WITH_SERVERS.put("cascades-shop", Shop::run);
    WITH_SERVERS.put("cascades-drain", CascadeDrain::run);
    WITH_SERVERS.put("cascades-size", CascadeSize::run);
    WITH_SERVERS.put("verify", Verify::run);
    WITH_SERVERS.put("many-tables", ManyTables::run);
    WITH_SERVERS.put("keys", Keys::run);
    WITH_SERVERS.put("latency", Latency::run);
    WITH_SERVERS.put("idle", Latency::runIdle);
    WITH_SERVERS.put("growth-sync", Growth::run);
    WITH_SERVERS.put("growth-history", HistoryGrowth::run);
    WITH_SERVERS.put("growth-copies", CopyGrowth::run);
    WITH_SERVERS.put("growth-catalog", CatalogGrowth::run);
    WITH_SERVERS.put("week", Week::run);
  }

  @Parameters(
      paramLabel = "NAME",
      description =
          "drain, copy, bridge, merge, queries, apply, iceberg, cascades, verify, many-tables, keys, latency, idle, growth, week or parquet, or the start of a finer name, such as drain-mysql-mixed. Default: all.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--dir",
      description = "For the servers' data, the logs and the results. It needs 40 GB.")
  Path dir = Rig.ROOT.resolve("benchmarks/target/work");

  @Option(
      names = "--servers",
      description = "Has mysql-8.4/, postgresql-18/ and trino/, as .ci/run -Plong installs them.")
  Path servers =
      Path.of(
          System.getenv()
              .getOrDefault("XDG_CACHE_HOME", System.getProperty("user.home") + "/.cache"),
          "combline");

  @Option(names = "--runs", description = "How often each side runs.")
  int runs = 3;

  @Option(names = "--scale", description = "Multiplies the sizes, for a quick look.")
  double scale = 1;

  @Option(
      names = "--no-peers",
      description =
          "Leaves out Debezium, Flink CDC, the classic merge and the row applier, for profiling.")
  boolean withoutPeers;

  public static void main(String[] args) {
    Locale.setDefault(Locale.ROOT);
    System.exit(new CommandLine(new Benchmarks()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    List<String> known = Stream.concat(WITH_SERVERS.keySet().stream(), Stream.of(PARQUET)).toList();
    for (String name : names) {
      if (known.stream().noneMatch(one -> one.startsWith(name))) {
        System.err.println("There is no benchmark " + name + ". Choose from " + known);
        return 2;
      }
    }
    Path results = Files.createDirectories(dir.resolve("results"));
    Rig.Effort effort = new Rig.Effort(runs, scale, !withoutPeers);
    if (isChosen(PARQUET)) {
      Report report = new Report();
      ParquetWriters.run(dir.toAbsolutePath(), effort, report);
      report.save(results.resolve(PARQUET + ".json"));
    }
    if (WITH_SERVERS.keySet().stream().anyMatch(this::isChosen)) {
      runWithServers(effort, results);
    }
    Report all =
        Report.load(
            known.stream()
                .map(name -> results.resolve(name + ".json"))
                .filter(Files::exists)
                .toList());
    System.out.println(all.markdown());
    return 0;
  }

  private boolean isChosen(String benchmark) {
    return names.isEmpty() || names.stream().anyMatch(benchmark::startsWith);
  }

  private void runWithServers(Rig.Effort effort, Path results) throws Exception {
    try (Rig rig = new Rig(dir.toAbsolutePath(), servers, effort)) {
      for (Map.Entry<String, Benchmark> benchmark : WITH_SERVERS.entrySet()) {
        if (isChosen(benchmark.getKey())) {
          Report report = new Report();
          benchmark.getValue().run(rig, report);
          report.save(results.resolve(benchmark.getKey() + ".json"));
        }
      }
    }
  }
}
