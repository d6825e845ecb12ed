package io.combline.cli.commands;

import io.combline.cli.config.ConfigValues;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.model.TableName;
import io.combline.core.model.TargetMark;
import io.combline.engine.Pipeline;
import io.combline.engine.status.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "wait",
    header = "Return when the views and targets have every transaction committed before a time.",
    description = "It only watches: `run` or `sync` does the work. Exits with 1 at the timeout.",
    footer = "%nExample:%n  combline wait --until 2026-03-01T00:00:00Z --timeout 1h && report.sh")
public final class WaitCommand extends Subcommand {
  private static final Duration POLL = Duration.ofSeconds(1);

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
    Services services = config.open(invocation());
    Map<Pipeline, List<Status.Row>> chosen =
        TableArguments.resolve(services.pipelines(services.sourceNames()), tables);
    while (true) {
      List<String> behind = new ArrayList<>();
      chosen.forEach(
          (pipeline, rows) ->
              behind.addAll(behind(pipeline.status(), TableArguments.names(rows), goal)));
      if (behind.isEmpty()) {
        console().say("The copies are complete through " + goal + ".");
        return 0;
      }
      if (deadline.filter(Instant.now()::isAfter).isPresent()) {
        throw ComblineException.check(
            "The copies have not reached %s: %s%s.\nSee `combline status`, and whether `run` is up."
                .formatted(
                    goal,
                    behind.get(0),
                    behind.size() == 1 ? "" : ", and " + (behind.size() - 1) + " more are behind"));
      }
      Thread.sleep(POLL.toMillis());
    }
  }

  private static List<String> behind(Status status, List<TableName> names, Instant goal) {
    List<Status.Row> rows =
        status.tables().stream()
            .filter(row -> names.isEmpty() || names.contains(row.name()))
            .toList();
    if (rows.size() < Math.max(1, names.size())) {
      return List.of(status.source() + " has a table that is not copied yet");
    }
    for (Map.Entry<String, TargetMark> target : status.targets().entrySet()) {
      if (rows.stream()
          .filter(row -> target.getValue().filter().selects(row.name()))
          .anyMatch(
              row -> target.getValue().completeThroughMillis(row.id()) < goal.toEpochMilli())) {
        return List.of(status.source() + " is behind in " + target.getKey());
      }
    }
    return rows.stream()
        .filter(row -> Instant.ofEpochMilli(row.completeThroughMillis()).isBefore(goal))
        .map(
            row ->
                "%s.%s is %s".formatted(status.source(), row.name(), row.state())
                    + (row.completeThroughMillis() == 0
                        ? ""
                        : " through " + Instant.ofEpochMilli(row.completeThroughMillis())))
        .toList();
  }
}
