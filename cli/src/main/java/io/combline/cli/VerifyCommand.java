package io.combline.cli;

import io.combline.cli.output.VerdictReport;
import io.combline.core.ComblineException.Fault;
import io.combline.workflows.Pipeline;
import io.combline.workflows.Status;
import io.combline.workflows.verify.Verdict;
import io.combline.workflows.verify.Verifier;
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
final class VerifyCommand extends TablesCommand {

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
    String source = pipeline.setup().name();
    Verifier verifier = new Verifier(pipeline);
    List<Verdict> unequal = new ArrayList<>();
    Consumer<Verdict> report =
        verdict -> {
          console().say(String.join("\n", VerdictReport.lines(source, verdict)));
          if (!verdict.equal()) {
            unequal.add(verdict);
          }
        };
    verifier.verify(TableArguments.names(chosen), report);
    List<Verdict> differing = unequal.stream().filter(one -> one.obstacle() == null).toList();
    if (repair && !differing.isEmpty()) {
      for (Verdict verdict : differing) {
        console()
            .say(
                source
                    + ": repairing "
                    + verdict.name()
                    + verdict.target().map(name -> " in " + name).orElse(""));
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
