package io.combline.benchmarks;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.Callable;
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

  private static final Map<String, Benchmark> ALL = new LinkedHashMap<>();

  static {
    for (Dialect dialect : Dialect.values()) {
      for (Shape shape : List.of(Shape.SYSBENCH, Shape.MIXED)) {
        ALL.put(
            "drain-" + dialect.key() + "-" + shape.key(),
            (rig, report) -> new Drain(rig, dialect, shape).run(report));
      }
      ALL.put("copy-" + dialect.key(), (rig, report) -> Copy.run(rig, dialect, report));
    }
    ALL.put("merge", Merge::run);
    for (Dialect target : Dialect.values()) {
      String name = "apply-" + target.either("mariadb", "postgres");
      ALL.put(name + "-mix", (rig, report) -> new Apply(rig, target, false).run(report));
      ALL.put(name + "-spread", (rig, report) -> new Apply(rig, target, true).run(report));
    }
    ALL.put("keys", Keys::run);
    ALL.put("latency", Latency::run);
    ALL.put("growth", Growth::run);
    ALL.put("week", Week::run);
  }

  @Parameters(
      paramLabel = "NAME",
      description =
          "drain, copy, merge, apply, keys, latency, growth or week, or the start of a finer name, such as drain-mysql-mixed. Default: all.")
  List<String> names = new ArrayList<>();

  @Option(
      names = "--dir",
      description = "For the servers' data, the logs and the results. It needs 40 GB.")
  Path dir = Rig.ROOT.resolve("benchmarks/target/work");

  @Option(
      names = "--servers",
      description = "Has mysql-8.4/ and postgresql-18/, as .ci/run installs them.")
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
      description = "Leaves out Debezium, the classic merge and the row applier, for profiling.")
  boolean withoutPeers;

  public static void main(String[] args) {
    Locale.setDefault(Locale.ROOT);
    System.exit(new CommandLine(new Benchmarks()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    for (String name : names) {
      if (ALL.keySet().stream().noneMatch(known -> known.startsWith(name))) {
        System.err.println("There is no benchmark " + name + ". Choose from " + ALL.keySet());
        return 2;
      }
    }
    Path results = Files.createDirectories(dir.resolve("results"));
    try (Rig rig =
        new Rig(dir.toAbsolutePath(), servers, new Rig.Effort(runs, scale, !withoutPeers))) {
      for (Map.Entry<String, Benchmark> benchmark : ALL.entrySet()) {
        if (names.isEmpty() || names.stream().anyMatch(benchmark.getKey()::startsWith)) {
          Report report = new Report();
          benchmark.getValue().run(rig, report);
          report.save(results.resolve(benchmark.getKey() + ".json"));
        }
      }
    }
    Report all =
        Report.load(
            ALL.keySet().stream()
                .map(name -> results.resolve(name + ".json"))
                .filter(Files::exists)
                .toList());
    System.out.println(all.markdown());
    Files.writeString(results.resolve("performance.svg"), Chart.svg(all.races()));
    return 0;
  }
}
