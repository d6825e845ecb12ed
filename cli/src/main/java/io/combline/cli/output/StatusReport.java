package io.combline.cli.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.SourceState;
import io.combline.engine.status.Status;
import io.combline.hive.sql.HiveQl;
import java.io.PrintWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Formats what {@code status} prints, as text or as JSON. */
public final class StatusReport {
  private StatusReport() {}

  /**
   * Returns the report as JSON.
   *
   * @param heldLogBytes how much log each source keeps for Combline, where that is known
   */
  public static ObjectNode json(List<Status> statuses, Map<String, Long> heldLogBytes) {
    ObjectNode report = JsonNodeFactory.instance.objectNode();
    ArrayNode sources = report.putArray("sources");
    ArrayNode tables = report.putArray("tables");
    ArrayNode dropped = report.putArray("dropped");
    ArrayNode targets = report.putArray("targets");
    statuses.forEach(status -> TargetReport.json(status, targets));
    for (Status status : statuses) {
      sources
          .addObject()
          .put("source", status.source())
          .put("state", state(status))
          .put("position", status.position())
          .put("seqno", status.seqno())
          .put("log_held_bytes", heldLogBytes.get(status.source()))
          .put("lag", Times.lag(status).map(lag -> lag.toMillis() / 1000.0).orElse(null));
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
            .put("merge_error", status.mergeErrors().get(row.id()))
            .put("complete_through", Times.instant(row.completeThroughMillis()).orElse(null));
        RecopyReport.json(row, table);
      }
    }
    return report;
  }

  public static void print(List<Status> statuses, Map<String, Long> heldLogBytes, PrintWriter out) {
    TextTable sources =
        new TextTable(
            out, List.of("SOURCE", "STATE", "SEQNO", "LAG", "POSITION"), i -> i == 2 || i == 3);
    for (Status status : statuses) {
      sources.add(
          List.of(
              status.source(),
              state(status),
              Long.toString(status.seqno()),
              Times.lag(status).map(Times::brief).orElse("-"),
              Objects.requireNonNullElse(status.position(), "none yet; run `combline sync`")));
    }
    sources.finish();
    new TreeMap<>(heldLogBytes)
        .forEach(
            (source, bytes) ->
                out.printf(
                    "%s holds back %,.1f MiB of its log for Combline.%n",
                    source, bytes / (double) (1 << 20)));
    if (statuses.stream()
        .allMatch(status -> status.tables().isEmpty() && status.dropped().isEmpty())) {
      return;
    }
    out.println();
    TextTable tables =
        new TextTable(
            out,
            List.of("SOURCE", "TABLE", "HIVE TABLE", "STATE", "UNMERGED", "REASON"),
            i -> i == 4);
    for (Status status : statuses) {
      for (Status.Row row : status.tables()) {
        tables.add(
            List.of(
                status.source(),
                row.name().toString(),
                viewOf(row).orElse("-"),
                row.state().toString(),
                Long.toString(row.unmerged()),
                Objects.requireNonNullElse(row.reason(), "")));
      }
    }
    tables.finish();
    RecopyReport.print(statuses, out);
    printDropped(statuses, out);
    statuses.forEach(status -> printMergeErrors(status, out));
    TargetReport.print(statuses, out);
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

  private static void printMergeErrors(Status status, PrintWriter out) {
    Map<Long, String> names = new LinkedHashMap<>();
    status.tables().forEach(row -> names.put(row.id(), row.name().toString()));
    names.put(SourceState.TRANSACTIONS, "the transactions");
    names.forEach(
        (id, name) -> {
          String error = status.mergeErrors().get(id);
          if (error != null) {
            out.printf(
                "%n%s: the last merge of %s failed.%n%s", status.source(), name, error.indent(2));
          }
        });
  }

  private static String state(Status status) {
    return status.pause().map(Object::toString).orElse("active");
  }

  /** Returns the name of a table's live view as a query would write it, or nothing without Hive. */
  public static Optional<String> viewOf(Status.Row row) {
    return Optional.ofNullable(row.view()).map(HiveQl::qualified);
  }
}
