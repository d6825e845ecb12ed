package io.combline.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Follows a table through the 168 merges and clean-ups of a week, with a few seconds for an hour.
 */
final class Week {
  private static final int DAYS = 7;
  private static final int ROWS = 1000;
  private static final String SETTINGS =
      """
      block: {interval: 250ms}
      merge: {interval: 3s, grace: 3s, part_size: 1MiB}
      """;

  private Week() {}

  static void run(Rig rig, Report report) throws Exception {
    Origin origin = rig.origin(SourceKind.MYSQL);
    origin.manyTables("week", 1, ROWS);
    BenchmarkProject project = new BenchmarkProject(rig, origin, List.of("week"), SETTINGS);
    project.run("sync");

    AtomicBoolean over = new AtomicBoolean();
    CompletableFuture<List<Long>> writes =
        Writes.start(origin.sql(), 10, n -> !over.get(), Week::change);
    List<Long> files = new ArrayList<>();
    List<Long> partitions = new ArrayList<>();
    try (Daemon run = project.start()) {
      for (int day = 1; day <= DAYS; day++) {
        long most = 0;
        while (merges(project) < day * rig.effort().scaled(24)) {
          most = Math.max(most, project.usage().getFileCount());
          run.watch(1000);
        }
        files.add(most);
        partitions.add(project.partitions());
      }
    } finally {
      over.set(true);
    }
    writes.join();
    project.run("sync");
    project.run("verify");
    report.fact("Most files on each day of a week", files.toString());
    report.fact("Partitions at each day's end", partitions.toString());
    report.fact("The base at its end", Keys.sizes(project.fileSet().parts()));
  }

  /** New rows, and changes to recent ones. */
  private static String change(int number) {
    long highest = ROWS + number / 2 * 10L;
    return number % 2 == 0
        ? TableShape.SYSBENCH.insert(SourceKind.MYSQL, "week.t0", Long.toString(highest), 10)
        : "UPDATE week.t0 SET k = k + 1 WHERE id = " + (highest - number * 7L % ROWS);
  }

  private static long merges(BenchmarkProject project) throws IOException {
    return Files.readAllLines(project.log()).stream()
        .filter(line -> line.endsWith("lines of week.t0"))
        .count();
  }
}
