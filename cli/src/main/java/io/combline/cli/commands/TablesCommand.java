package io.combline.cli.commands;

import io.combline.cli.check.Prerequisites;
import io.combline.cli.wiring.Services;
import io.combline.engine.Pipeline;
import io.combline.engine.status.Status;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;

/**
 * The base class of commands that check the prerequisites, and then work on some tables of each
 * source that passed.
 */
abstract class TablesCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  /** Returns the table arguments as they were typed. An empty list stands for all tables. */
  abstract List<String> tables();

  /** Returns the tables of a source that the arguments may name. */
  List<Status.Row> candidates(Status status) {
    return status.tables();
  }

  /** Works on the tables of one source, and returns the exit code. */
  abstract int act(Pipeline pipeline, List<Status.Row> chosen) throws InterruptedException;

  @Override
  public final Integer call() throws InterruptedException {
    Services services = config.open(invocation());
    Prerequisites outcome = Prerequisites.testUnpaused(services);
    int exitCode = outcome.reportFailures(console());
    if (outcome.usableSources().isEmpty()) {
      return exitCode;
    }
    Map<Pipeline, List<Status.Row>> chosen =
        TableArguments.resolve(
            services.pipelines(outcome.usableSources()), tables(), this::candidates);
    return Math.max(
        exitCode,
        EachSource.all(
            invocation(),
            List.copyOf(chosen.entrySet()),
            one -> act(one.getKey(), one.getValue())));
  }
}
