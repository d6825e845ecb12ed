package io.combline.cli;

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
    Deployment deployment = config.open(main());
    Prerequisites outcome = Prerequisites.testSwitchedOn(deployment);
    int exitCode = outcome.reportFailures(console());
    if (outcome.fitSources().isEmpty()) {
      return exitCode;
    }
    Map<Pipeline, List<Status.Row>> chosen =
        TableArguments.resolve(
            deployment.pipelines(outcome.fitSources()), tables(), this::candidates);
    return Math.max(
        exitCode,
        EachSource.all(
            main(), List.copyOf(chosen.entrySet()), one -> act(one.getKey(), one.getValue())));
  }
}
