package io.combline.hdfs.format;

import static io.combline.hdfs.format.Document.array;
import static io.combline.hdfs.format.Document.map;
import static io.combline.hdfs.format.Document.object;
import static io.combline.hdfs.format.Document.putIfPresent;
import static io.combline.hdfs.format.Document.texts;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.Copy;
import io.combline.core.model.FormerNames;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.Recopies;
import io.combline.core.model.Staleness;
import io.combline.core.model.Table;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The stored form of a table, with its copy in progress and its former names. */
final class TableParser {
  /**
   * Format 1 has no member "recopy", and ends the reason of a table that is too large with this.
   */
  private static final String TOO_LARGE_IN_FORMAT_1 =
      " (over recopy.max_size, so it waits for `combline recopy` or recopy.window)";

  private TableParser() {}

  /**
   * @param other its counterpart in another state, whose equal entries are left out (see {@link
   *     KeyedLists}), or null to write it whole
   */
  static ObjectNode write(Table table, @Nullable Table other) {
    ObjectNode json = object().put("id", table.id());
    json.set("name", SchemaParser.write(table.name()));
    putIfPresent(json, "alias", table.publishedName(), SchemaParser::write);
    putIfPresent(
        json,
        "served",
        table.served(),
        served -> FileSetParser.write(served, KeyedLists.of(other, Table::served)));
    putIfPresent(
        json, "copy", table.copy(), copy -> write(copy, KeyedLists.of(other, Table::copy)));
    Staleness staleness = table.staleness();
    if (staleness != null) {
      json.put("reason", staleness.cause()).put("recopy", staleness.recopy().name());
    }
    json.put("frozenAtMillis", table.frozenAtMillis()).put("lastVersion", table.lastVersion());
    putIfPresent(json, "lineage", table.formerNames(), TableParser::write);
    putIfPresent(json, "recopies", table.recopies(), TableParser::write);
    return json;
  }

  private static ObjectNode write(Copy copy, @Nullable Copy other) {
    ObjectNode json = object();
    json.set("content", FileSetParser.write(copy.fileSet(), KeyedLists.of(other, Copy::fileSet)));
    json.set("start", write(copy.lowWatermark()));
    json.set("remaining", array(copy.remaining(), TableParser::write));
    putIfPresent(json, "end", copy.highWatermark(), TableParser::write);
    putIfPresent(json, "reason", copy.reason());
    if (copy.deferring()) {
      json.put("deferring", true);
    }
    return json.put("exact", copy.exact());
  }

  static ObjectNode write(Position position) {
    return object().put("text", position.text());
  }

  private static ObjectNode write(KeyRange range) {
    ObjectNode json = object();
    putIfPresent(json, "after", range.after());
    putIfPresent(json, "through", range.through());
    return json;
  }

  private static ObjectNode write(FormerNames formerNames) {
    ObjectNode json = object();
    json.set("tables", array(new TreeSet<>(formerNames.tables()), SchemaParser::write));
    json.set("columns", map(formerNames.columns(), Document::texts));
    return json.put("gap", formerNames.gap())
        .set("dropped", texts(new TreeSet<>(formerNames.dropped())));
  }

  private static ObjectNode write(Recopies recopies) {
    return object()
        .put("count", recopies.count())
        .put("inARow", recopies.inARow())
        .put("cause", recopies.cause())
        .put("startedMillis", recopies.startedMillis())
        .put("endedMillis", recopies.endedMillis());
  }

  static Table table(Members json) {
    return new Table(
        json.number("id"),
        SchemaParser.name(json.get("name")),
        json.orNull("alias", SchemaParser::publishedName),
        json.orNull("served", FileSetParser::fileSet),
        json.orNull("copy", TableParser::copy),
        json.orNull("reason", reason -> staleness(reason.text(), json)),
        json.number("frozenAtMillis"),
        json.integer("lastVersion"),
        json.orNull("lineage", TableParser::formerNames),
        json.orNull("recopies", TableParser::recopies));
  }

  private static Recopies recopies(Members json) {
    return new Recopies(
        json.number("count"),
        json.integer("inARow"),
        json.text("cause"),
        json.number("startedMillis"),
        json.number("endedMillis"));
  }

  private static Staleness staleness(String reason, Members table) {
    if (table.has("recopy")) {
      return new Staleness(reason, Staleness.Recopy.valueOf(table.text("recopy")));
    }
    String cause = reason.replace(TOO_LARGE_IN_FORMAT_1, "");
    return new Staleness(
        cause, cause.equals(reason) ? Staleness.Recopy.AUTOMATIC : Staleness.Recopy.ON_REQUEST);
  }

  private static Copy copy(Members json) {
    return new Copy(
        FileSetParser.fileSet(json.get("content")),
        position(json.get("start")),
        json.list(
            "remaining",
            range -> new KeyRange(range.textOrNull("after"), range.textOrNull("through"))),
        json.orNull("end", TableParser::position),
        json.flag("exact"),
        json.textOrNull("reason"),
        json.has("deferring"));
  }

  static Position position(Members json) {
    return new Position(json.text("text"));
  }

  private static FormerNames formerNames(Members json) {
    return new FormerNames(
        Set.copyOf(json.list("tables", SchemaParser::name)),
        json.map("columns", name -> name, Members::texts),
        Set.copyOf(json.get("dropped").texts()),
        json.has("gap") && json.flag("gap"));
  }
}
