package io.combline.cli.commands;

import io.combline.cli.output.SyncReport;
import io.combline.core.model.Request;
import io.combline.engine.Pipeline;
import io.combline.engine.status.Status;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "purge",
    header = "Erase deleted rows, dropped columns and dropped tables from storage, for good.",
    description =
        "Syncs, merges, rewrites the history, and deletes the old files without a grace period, so"
            + " queries that are running may fail. Exits with 1 if a table is stale.")
public final class PurgeCommand extends TablesCommand {
  @Parameters(
      paramLabel = "TABLE",
      description =
          TableArguments.HELP + " Default: all, dropped tables and their histories included.")
  List<String> tables = new ArrayList<>();

  @Override
  List<String> tables() {
    return tables;
  }

  @Override
  List<Status.Row> candidates(Status status) {
    return TableArguments.withDropped(status);
  }

  @Override
  int act(Pipeline pipeline, List<Status.Row> chosen) throws InterruptedException {
    for (String line :
        pipeline.perform(Request.of(Request.Kind.PURGE, TableArguments.ids(chosen)))) {
      console().say(pipeline.context().name() + ": " + line);
    }
    return SyncReport.print(pipeline, console());
  }
}
