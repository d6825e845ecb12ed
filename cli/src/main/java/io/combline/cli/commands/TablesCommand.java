package io.combline.cli.commands;

import io.combline.cli.check.Prerequisites;
import io.combline.cli.wiring.Services;
import io.combline.engine.Pipeline;
import io.combline.engine.status.Status;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;

/** A command that checks the prerequisites, and then works on some tables of each fit source. */
abstract class TablesCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  /** As they were typed; none for all. */
  abstract List<String> tables();

  /** The tables of a source that may be named. */
  List<Status.Row> candidates(Status status) {
    return status.tables();
  }

  /** Gives the exit code. */
  abstract int act(Pipeline pipeline, List<Status.Row> chosen) throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    Services services = config.open(invocation());
    Prerequisites outcome = Prerequisites.testSwitchedOn(services);
    int exitCode = outcome.reportFailures(console());
    if (outcome.fitSources().isEmpty()) {
      return exitCode;
    }
    Map<Pipeline, List<Status.Row>> chosen =
        TableArguments.resolve(
            services.pipelines(outcome.fitSources()), tables(), this::candidates);
    return Math.max(
        exitCode,
        EachSource.all(
            invocation(),
            List.copyOf(chosen.entrySet()),
            one -> act(one.getKey(), one.getValue())));
  }
}
