package io.combline.cli.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.FailureReport;
import io.combline.core.model.JobFailure;
import io.combline.core.model.SourceState;
import io.combline.engine.status.Status;
import io.combline.hive.sql.HiveQl;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;

/** Formats what {@code status} prints, as text or as JSON. */
public final class StatusReport {
  private StatusReport() {}

  public static ObjectNode json(List<SourceReport> reports) {
    ObjectNode report = JsonNodeFactory.instance.objectNode();
    ArrayNode sources = report.putArray("sources");
    ArrayNode tables = report.putArray("tables");
    ArrayNode dropped = report.putArray("dropped");
    ArrayNode targets = report.putArray("targets");
    for (SourceReport source : reports) {
      Status status = source.status();
      TargetReport.json(status, targets);
      json(source, sources.addObject());
      for (DroppedTable kept : status.dropped()) {
        dropped
            .addObject()
            .put("source", status.source())
            .put("schema", kept.table().name().schema())
            .put("table", kept.table().name().table())
            .put("hive_table", status.viewOf(kept).map(HiveQl::qualified).orElse(null))
            .put("reason", kept.reason())
            .put("dropped_at", Times.toTheSecond(kept.droppedAtMillis()));
      }
      for (Status.Row row : status.tables()) {
        ObjectNode table = tables.addObject();
        table
            .put("source", status.source())
            .put("schema", row.name().schema())
            .put("table", row.name().table())
            .put("hive_table", viewOf(row).orElse(null))
            .put("state", row.state().toString())
            .put("reason", row.reason())
            .put("unmerged", row.unmerged())
            .put("merge_error", source.mergeErrors().get(row.id()))
            .put("lag", Times.seconds(Times.age(row.completeThroughMillis())))
            .put("complete_through", Times.instant(row.completeThroughMillis()).orElse(null));
        figures(source, row).json(table);
        RecopyReport.json(row, table);
      }
    }
    return report;
  }

  private static void json(SourceReport report, ObjectNode source) {
    Status status = report.status();
    OptionalLong held = report.heldLogBytes();
    source
        .put("source", status.source())
        .put("state", report.state())
        .put("owner", report.owner().orElse(null))
        .put("position", report.shortPosition())
        .put("full_position", status.position())
        .put("seqno", status.seqno())
        .put("log_held_bytes", held.isPresent() ? held.getAsLong() : null)
        .put("lag", Times.seconds(Times.lag(status)));
    ArrayNode errors = source.putArray("errors");
    boolean ongoing = !report.failures().isEmpty();
    report
        .lastFailures()
        .ifPresent(
            last ->
                last.failures()
                    .forEach(
                        failure ->
                            errors
                                .addObject()
                                .put("job", failure.job())
                                .put("message", failure.message())
                                .put("ongoing", ongoing)
                                .put("since", Times.toTheSecond(last.sinceMillis(failure)))
                                .put("seen_at", Times.toTheSecond(last.seenAtMillis()))));
  }

  private static TableFigures figures(SourceReport report, Status.Row row) {
    return report
        .table(row)
        .map(table -> TableFigures.of(table, report.policy(), System.currentTimeMillis()))
        .orElse(TableFigures.NONE);
  }

  public static void print(List<SourceReport> reports, PrintWriter out) {
    List<Status> statuses = reports.stream().map(SourceReport::status).toList();
    printSources(reports, out);
    if (statuses.stream()
        .allMatch(status -> status.tables().isEmpty() && status.dropped().isEmpty())) {
      return;
    }
    out.println();
    printTables(reports, out);
    RecopyReport.print(statuses, out);
    printDropped(statuses, out);
    reports.forEach(report -> printMergeErrors(report, out));
    TargetReport.print(statuses, out);
  }

  private static void printSources(List<SourceReport> reports, PrintWriter out) {
    TextTable sources =
        new TextTable(
            out,
            List.of("SOURCE", "STATE", "OWNER", "SEQNO", "LAG", "POSITION"),
            i -> i == 3 || i == 4);
    for (SourceReport report : reports) {
      sources.add(
          List.of(
              report.name(),
              report.state(),
              report.owner().orElse("none"),
              Long.toString(report.status().seqno()),
              Times.lag(report.status()).map(Times::brief).orElse("-"),
              Objects.requireNonNullElse(report.shortPosition(), "none yet; run `combline sync`")));
    }
    sources.finish();
    for (SourceReport report : reports) {
      report
          .heldLogBytes()
          .ifPresent(
              bytes ->
                  out.printf(
                      "%s holds back %,.1f MiB of its log for Combline.%n",
                      report.name(), bytes / (double) (1 << 20)));
    }
    reports.forEach(
        report -> report.lastFailures().ifPresent(last -> printFailures(report, last, out)));
  }

  private static void printFailures(SourceReport report, FailureReport last, PrintWriter out) {
    for (JobFailure failure : last.failures()) {
      String when =
          report.failures().isEmpty()
              ? "last failed at " + Times.toTheSecond(last.seenAtMillis())
              : "has been failing since " + Times.toTheSecond(last.sinceMillis(failure));
      out.printf("%n%s: %s %s.%n", report.name(), TextTable.escapeControls(failure.job()), when);
      failure.message().lines().forEach(line -> out.println("  " + TextTable.escapeControls(line)));
    }
  }

  private static void printTables(List<SourceReport> reports, PrintWriter out) {
    TextTable tables =
        new TextTable(
            out,
            List.of(
                "SOURCE",
                "TABLE",
                "HIVE TABLE",
                "STATE",
                "LAG",
                "BASE ROWS",
                "UNMERGED",
                "SIZE",
                "NEXT",
                "REASON"),
            i -> i >= 4 && i <= 7);
    for (SourceReport report : reports) {
      for (Status.Row row : report.status().tables()) {
        TableFigures figures = figures(report, row);
        tables.add(
            List.of(
                report.name(),
                row.name().toString(),
                viewOf(row).orElse("-"),
                row.state().toString(),
                Times.age(row.completeThroughMillis()).map(Times::brief).orElse("-"),
                Long.toString(figures.baseRows()),
                Long.toString(row.unmerged()),
                figures.size(),
                figures.next(),
                Objects.requireNonNullElse(row.reason(), "")));
      }
    }
    tables.finish();
  }

  private static void printDropped(List<Status> statuses, PrintWriter out) {
    if (statuses.stream().allMatch(status -> status.dropped().isEmpty())) {
      return;
    }
    out.println();
    TextTable dropped =
        new TextTable(out, List.of("SOURCE", "DROPPED", "HIVE TABLE", "AT", "REASON"), i -> false);
    for (Status status : statuses) {
      for (DroppedTable kept : status.dropped()) {
        dropped.add(
            List.of(
                status.source(),
                kept.table().name().toString(),
                status.viewOf(kept).map(HiveQl::qualified).orElse("-"),
                Times.toTheSecond(kept.droppedAtMillis()),
                kept.reason()));
      }
    }
    dropped.finish();
  }

  private static void printMergeErrors(SourceReport report, PrintWriter out) {
    Status status = report.status();
    Map<Long, String> names = new LinkedHashMap<>();
    status.tables().forEach(row -> names.put(row.id(), row.name().toString()));
    names.put(SourceState.TRANSACTIONS, "the transactions");
    names.forEach(
        (id, name) -> {
          String error = report.mergeErrors().get(id);
          if (error != null) {
            out.printf(
                "%n%s: the last merge of %s failed.%n%s",
                status.source(),
                TextTable.escapeControls(name),
                TerminalText.escape(error).indent(2));
          }
        });
  }

  /** Returns the name of a table's live view as a query would write it, or nothing without Hive. */
  public static Optional<String> viewOf(Status.Row row) {
    return Optional.ofNullable(row.view()).map(HiveQl::qualified);
  }
}
