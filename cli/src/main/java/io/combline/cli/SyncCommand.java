package io.combline.cli;

import io.combline.core.ComblineException.Fault;
import io.combline.core.Delivery;
import io.combline.core.Table;
import io.combline.hdfs.TargetMark;
import io.combline.workflows.Pipeline;
import io.combline.workflows.Request;
import io.combline.workflows.Status;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "sync",
    header = "Bring every table up to now, then exit.",
    description =
        "Copies the tables that need it, reads the log up to where the source stood at the start,"
            + " publishes, and gives each target a batch. While `run` is up, it has that process do the work."
            + " Exits with 1 if a table is left stale, and with 3 if a target cannot be reached.")
final class SyncCommand extends Subcommand {
  @Mixin ConfigOption config = new ConfigOption();

  @Override
  public Integer call() throws InterruptedException {
    Deployment deployment = config.open(main());
    Prerequisites outcome = Prerequisites.testSwitchedOn(deployment);
    outcome.logWarnings();
    int checked = outcome.reportFailures(console());
    if (outcome.fitSources().isEmpty()) {
      return checked;
    }
    List<Pipeline> pipelines = deployment.pipelines(deployment.sourceNames());
    int synced =
        Parallel.all(
            main(),
            pipelines.stream().filter(one -> outcome.isFit(one.setup().name())).toList(),
            pipeline -> {
              pipeline.perform(Request.of(Request.Kind.SYNC, List.of()));
              return report(pipeline, console());
            });
    List<String> problems = new ShardPublisher().publish(deployment, pipelines);
    problems.forEach(console().err()::println);
    return Math.max(Math.max(checked, synced), problems.isEmpty() ? 0 : Fault.CHECK.exitCode());
  }

  /** Says how the source's tables stand, and gives the exit code. */
  static int report(Pipeline pipeline, Console console) {
    Status status = pipeline.status();
    List<Status.Row> stale = status.tables().stream().filter(Status.Row::stale).toList();
    console.say(
        "%s: %d of %d tables are current, at seqno %d."
            .formatted(
                status.source(),
                status.tables().size() - stale.size(),
                status.tables().size(),
                status.seqno()));
    stale.forEach(
        row -> console.say(status.source() + ": " + row.name() + " is stale: " + row.reason()));
    int exitCode = stale.isEmpty() ? 0 : Fault.CHECK.exitCode();
    for (Map.Entry<String, TargetMark> target : status.targets().entrySet()) {
      exitCode = Math.max(exitCode, report(status, target.getKey(), target.getValue(), console));
    }
    return exitCode;
  }

  private static int report(Status status, String target, TargetMark mark, Console console) {
    if (mark.error() != null) {
      console
          .err()
          .println("%s: %s is behind. %s".formatted(status.source(), target, mark.error()));
      return Fault.OUTSIDE.exitCode();
    }
    Delivery delivery = mark.delivery();
    console.say(
        "%s: %d of %d tables are current in %s, at seqno %d."
            .formatted(
                status.source(),
                delivery.tables().values().stream()
                    .filter(
                        row ->
                            row.state() == Table.State.CURRENT
                                || row.state() == Table.State.SNAPSHOT)
                    .count(),
                delivery.tables().size(),
                target,
                delivery.seqno()));
    List<String> behind = status.behindIn(target, row -> true);
    behind.forEach(console::say);
    return behind.isEmpty() ? 0 : Fault.CHECK.exitCode();
  }
}
