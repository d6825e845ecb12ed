package io.combline.cli.commands;

import io.combline.cli.config.ConfigValues;
import io.combline.cli.monitor.Health;
import io.combline.cli.output.SourceReport;
import io.combline.cli.output.StatusReport;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Table;
import io.combline.core.spi.Activity;
import io.combline.engine.status.Status;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "status",
    header = "Show who follows each source, its lag and last error, and each table's state.",
    description =
        "A table is copying, current, snapshot or stale. It needs only the storage, so it also works while"
            + " the source or Hive is down. Exits with 1 if a source is held or has failed, a table is stale or a target fails.")
public final class StatusCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Option(
      names = "--json",
      description = "Print one JSON object, with `sources`, `tables`, `dropped` and `targets`.")
  boolean json;

  @Option(
      names = "--max-lag",
      paramLabel = "DURATION",
      description =
          "For cron: exit with 1 only if a source, or a target beyond its interval, is further behind than this, such as 60s, or a"
              + " table has been stale for longer.")
  Optional<String> maxLag = Optional.empty();

  @Override
  public Integer call() {
    Optional<Duration> allowedLag = maxLag.map(ConfigValues::duration);
    Services services = config.open(invocation());
    List<SourceReport> reports =
        services.sourceNames().stream().map(name -> report(services, name)).toList();
    List<Status> statuses = reports.stream().map(SourceReport::status).toList();
    if (json) {
      console().out().println(StatusReport.json(reports).toPrettyString());
      console().out().flush();
    } else {
      StatusReport.print(reports, console().out());
    }
    if (allowedLag.isPresent()) {
      List<String> problems =
          reports.stream()
              .flatMap(one -> Health.problems(one, allowedLag.get(), row -> 0).stream())
              .toList();
      problems.forEach(console().err()::println);
      return problems.isEmpty() ? 0 : Fault.CHECK.exitCode();
    }
    statuses.forEach(
        one ->
            one.fault().ifPresent(fault -> console().err().println(one.source() + ": " + fault)));
    return reports.stream().anyMatch(StatusCommand::needsAttention) ? Fault.CHECK.exitCode() : 0;
  }

  private static boolean needsAttention(SourceReport report) {
    Status status = report.status();
    return !report.stoppages().isEmpty()
        || status.fault().isPresent()
        || status.tables().stream().anyMatch(row -> row.state() == Table.State.STALE)
        || status.targets().values().stream().anyMatch(mark -> mark.error() != null)
        || status.targets().keySet().stream()
            .anyMatch(target -> !status.behindIn(target, row -> true).isEmpty());
  }

  private SourceReport report(Services services, String name) {
    Status status = services.status(name);
    Optional<Activity> activity =
        services.cluster().exists()
            ? Optional.of(services.storageOf(name).activity())
            : Optional.empty();
    return new SourceReport(
        status,
        services.state(name),
        services.config().policy(),
        activity.flatMap(Activity::owner),
        activity.flatMap(Activity::lastFailures),
        status.mergeErrors(),
        status.position() == null ? OptionalLong.empty() : heldLogBytes(services, name));
  }

  private OptionalLong heldLogBytes(Services services, String source) {
    try {
      return services.source(source).heldLogBytes();
    } catch (ComblineException e) {
      console()
          .err()
          .println(
              source
                  + ": cannot find out how much log the source keeps for Combline. "
                  + e.summary());
      return OptionalLong.empty();
    }
  }
}
