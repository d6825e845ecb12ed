package io.combline.warehouse.offsets;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.ComblineException;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.warehouse.model.Grant;
import io.combline.warehouse.model.TargetColumn;
import java.io.IOException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Reads and writes the JSON in {@code combline_tables.layout}. Format 1 has no {@code format}, and
 * lacks the keys of {@code held} that follow {@code fields}.
 */
final class TableRecordParser {
  private static final int FORMAT = 2;
  private static final ObjectMapper JSON = new ObjectMapper();

  private TableRecordParser() {}

  /** The commit is left out, since it has a column of its own. */
  static String toJson(TableRecord record) {
    ObjectNode json =
        JSON.createObjectNode()
            .put("format", FORMAT)
            .put("name", record.name())
            .put("follows", record.follows())
            .put("state", record.state().name())
            .put("reason", record.reason())
            .put("behindSinceMillis", record.behindSinceMillis());
    record.loadedVersion().ifPresent(loaded -> write(loaded, json.putObject("held")));
    return json.toString();
  }

  private static void write(LoadedVersion loaded, ObjectNode json) {
    json.put("tableId", loaded.tableId())
        .put("origin", loaded.origin())
        .put("version", loaded.version());
    ArrayNode columns = json.putArray("fields");
    for (TargetColumn column : loaded.columns()) {
      columns
          .addObject()
          .put("columnId", column.columnId())
          .put("raw", column.raw())
          .put("inKey", column.inKey())
          .put("name", column.name())
          .put("sqlType", column.sqlType())
          .putObject("type")
          .put("kind", column.type().kind().name())
          .put("precision", column.type().precision())
          .put("scale", column.type().scale())
          .put("withNaN", column.type().withNaN());
    }
    json.put("changedBy", loaded.changedBy()).put("dropped", loaded.dropped());
    if (loaded.deadRows() > 0) {
      json.put("deadRows", loaded.deadRows());
    }
    TableName name = loaded.sourceName();
    if (name != null) {
      write(name, json.putObject("sourceName"));
    }
    loaded
        .formerNames()
        .forEach(former -> write(former, json.withArrayProperty("formerNames").addObject()));
    ArrayNode withheld = json.putArray("withheld");
    for (Grant grant : loaded.withheld()) {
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

  static TableRecord fromJson(String text, long commit) {
    try {
      JsonNode json = JSON.readTree(text);
      long format = json.has("format") ? number(json, "format") : 1;
      if (format > FORMAT) {
        throw ComblineException.check(
            "A row of combline_tables has format %d, and this release reads up to %d.\nUpgrade Combline."
                .formatted(format, FORMAT));
      }
      return new TableRecord(
          text(json, "name"),
          json.hasNonNull("held") ? loadedVersion(json.get("held"), format) : null,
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

  private static LoadedVersion loadedVersion(JsonNode json, long format) {
    JsonNode name = json.get("sourceName");
    return new LoadedVersion(
        number(json, "tableId"),
        (int) number(json, "origin"),
        (int) number(json, "version"),
        list(json, "fields", TableRecordParser::column),
        format == 1 ? 0 : number(json, "changedBy"),
        json.has("deadRows") ? number(json, "deadRows") : 0,
        name == null ? null : tableName(name),
        format > 1 && flag(json, "dropped"),
        format == 1 ? List.of() : list(json, "withheld", TableRecordParser::grant),
        json.has("formerNames")
            ? list(json, "formerNames", TableRecordParser::tableName)
            : List.of());
  }

  private static TableName tableName(JsonNode json) {
    return new TableName(text(json, "schema"), text(json, "table"));
  }

  private static TargetColumn column(JsonNode json) {
    JsonNode type = member(json, "type", JsonNode::isObject);
    return new TargetColumn(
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
