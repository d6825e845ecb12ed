package io.combline.cli.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.Recopies;
import io.combline.engine.status.Status;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Formats what {@code status} says of the tables that were copied again. */
final class RecopyReport {
  private RecopyReport() {}

  static void json(Status.Row row, ObjectNode table) {
    Recopies recopies = row.recopies();
    if (recopies == null) {
      table.put("recopies", 0).putNull("last_recopy");
      return;
    }
    table
        .put("recopies", recopies.count())
        .putObject("last_recopy")
        .put("started_at", Times.instant(recopies.startedMillis()).orElse(null))
        .put("ended_at", Times.instant(recopies.endedMillis()).orElse(null))
        .put("cause", recopies.cause());
  }

  static void print(List<Status> statuses, PrintWriter out) {
    List<List<String>> lines = new ArrayList<>();
    for (Status status : statuses) {
      for (Status.Row row : status.tables()) {
        Recopies recopies = row.recopies();
        if (recopies != null) {
          lines.add(
              List.of(
                  status.source(),
                  row.name().toString(),
                  Long.toString(recopies.count()),
                  Times.toTheSecond(recopies.startedMillis()),
                  took(recopies),
                  recopies.cause()));
        }
      }
    }
    if (lines.isEmpty()) {
      return;
    }
    out.println();
    TextTable table =
        new TextTable(
            out,
            List.of("SOURCE", "COPIED AGAIN", "TIMES", "LAST AT", "TOOK", "CAUSE"),
            i -> i == 2 || i == 4);
    lines.forEach(table::add);
    table.finish();
  }

  private static String took(Recopies recopies) {
    long millis = Math.max(0, recopies.endedMillis() - recopies.startedMillis());
    return recopies.endedMillis() == 0 ? "-" : Times.brief(Duration.ofMillis(millis));
  }
}
