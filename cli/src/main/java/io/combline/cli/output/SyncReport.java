package io.combline.cli.output;

import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Table;
import io.combline.core.model.TargetMark;
import io.combline.core.model.TargetProgress;
import io.combline.engine.Pipeline;
import io.combline.engine.status.Status;
import java.util.List;
import java.util.Map;

/** Prints the state of a source's tables after a sync, in Hive and in the targets. */
public final class SyncReport {
  private SyncReport() {}

  /** Prints the report, and returns the exit code. */
  public static int print(Pipeline pipeline, Console console) {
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
        row ->
            console.say(
                status.source()
                    + ": "
                    + TextTable.escapeControls(row.name().toString())
                    + " is stale: "
                    + row.reason()));
    int exitCode = stale.isEmpty() ? 0 : Fault.CHECK.exitCode();
    for (Map.Entry<String, TargetMark> target : status.targets().entrySet()) {
      exitCode = Math.max(exitCode, print(status, target.getKey(), target.getValue(), console));
    }
    return exitCode;
  }

  private static int print(Status status, String target, TargetMark mark, Console console) {
    if (mark.error() != null) {
      console
          .err()
          .println("%s: %s is behind. %s".formatted(status.source(), target, mark.error()));
      return (mark.ownFault() ? Fault.INTERNAL : Fault.OUTSIDE).exitCode();
    }
    TargetProgress progress = mark.progress();
    console.say(
        "%s: %d of %d tables are current in %s, at seqno %d."
            .formatted(
                status.source(),
                progress.tables().values().stream()
                    .filter(
                        row ->
                            row.state() == Table.State.CURRENT
                                || row.state() == Table.State.SNAPSHOT)
                    .count(),
                progress.tables().size(),
                target,
                progress.seqno()));
    List<String> behind = status.behindIn(target, row -> true);
    behind.forEach(console::say);
    return behind.isEmpty() ? 0 : Fault.CHECK.exitCode();
  }
}
