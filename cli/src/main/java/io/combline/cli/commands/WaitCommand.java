package io.combline.cli.commands;

import io.combline.cli.config.Config;
import io.combline.cli.config.ConfigValues;
import io.combline.cli.config.StorageConfig;
import io.combline.cli.wiring.ClusterAccess;
import io.combline.core.ComblineException;
import io.combline.engine.status.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "wait",
    header = "Return when the views and targets have every transaction committed before a time.",
    description =
        "It needs only the storage: `run` or `sync` does the work. Exits with 1 at the timeout.",
    footer = "%nExample:%n  combline wait --until 2026-03-01T00:00:00Z --timeout 1h && report.sh")
public final class WaitCommand extends Subcommand {
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration BETWEEN_REPORTS = Duration.ofSeconds(10);
  private static final int MOST_LINES = 10;

  @Mixin ConfigOption config = new ConfigOption();

  @Option(
      names = "--until",
      required = true,
      paramLabel = "TIME",
      description = "ISO 8601, in UTC unless it has an offset; or `now`.")
  String until = "";

  @Option(names = "--timeout", paramLabel = "DURATION", description = "Such as 30m. Default: none.")
  Optional<String> timeout = Optional.empty();

  @Parameters(paramLabel = "TABLE", description = TableArguments.HELP + " Default: all.")
  List<String> tables = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    Instant goal = ConfigValues.instant(until);
    Optional<Instant> deadline = timeout.map(ConfigValues::duration).map(Instant.now()::plus);
    List<SourceWatch> watches = watches(goal);
    List<String> told = List.of();
    Instant quietUntil = Instant.MIN;
    while (true) {
      List<SourceWatch.Obstacle> obstacles =
          watches.stream().flatMap(watch -> watch.poll().stream()).toList();
      if (obstacles.isEmpty()) {
        console().say("The copies are complete through " + goal + ".");
        return 0;
      }
      if (deadline.filter(Instant.now()::isAfter).isPresent()) {
        throw ComblineException.check(
            "The copies have not reached %s:\n%s\nSee `combline status`, and whether `run` is up."
                .formatted(goal, describe(obstacles)));
      }
      // The times move at every poll, and are no news.
      List<String> awaited = obstacles.stream().map(SourceWatch.Obstacle::what).toList();
      if (!awaited.equals(told) && !Instant.now().isBefore(quietUntil)) {
        console().err().println("Waiting for " + goal + ":\n" + describe(obstacles));
        console().err().flush();
        told = awaited;
        quietUntil = Instant.now().plus(BETWEEN_REPORTS);
      }
      Thread.sleep(POLL.toMillis());
    }
  }

  private List<SourceWatch> watches(Instant goal) {
    StorageConfig settings = StorageConfig.load(config.file, console().environment());
    ClusterAccess cluster =
        new ClusterAccess(settings.cluster(), Config.sandboxFolder(config.file), resources());
    List<SourceWatch> watches = new ArrayList<>();
    TableArguments.resolveByName(
            settings.sourceNames(),
            tables,
            source -> Status.read(source, cluster.storageOf(source), Map.of()).tables())
        .forEach(
            (source, rows) ->
                watches.add(
                    resources()
                        .add(
                            new SourceWatch(
                                () ->
                                    Status.read(
                                        source, cluster.storageOf(source), settings.targets()),
                                TableArguments.names(rows),
                                goal,
                                new SnapshotRequests(
                                    cluster.storageOf(source).mailbox(), console())))));
    return watches;
  }

  private static String describe(List<SourceWatch.Obstacle> obstacles) {
    String first =
        obstacles.stream()
            .limit(MOST_LINES)
            .map(obstacle -> "  " + obstacle.what() + obstacle.detail())
            .collect(Collectors.joining("\n"));
    int more = obstacles.size() - MOST_LINES;
    return more > 0 ? first + "\n  and " + more + " more" : first;
  }
}
