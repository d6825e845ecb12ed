package io.combline.hdfs.format;

import static io.combline.hdfs.format.Document.array;
import static io.combline.hdfs.format.Document.map;
import static io.combline.hdfs.format.Document.object;
import static io.combline.hdfs.format.Document.putIfPresent;
import static io.combline.hdfs.format.Document.texts;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.PublishedName;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.UniqueKey;
import java.util.List;

/** The stored form of a table's names and schema. */
final class SchemaParser {
  private SchemaParser() {}

  static ObjectNode write(TableName name) {
    return object().put("schema", name.schema()).put("table", name.table());
  }

  static ObjectNode write(PublishedName publishedName) {
    return object()
        .put("database", publishedName.database())
        .put("table", publishedName.table())
        .set("columns", map(publishedName.columns(), TextNode::new));
  }

  static ObjectNode write(TableSchema schema) {
    ObjectNode json = object();
    json.set("name", write(schema.name()));
    json.put("comment", schema.comment());
    json.set("columns", array(schema.columns(), SchemaParser::write));
    json.set("key", array(schema.key(), IntNode::valueOf));
    json.set("uniqueKeys", array(schema.uniqueKeys(), SchemaParser::write));
    json.set("foreignKeys", array(schema.foreignKeys(), SchemaParser::write));
    json.put("lastColumnId", schema.lastColumnId()).put("shadow", schema.shadow());
    json.set("attributes", map(schema.attributes(), TextNode::new));
    putIfPresent(json, "declared", schema.declared(), SchemaParser::write);
    return json;
  }

  private static ObjectNode write(Column column) {
    ObjectNode json =
        object()
            .put("id", column.id())
            .put("name", column.name())
            .put("sourceType", column.sourceType());
    json.putObject("type")
        .put("kind", column.type().kind().name())
        .put("precision", column.type().precision())
        .put("scale", column.type().scale())
        .put("withNaN", column.type().withNaN());
    json.put("nullable", column.nullable()).put("comment", column.comment());
    putIfPresent(json, "fill", column.fill());
    return json.set("attributes", map(column.attributes(), TextNode::new));
  }

  private static ObjectNode write(UniqueKey key) {
    return object()
        .put("name", key.name())
        .put("primary", key.primary())
        .set("columns", array(key.columns(), IntNode::valueOf));
  }

  private static ObjectNode write(ForeignKey key) {
    ObjectNode json = object().put("name", key.name());
    json.set("columns", array(key.columns(), IntNode::valueOf));
    json.set("parent", write(key.parent()));
    json.set("parentColumns", texts(key.parentColumns()));
    return json.put("onDelete", key.onDelete().name()).put("onUpdate", key.onUpdate().name());
  }

  static TableName name(Members json) {
    return new TableName(json.text("schema"), json.text("table"));
  }

  static PublishedName publishedName(Members json) {
    return new PublishedName(
        json.text("database"), json.text("table"), json.map("columns", key -> key, Members::text));
  }

  static TableSchema schema(Members json) {
    return new TableSchema(
        name(json.get("name")),
        json.text("comment"),
        json.list("columns", SchemaParser::column),
        json.list("key", Members::integer),
        json.list("uniqueKeys", SchemaParser::uniqueKey),
        json.list("foreignKeys", SchemaParser::foreignKey),
        json.integer("lastColumnId"),
        json.flag("shadow"),
        json.map("attributes", key -> key, Members::text),
        json.orNull("declared", SchemaParser::schema));
  }

  private static Column column(Members json) {
    Members type = json.get("type");
    return new Column(
        json.integer("id"),
        json.text("name"),
        json.text("sourceType"),
        new ColumnType(
            ColumnType.Kind.valueOf(type.text("kind")),
            type.integer("precision"),
            type.integer("scale"),
            type.has("withNaN") && type.flag("withNaN")),
        json.flag("nullable"),
        json.text("comment"),
        json.textOrNull("fill"),
        json.map("attributes", key -> key, Members::text));
  }

  private static UniqueKey uniqueKey(Members json) {
    return new UniqueKey(
        json.text("name"), json.flag("primary"), json.list("columns", Members::integer));
  }

  private static ForeignKey foreignKey(Members json) {
    return new ForeignKey(
        json.text("name"),
        json.has("columns") ? json.list("columns", Members::integer) : List.of(),
        name(json.get("parent")),
        json.get("parentColumns").texts(),
        action(json, "onDelete", "changesOnDelete"),
        action(json, "onUpdate", "changesOnUpdate"));
  }

  /** Format 1 says only whether a key changes rows. */
  private static ForeignKey.Action action(Members json, String member, String flagOfFormatOne) {
    if (json.has(member)) {
      return ForeignKey.Action.valueOf(json.text(member));
    }
    return json.flag(flagOfFormatOne) ? ForeignKey.Action.UNKNOWN : ForeignKey.Action.NONE;
  }
}
