package io.combline.hdfs.format;

import static io.combline.hdfs.format.Document.map;
import static io.combline.hdfs.format.Document.object;
import static io.combline.hdfs.format.Document.putIfPresent;

import com.fasterxml.jackson.databind.node.IntNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.UncompactedChanges;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** The stored form of a table's history. */
final class HistoryParser {
  private HistoryParser() {}

  /**
   * @param other its counterpart in another state, whose equal entries are left out (see {@link
   *     KeyedLists}), or null to write it whole
   */
  static ObjectNode write(History history, @Nullable History other) {
    ObjectNode json = object().put("id", history.id()).put("tableId", history.tableId());
    json.set(
        "looks",
        KeyedLists.write(
            history, other, History::epochs, HistoryEpoch::from, (epoch, unused) -> write(epoch)));
    json.set(
        "stored", FileSetParser.write(history.stored(), KeyedLists.of(other, History::stored)));
    json.set(
        "feeds",
        KeyedLists.write(
            history,
            other,
            one -> one.uncompacted().values(),
            UncompactedChanges::since,
            HistoryParser::write));
    return json.put("partial", history.partial())
        .put("trimmedMillis", history.trimmedMillis())
        .put("purgedSeqno", history.purgedSeqno());
  }

  private static ObjectNode write(HistoryEpoch epoch) {
    ObjectNode json = object().put("from", epoch.from()).put("kind", epoch.kind().name());
    json.set("name", SchemaParser.write(epoch.name()));
    json.set("alias", SchemaParser.write(epoch.publishedName()));
    putIfPresent(json, "schema", epoch.schema(), SchemaParser::write);
    return json.put("since", epoch.since()).put("reason", epoch.reason());
  }

  private static ObjectNode write(UncompactedChanges changes, @Nullable UncompactedChanges other) {
    ObjectNode json =
        object()
            .put("tableId", changes.tableId())
            .put("since", changes.since())
            .put("until", changes.until())
            .put("firstVersion", changes.firstVersion());
    json.set(
        "content",
        FileSetParser.write(changes.fileSet(), KeyedLists.of(other, UncompactedChanges::fileSet)));
    json.set("columnIds", map(changes.columnIds(), IntNode::valueOf));
    return json.put("opening", changes.opening()).put("supersedes", changes.supersedes());
  }

  static History history(Members json) {
    return new History(
        json.number("id"),
        json.number("tableId"),
        json.list("looks", HistoryParser::epoch).stream()
            .sorted(Comparator.comparingLong(HistoryEpoch::from))
            .toList(),
        FileSetParser.fileSet(json.get("stored")),
        json.map("feeds", Long::valueOf, HistoryParser::changes),
        json.flag("partial"),
        json.number("trimmedMillis"),
        json.number("purgedSeqno"));
  }

  private static HistoryEpoch epoch(Members json) {
    return new HistoryEpoch(
        json.number("from"),
        HistoryEpoch.Kind.valueOf(json.text("kind")),
        SchemaParser.name(json.get("name")),
        SchemaParser.publishedName(json.get("alias")),
        json.orNull("schema", SchemaParser::schema),
        json.number("since"),
        json.text("reason"));
  }

  private static UncompactedChanges changes(Members json) {
    return new UncompactedChanges(
        json.number("tableId"),
        json.number("since"),
        json.number("until"),
        json.integer("firstVersion"),
        FileSetParser.fileSet(json.get("content")),
        json.map("columnIds", Integer::valueOf, Members::integer),
        json.flag("opening"),
        json.flag("supersedes"));
  }
}
