package io.combline.hdfs.format;

import static io.combline.hdfs.format.Document.object;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.Delivery;
import io.combline.core.Table;
import java.util.List;
import java.util.Locale;

/** The stored form of how far a target is. */
public final class DeliveryParser {
  private DeliveryParser() {}

  public static ObjectNode write(Delivery delivery) {
    ObjectNode json =
        object()
            .put("commit", delivery.commit())
            .put("seqno", delivery.seqno())
            .put("conflicts", delivery.conflicts())
            .set("tables", Document.map(delivery.tables(), DeliveryParser::write));
    for (Delivery.Leftover one : delivery.leftovers()) {
      json.withArrayProperty("leftovers")
          .addObject()
          .put("name", one.name())
          .put("reason", one.reason())
          .put("sinceMillis", one.sinceMillis());
    }
    return json;
  }

  private static ObjectNode write(Delivery.Row row) {
    ObjectNode json = object().put("name", row.name()).put("state", row.state().name());
    Document.putIfPresent(json, "reason", row.reason());
    return json.put("version", row.version())
        .put("commit", row.commit())
        .put("frozenAtMillis", row.frozenAtMillis())
        .put("behindSinceMillis", row.behindSinceMillis())
        .put("waitsFor", row.waitsFor().name());
  }

  public static Delivery delivery(Members json) {
    return new Delivery(
        json.number("commit"),
        json.number("seqno"),
        json.number("conflicts"),
        json.map("tables", Long::valueOf, DeliveryParser::row),
        json.has("leftovers") ? json.list("leftovers", DeliveryParser::leftover) : List.of());
  }

  private static Delivery.Leftover leftover(Members json) {
    return new Delivery.Leftover(
        json.text("name"), json.text("reason"), json.number("sinceMillis"));
  }

  private static Delivery.Row row(Members json) {
    return new Delivery.Row(
        json.text("name"),
        Table.State.valueOf(json.text("state").toUpperCase(Locale.ROOT)),
        json.textOrNull("reason"),
        json.integer("version"),
        json.number("commit"),
        json.number("frozenAtMillis"),
        json.number("behindSinceMillis"),
        Delivery.Wait.valueOf(json.text("waitsFor")));
  }
}
