package io.combline.hdfs.format;

import static io.combline.hdfs.format.Document.array;
import static io.combline.hdfs.format.Document.map;
import static io.combline.hdfs.format.Document.object;
import static io.combline.hdfs.format.Document.putIfPresent;
import static io.combline.hdfs.format.Document.texts;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.Copy;
import io.combline.core.KeyRange;
import io.combline.core.Lineage;
import io.combline.core.Position;
import io.combline.core.Table;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The stored form of a table, with its copy in progress and its former names. */
final class TableParser {
  private TableParser() {}

  /**
   * @param other as in {@link KeyedLists}
   */
  static ObjectNode write(Table table, @Nullable Table other) {
    ObjectNode json = object().put("id", table.id());
    json.set("name", SchemaParser.write(table.name()));
    putIfPresent(json, "alias", table.alias(), SchemaParser::write);
    putIfPresent(
        json,
        "served",
        table.served(),
        served -> ContentParser.write(served, KeyedLists.of(other, Table::served)));
    putIfPresent(
        json, "copy", table.copy(), copy -> write(copy, KeyedLists.of(other, Table::copy)));
    putIfPresent(json, "reason", table.reason());
    json.put("frozenAtMillis", table.frozenAtMillis()).put("lastVersion", table.lastVersion());
    putIfPresent(json, "lineage", table.lineage(), TableParser::write);
    return json;
  }

  private static ObjectNode write(Copy copy, @Nullable Copy other) {
    ObjectNode json = object();
    json.set("content", ContentParser.write(copy.content(), KeyedLists.of(other, Copy::content)));
    json.set("start", write(copy.start()));
    json.set("remaining", array(copy.remaining(), TableParser::write));
    putIfPresent(json, "end", copy.end(), TableParser::write);
    putIfPresent(json, "reason", copy.reason());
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

  private static ObjectNode write(Lineage lineage) {
    ObjectNode json = object();
    json.set("tables", array(new TreeSet<>(lineage.tables()), SchemaParser::write));
    json.set("columns", map(lineage.columns(), Document::texts));
    return json.put("gap", lineage.gap()).set("dropped", texts(new TreeSet<>(lineage.dropped())));
  }

  static Table table(Members json) {
    return new Table(
        json.number("id"),
        SchemaParser.name(json.get("name")),
        json.orNull("alias", SchemaParser::alias),
        json.orNull("served", ContentParser::content),
        json.orNull("copy", TableParser::copy),
        json.textOrNull("reason"),
        json.number("frozenAtMillis"),
        json.integer("lastVersion"),
        json.orNull("lineage", TableParser::lineage));
  }

  private static Copy copy(Members json) {
    return new Copy(
        ContentParser.content(json.get("content")),
        position(json.get("start")),
        json.list(
            "remaining",
            range -> new KeyRange(range.textOrNull("after"), range.textOrNull("through"))),
        json.orNull("end", TableParser::position),
        json.flag("exact"),
        json.textOrNull("reason"));
  }

  static Position position(Members json) {
    return new Position(json.text("text"));
  }

  private static Lineage lineage(Members json) {
    return new Lineage(
        Set.copyOf(json.list("tables", SchemaParser::name)),
        json.map("columns", name -> name, Members::texts),
        Set.copyOf(json.get("dropped").texts()),
        json.has("gap") && json.flag("gap"));
  }
}
