package io.combline.cli.commands;

import io.combline.cli.check.FailedChecks;
import io.combline.cli.check.Prerequisites;
import io.combline.cli.daemon.ShardPublisher;
import io.combline.cli.output.SyncReport;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Request;
import io.combline.engine.Pipeline;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "sync",
    header = "Bring every table up to now, then exit.",
    description =
        "Copies the tables that need it, reads the log up to where the source was at the start,"
            + " publishes, and gives each target a batch. While `run` is up, it has that process do the work."
            + " Exits with 1 if a table is left stale, and with 3 if a target cannot be reached.")
public final class SyncCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Override
  public Integer call() throws InterruptedException {
    Services services = config.open(invocation());
    Prerequisites outcome = Prerequisites.testUnpaused(services);
    outcome.logWarnings();
    int checkExitCode = outcome.reportFailures(console());
    FailedChecks.record(services, outcome);
    // The tables of a source with an incomplete log are stale, and Hive and the targets must be
    // told so.
    EachSource.all(
        invocation(),
        services.pipelines(outcome.sourcesWithIncompleteLog()),
        pipeline -> {
          pipeline.perform(Request.of(Request.Kind.AUDIT, List.of()));
          return 0;
        });
    if (outcome.usableSources().isEmpty()) {
      return checkExitCode;
    }
    List<Pipeline> pipelines = services.pipelines(services.sourceNames());
    int syncExitCode =
        EachSource.all(
            invocation(),
            pipelines.stream().filter(one -> outcome.hasPassed(one.context().name())).toList(),
            pipeline -> {
              pipeline.perform(Request.of(Request.Kind.SYNC, List.of()));
              return SyncReport.print(pipeline, console());
            });
    List<String> problems = new ShardPublisher().publish(services, pipelines);
    problems.forEach(console().err()::println);
    return Math.max(
        Math.max(checkExitCode, syncExitCode), problems.isEmpty() ? 0 : Fault.CHECK.exitCode());
  }
}
