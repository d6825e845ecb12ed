package io.combline.hdfs.format;

import static io.combline.hdfs.format.Document.map;
import static io.combline.hdfs.format.Document.object;
import static io.combline.hdfs.format.Document.putIfPresent;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.Feed;
import io.combline.core.History;
import io.combline.core.Look;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** The stored form of a table's history. */
final class HistoryParser {
  private HistoryParser() {}

  /**
   * @param other as in {@link KeyedLists}
   */
  static ObjectNode write(History history, @Nullable History other) {
    ObjectNode json = object().put("id", history.id()).put("tableId", history.tableId());
    json.set(
        "looks",
        KeyedLists.write(
            history, other, History::looks, Look::from, (look, unused) -> write(look)));
    json.set(
        "stored", ContentParser.write(history.stored(), KeyedLists.of(other, History::stored)));
    json.set(
        "feeds",
        KeyedLists.write(
            history, other, one -> one.feeds().values(), Feed::since, HistoryParser::write));
    return json.put("partial", history.partial())
        .put("trimmedMillis", history.trimmedMillis())
        .put("purgedSeqno", history.purgedSeqno());
  }

  private static ObjectNode write(Look look) {
    ObjectNode json = object().put("from", look.from()).put("kind", look.kind().name());
    json.set("name", SchemaParser.write(look.name()));
    json.set("alias", SchemaParser.write(look.alias()));
    putIfPresent(json, "schema", look.schema(), SchemaParser::write);
    return json.put("since", look.since()).put("reason", look.reason());
  }

  private static ObjectNode write(Feed feed, @Nullable Feed other) {
    ObjectNode json =
        object()
            .put("tableId", feed.tableId())
            .put("since", feed.since())
            .put("until", feed.until())
            .put("firstVersion", feed.firstVersion());
    json.set("content", ContentParser.write(feed.content(), KeyedLists.of(other, Feed::content)));
    json.set("columnIds", map(feed.columnIds(), IntNode::valueOf));
    return json.put("opening", feed.opening()).put("supersedes", feed.supersedes());
  }

  static History history(Members json) {
    return new History(
        json.number("id"),
        json.number("tableId"),
        json.list("looks", HistoryParser::look).stream()
            .sorted(Comparator.comparingLong(Look::from))
            .toList(),
        ContentParser.content(json.get("stored")),
        json.map("feeds", Long::valueOf, HistoryParser::feed),
        json.flag("partial"),
        json.number("trimmedMillis"),
        json.number("purgedSeqno"));
  }

  private static Look look(Members json) {
    return new Look(
        json.number("from"),
        Look.Kind.valueOf(json.text("kind")),
        SchemaParser.name(json.get("name")),
        SchemaParser.alias(json.get("alias")),
        json.orNull("schema", SchemaParser::schema),
        json.number("since"),
        json.text("reason"));
  }

  private static Feed feed(Members json) {
    return new Feed(
        json.number("tableId"),
        json.number("since"),
        json.number("until"),
        json.integer("firstVersion"),
        ContentParser.content(json.get("content")),
        json.map("columnIds", Integer::valueOf, Members::integer),
        json.flag("opening"),
        json.flag("supersedes"));
  }
}
