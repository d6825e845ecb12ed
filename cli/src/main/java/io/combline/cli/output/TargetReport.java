package io.combline.cli.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.engine.status.Status;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Formats the part of {@code status} that is about the targets. */
final class TargetReport {
  private TargetReport() {}

  static void json(Status status, ArrayNode targets) {
    status
        .targets()
        .forEach(
            (name, mark) -> {
              ObjectNode target =
                  targets
                      .addObject()
                      .put("source", status.source())
                      .put("target", name)
                      .put("seqno", mark.progress().seqno())
                      .put("lag", Times.seconds(Times.age(mark.completeThroughMillis())))
                      .put("conflicts", mark.progress().conflicts())
                      .put("error", mark.error());
              ArrayNode leftovers = target.putArray("leftovers");
              for (TargetProgress.Leftover one : mark.progress().leftovers()) {
                leftovers.addObject().put("target_table", one.name()).put("reason", one.reason());
              }
              ArrayNode tables = target.putArray("tables");
              for (Status.Row table : status.tablesOf(name)) {
                Optional<TargetProgress.TableProgress> row = mark.progress().table(table.id());
                tables
                    .addObject()
                    .put("schema", table.name().schema())
                    .put("table", table.name().table())
                    .put("target_table", row.map(TargetProgress.TableProgress::name).orElse(null))
                    .put(
                        "state",
                        row.map(TargetProgress.TableProgress::state)
                            .orElse(Table.State.COPYING)
                            .toString())
                    .put("reason", row.map(TargetProgress.TableProgress::reason).orElse(null));
              }
            });
  }

  static void print(List<Status> statuses, PrintWriter out) {
    if (statuses.stream().allMatch(status -> status.targets().isEmpty())) {
      return;
    }
    out.println();
    TextTable targets =
        new TextTable(out, List.of("SOURCE", "TARGET", "SEQNO", "LAG", "CONFLICTS"), i -> i >= 2);
    List<String> problems = new ArrayList<>();
    for (Status status : statuses) {
      status
          .targets()
          .forEach(
              (name, mark) -> {
                targets.add(
                    List.of(
                        status.source(),
                        name,
                        Long.toString(mark.progress().seqno()),
                        Times.age(mark.completeThroughMillis()).map(Times::brief).orElse("-"),
                        Long.toString(mark.progress().conflicts())));
                if (mark.error() != null) {
                  problems.add(
                      "%s: the last batch for %s failed. %s"
                          .formatted(status.source(), name, mark.error()));
                }
                status.behindIn(name, row -> true).stream()
                    .map(TextTable::escapeControls)
                    .forEach(problems::add);
              });
    }
    targets.finish();
    problems.forEach(out::println);
  }
}
