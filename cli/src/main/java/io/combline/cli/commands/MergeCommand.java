package io.combline.cli.commands;

import io.combline.core.model.Request;
import io.combline.engine.Pipeline;
import io.combline.engine.status.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "merge",
    header = "Fold published changes into the Parquet base.",
    description =
        "The views give the same rows before and after, and are faster after."
            + " It does not read the source. Without Hive, Combline writes the new files itself.")
public final class MergeCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Option(
      names = "--due",
      description =
          "Only the tables that are due, by the age or the amount of their staged lines. For cron or Airflow.")
  boolean due;

  @Parameters(paramLabel = "TABLE", description = TableArguments.HELP + " Default: all.")
  List<String> tables = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    Map<Pipeline, List<Status.Row>> chosen =
        TableArguments.resolve(config.open(invocation()).startedPipelines(), tables);
    if (chosen.isEmpty()) {
      console().say("Nothing to merge: nothing is copied yet. Start with `combline sync`.");
    }
    Request.Kind kind = due ? Request.Kind.MERGE_DUE : Request.Kind.MERGE;
    return EachSource.all(
        invocation(),
        List.copyOf(chosen.keySet()),
        pipeline -> {
          List<String> lines =
              pipeline.perform(
                  Request.of(
                      kind, TableArguments.ids(Objects.requireNonNull(chosen.get(pipeline)))));
          for (String line : lines.isEmpty() ? List.of("Nothing to merge.") : lines) {
            console().say(pipeline.context().name() + ": " + line);
          }
          return 0;
        });
  }
}
