package io.combline.hdfs.format;

import static io.combline.hdfs.format.Document.object;
import static io.combline.hdfs.format.Document.putIfPresent;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.History;
import io.combline.core.model.Retired;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.ViewState;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The stored form of a source's state. */
final class StateParser {
  private StateParser() {}

  /**
   * @param other its counterpart in another state, whose equal entries are left out (see {@link
   *     KeyedLists}), or null to write it whole
   */
  static ObjectNode write(SourceState state, @Nullable SourceState other) {
    ObjectNode json =
        object()
            .put("identity", state.identity())
            .put("commit", state.commit())
            .put("seqno", state.seqno());
    json.set("position", TableParser.write(state.position()));
    putIfPresent(
        json,
        "server",
        state.server(),
        server -> object().put("address", server.address()).put("id", server.id()));
    json.put("lastTableId", state.lastTableId()).put("withoutHive", !state.views().published());
    if (state.views().hasAbandonedViews()) {
      json.put("viewsAbandonedAt", state.views().abandonedAtCommit());
    }
    json.set(
        "tables",
        KeyedLists.write(
            state, other, one -> one.tables().values(), Table::id, TableParser::write));
    json.set(
        "dropped",
        KeyedLists.write(
            state,
            other,
            one -> one.dropped().values(),
            one -> one.table().id(),
            StateParser::write));
    json.set(
        "histories",
        KeyedLists.write(
            state, other, one -> one.histories().values(), History::id, HistoryParser::write));
    return json.set(
        "retired",
        KeyedLists.write(
            state,
            other,
            SourceState::retired,
            one -> one.folder().path(),
            (one, unused) -> write(one)));
  }

  private static ObjectNode write(DroppedTable dropped, @Nullable DroppedTable other) {
    return object()
        .put("droppedAtMillis", dropped.droppedAtMillis())
        .put("reason", dropped.reason())
        .set(
            "table", TableParser.write(dropped.table(), KeyedLists.of(other, DroppedTable::table)));
  }

  private static ObjectNode write(Retired retired) {
    return object()
        .put("commit", retired.commit())
        .put("unreadSinceMillis", retired.unreadSinceMillis())
        .set("folder", FileSetParser.write(retired.folder()));
  }

  static SourceState state(Members json) {
    return new SourceState(
        json.text("identity"),
        json.number("commit"),
        json.number("seqno"),
        TableParser.position(json.get("position")),
        json.number("lastTableId"),
        json.map("tables", Long::valueOf, TableParser::table),
        json.list("retired", StateParser::retired),
        json.map("histories", Long::valueOf, HistoryParser::history),
        new ViewState(
            !(json.has("withoutHive") && json.flag("withoutHive")),
            json.has("viewsAbandonedAt") ? json.number("viewsAbandonedAt") : 0),
        json.has("dropped") ? json.map("dropped", Long::valueOf, StateParser::dropped) : Map.of(),
        json.orNull(
            "server", server -> new ServerIdentity(server.text("address"), server.text("id"))));
  }

  private static DroppedTable dropped(Members json) {
    return new DroppedTable(
        TableParser.table(json.get("table")), json.number("droppedAtMillis"), json.text("reason"));
  }

  private static Retired retired(Members json) {
    return new Retired(
        FileSetParser.folder(json.get("folder")),
        json.number("commit"),
        json.number("unreadSinceMillis"));
  }
}
