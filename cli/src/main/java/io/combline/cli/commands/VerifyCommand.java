package io.combline.cli.commands;

import io.combline.cli.output.ComparisonReport;
import io.combline.core.ComblineException.Fault;
import io.combline.engine.Pipeline;
import io.combline.engine.status.Status;
import io.combline.engine.verify.ComparisonResult;
import io.combline.engine.verify.Verifier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "verify",
    header = "Compare each view, and each target's table, with its source, row for row.",
    description =
        "Syncs first, then reads every side in full. The source may take writes meanwhile."
            + " Prints the keys and columns that differ, and then exits with 1.")
public final class VerifyCommand extends TablesCommand {

  @Option(
      names = "--repair",
      description = "Copy the differing rows again, and exit with 0 if the tables are then equal.")
  boolean repair;

  @Parameters(paramLabel = "TABLE", description = TableArguments.HELP + " Default: all.")
  List<String> tables = new ArrayList<>();

  @Override
  List<String> tables() {
    return tables;
  }

  @Override
  int act(Pipeline pipeline, List<Status.Row> chosen) throws InterruptedException {
    String source = pipeline.context().name();
    Verifier verifier = new Verifier(pipeline);
    List<ComparisonResult> unequal = new ArrayList<>();
    Consumer<ComparisonResult> report =
        result -> {
          console().say(String.join("\n", ComparisonReport.lines(source, result)));
          if (!result.equal()) {
            unequal.add(result);
          }
        };
    verifier.verify(TableArguments.names(chosen), report);
    List<ComparisonResult> differing =
        unequal.stream().filter(one -> one.obstacle() == null).toList();
    if (repair && !differing.isEmpty()) {
      for (ComparisonResult result : differing) {
        console()
            .say(
                source
                    + ": repairing "
                    + result.name()
                    + result.target().map(name -> " in " + name).orElse(""));
      }
      verifier.repair(differing);
      unequal.removeAll(differing);
      verifier.verifyRepaired(differing, report);
    } else if (!differing.isEmpty()) {
      console().err().println("`combline verify --repair` copies these rows again.");
    }
    return unequal.isEmpty() ? 0 : Fault.CHECK.exitCode();
  }
}
