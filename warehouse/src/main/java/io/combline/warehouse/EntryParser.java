package io.combline.warehouse;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.ComblineException;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Reads and writes the JSON in {@code combline_tables.layout}. Format 1 has no {@code format}, and
 * lacks the keys of {@code held} that follow {@code fields}.
 */
final class EntryParser {
  private static final int FORMAT = 2;
  private static final ObjectMapper JSON = new ObjectMapper();

  private EntryParser() {}

  /** The commit is left out, since it has a column of its own. */
  static String toJson(Entry entry) {
    ObjectNode json =
        JSON.createObjectNode()
            .put("format", FORMAT)
            .put("name", entry.name())
            .put("follows", entry.follows())
            .put("state", entry.state().name())
            .put("reason", entry.reason())
            .put("behindSinceMillis", entry.behindSinceMillis());
    entry.holding().ifPresent(held -> write(held, json.putObject("held")));
    return json.toString();
  }

  private static void write(Holding held, ObjectNode json) {
    json.put("tableId", held.tableId()).put("origin", held.origin()).put("version", held.version());
    ArrayNode fields = json.putArray("fields");
    for (Field field : held.fields()) {
      fields
          .addObject()
          .put("columnId", field.columnId())
          .put("raw", field.raw())
          .put("inKey", field.inKey())
          .put("name", field.name())
          .put("sqlType", field.sqlType())
          .putObject("type")
          .put("kind", field.type().kind().name())
          .put("precision", field.type().precision())
          .put("scale", field.type().scale())
          .put("withNaN", field.type().withNaN());
    }
    json.put("changedBy", held.changedBy()).put("dropped", held.dropped());
    TableName name = held.sourceName();
    if (name != null) {
      write(name, json.putObject("sourceName"));
    }
    held.formerNames()
        .forEach(former -> write(former, json.withArrayProperty("formerNames").addObject()));
    ArrayNode withheld = json.putArray("withheld");
    for (Grant grant : held.withheld()) {
      withheld
          .addObject()
          .put("privilege", grant.privilege())
          .put("column", grant.column())
          .put("role", grant.role())
          .put("grantable", grant.grantable());
    }
  }

  private static void write(TableName name, ObjectNode json) {
    json.put("schema", name.schema()).put("table", name.table());
  }

  static Entry fromJson(String text, long commit) {
    try {
      JsonNode json = JSON.readTree(text);
      long format = json.has("format") ? number(json, "format") : 1;
      if (format > FORMAT) {
        throw ComblineException.check(
            "A row of combline_tables has format %d, and this release reads up to %d.\nUpgrade Combline."
                .formatted(format, FORMAT));
      }
      return new Entry(
          text(json, "name"),
          json.hasNonNull("held") ? holding(json.get("held"), format) : null,
          commit,
          flag(json, "follows"),
          Table.State.valueOf(text(json, "state")),
          json.hasNonNull("reason") ? text(json, "reason") : null,
          number(json, "behindSinceMillis"));
    } catch (IOException | IllegalArgumentException e) {
      throw ComblineException.check(
          "A row of combline_tables is damaged: %s\nDelete it and drop its table, which is then loaded again."
              .formatted(String.valueOf(e.getMessage()).lines().findFirst().orElse("")));
    }
  }

  private static Holding holding(JsonNode json, long format) {
    JsonNode name = json.get("sourceName");
    return new Holding(
        number(json, "tableId"),
        (int) number(json, "origin"),
        (int) number(json, "version"),
        list(json, "fields", EntryParser::field),
        format == 1 ? 0 : number(json, "changedBy"),
        name == null ? null : tableName(name),
        format > 1 && flag(json, "dropped"),
        format == 1 ? List.of() : list(json, "withheld", EntryParser::grant),
        json.has("formerNames") ? list(json, "formerNames", EntryParser::tableName) : List.of());
  }

  private static TableName tableName(JsonNode json) {
    return new TableName(text(json, "schema"), text(json, "table"));
  }

  private static Field field(JsonNode json) {
    JsonNode type = member(json, "type", JsonNode::isObject);
    return new Field(
        (int) number(json, "columnId"),
        flag(json, "raw"),
        flag(json, "inKey"),
        text(json, "name"),
        new ColumnType(
            ColumnType.Kind.valueOf(text(type, "kind")),
            (int) number(type, "precision"),
            (int) number(type, "scale"),
            flag(type, "withNaN")),
        text(json, "sqlType"));
  }

  private static Grant grant(JsonNode json) {
    return new Grant(
        text(json, "privilege"), text(json, "column"), text(json, "role"), flag(json, "grantable"));
  }

  private static <T> List<T> list(JsonNode json, String key, Function<JsonNode, T> element) {
    return member(json, key, JsonNode::isArray).valueStream().map(element).toList();
  }

  private static String text(JsonNode json, String key) {
    return member(json, key, JsonNode::isTextual).textValue();
  }

  private static long number(JsonNode json, String key) {
    return member(json, key, JsonNode::isIntegralNumber).longValue();
  }

  private static boolean flag(JsonNode json, String key) {
    return member(json, key, JsonNode::isBoolean).booleanValue();
  }

  private static JsonNode member(JsonNode json, String key, Predicate<JsonNode> valid) {
    JsonNode value = json.path(key);
    if (!valid.test(value)) {
      throw new IllegalArgumentException("it has no valid " + key + ".");
    }
    return value;
  }
}
