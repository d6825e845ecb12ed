package io.combline.cli.commands;

import io.combline.cli.check.Prerequisites;
import io.combline.cli.wiring.Services;
import io.combline.core.model.Finding;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "check",
    header = "Test each prerequisite, and print what fixes it.",
    description =
        "Also prints the least grants needed, how long the source keeps its log, and how much"
            + " would be copied. `sync` and `run` start with the same tests, except those of the targets. On your own cluster it also has Hive merge one row, and deletes it again.")
public final class CheckCommand extends Subcommand {
  private static final int INDENT = 11;

  @Mixin ConfigOption config = new ConfigOption();

  @Override
  public Integer call() {
    Services services = config.open(invocation());
    Prerequisites outcome =
        Prerequisites.test(services, services.sourceNames())
            .withTrialMerge(services)
            .withThoroughTests(services);
    for (Prerequisites.CheckResult result : outcome.all()) {
      console().say(result.name());
      result.findings().forEach(this::print);
    }
    if (services.config().cluster().isEmpty()) {
      console().say("Storage and Hive");
      print(
          Finding.ok(
              "Combline will use a local sandbox in " + services.config().sandboxFolder() + "."));
    }
    int exitCode = outcome.exitCode();
    if (exitCode != 0) {
      console()
          .err()
          .println("Some checks failed. Fix those marked FAILED, then run `combline check` again.");
    }
    return exitCode;
  }

  private void print(Finding finding) {
    String label =
        switch (finding.level()) {
          case OK -> "ok";
          case WARNING -> "warning";
          case FAILED -> "FAILED";
        };
    String lines = (finding.text() + "\n" + finding.fix()).strip().indent(INDENT).strip();
    console().say("  %-8s %s".formatted(label, lines));
  }
}
