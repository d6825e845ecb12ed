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
    name = "recopy",
    header = "Copy tables again, whatever their size.",
    description = "Readers get the old copy until the new one is done, and then the new one.")
public final class RecopyCommand extends TablesCommand {

  @Parameters(paramLabel = "TABLE", arity = "1..*", description = TableArguments.HELP)
  List<String> tables = new ArrayList<>();

  @Override
  List<String> tables() {
    return tables;
  }

  @Override
  int act(Pipeline pipeline, List<Status.Row> chosen) throws InterruptedException {
    pipeline.perform(Request.of(Request.Kind.RECOPY, TableArguments.ids(chosen)));
    return SyncReport.print(pipeline, console());
  }
}
