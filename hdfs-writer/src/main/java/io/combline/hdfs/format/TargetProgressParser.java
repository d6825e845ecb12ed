package io.combline.hdfs.format;

import static io.combline.hdfs.format.Document.object;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.Table;
import io.combline.core.model.TargetMark;
import io.combline.core.model.TargetProgress;
import java.util.List;
import java.util.Locale;

/** The stored form of a target's progress. */
public final class TargetProgressParser {
  private TargetProgressParser() {}

  public static ObjectNode write(TargetMark mark) {
    ObjectNode json = object().set("delivery", write(mark.progress()));
    json.put("completeThroughMillis", mark.completeThroughMillis())
        .put("intervalMillis", mark.intervalMillis())
        .put("ownFault", mark.ownFault());
    Document.putIfPresent(json, "error", mark.error());
    return json;
  }

  public static TargetMark mark(Members json) {
    return new TargetMark(
        progress(json.get("delivery")),
        json.number("completeThroughMillis"),
        json.number("intervalMillis"),
        json.textOrNull("error"),
        json.has("ownFault") && json.flag("ownFault"));
  }

  private static ObjectNode write(TargetProgress progress) {
    ObjectNode json =
        object()
            .put("commit", progress.commit())
            .put("seqno", progress.seqno())
            .put("conflicts", progress.conflicts())
            .set("tables", Document.map(progress.tables(), TargetProgressParser::write));
    for (TargetProgress.Leftover one : progress.leftovers()) {
      json.withArrayProperty("leftovers")
          .addObject()
          .put("name", one.name())
          .put("reason", one.reason())
          .put("sinceMillis", one.sinceMillis());
    }
    return json;
  }

  private static ObjectNode write(TargetProgress.TableProgress row) {
    ObjectNode json = object().put("name", row.name()).put("state", row.state().name());
    Document.putIfPresent(json, "reason", row.reason());
    return json.put("version", row.version())
        .put("commit", row.commit())
        .put("frozenAtMillis", row.frozenAtMillis())
        .put("behindSinceMillis", row.behindSinceMillis())
        .put("waitsFor", row.waitsFor().name());
  }

  private static TargetProgress progress(Members json) {
    return new TargetProgress(
        json.number("commit"),
        json.number("seqno"),
        json.number("conflicts"),
        json.map("tables", Long::valueOf, TargetProgressParser::row),
        json.has("leftovers") ? json.list("leftovers", TargetProgressParser::leftover) : List.of());
  }

  private static TargetProgress.Leftover leftover(Members json) {
    return new TargetProgress.Leftover(
        json.text("name"), json.text("reason"), json.number("sinceMillis"));
  }

  private static TargetProgress.TableProgress row(Members json) {
    return new TargetProgress.TableProgress(
        json.text("name"),
        Table.State.valueOf(json.text("state").toUpperCase(Locale.ROOT)),
        json.textOrNull("reason"),
        json.integer("version"),
        json.number("commit"),
        json.number("frozenAtMillis"),
        json.number("behindSinceMillis"),
        TargetProgress.Wait.valueOf(json.text("waitsFor")));
  }
}
