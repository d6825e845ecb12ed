package io.combline.extractor.mysql.log;

import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.RowSink;
import io.combline.extractor.mysql.event.Bytes;
import io.combline.extractor.mysql.event.DamagedLogException;
import io.combline.extractor.mysql.event.Event;
import io.combline.extractor.mysql.event.EventType;
import io.combline.extractor.mysql.event.FieldType;
import io.combline.extractor.mysql.event.LoggedColumn;
import io.combline.extractor.mysql.event.TableMap;
import io.combline.extractor.mysql.event.Zlib;
import io.combline.extractor.mysql.follow.Cascades;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.schema.TableTraits;
import io.combline.extractor.mysql.server.RowTooLargeException;
import io.combline.extractor.mysql.value.Charsets;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table as one TABLE_MAP event describes it. It decodes the row events that refer to that
 * description.
 */
final class MappedTable {
  private static final int STATEMENT_END = 0x01;
  private static final int NO_FOREIGN_KEY_CHECKS = 0x02;

  /** From MySQL 9.6 on, this flag says that the server has logged the event's cascades as rows. */
  private static final int CASCADES_LOGGED = 0x10;

  private static final int PARTIAL_JSON = 1;
  private static final String UNKNOWN_TYPE = "the log shows a column of an unknown type";
  private static final ForeignKeyGraph NO_CASCADES = new ForeignKeyGraph(Map.of());

  /** What all tables of one reader share. */
  record Context(
      FollowedTables tables,
      Cascades cascades,
      Charsets charsets,
      boolean mariaDb,
      AnnotateRowsEvent statement) {}

  private final Context context;
  private final FollowedTables tables;
  private final byte[] description;
  private final String serverVersion;
  private final TableName name;
  private final int columnsAt;
  private final BitSet patches = new BitSet();
  private long generation = -1;
  private @Nullable ResolvedColumns layout;
  private @Nullable RowWriter writer;
  private boolean transactional;

  /** This is null unless foreign keys cascade from the table. */
  private @Nullable ParentRows parent;

  private record ResolvedColumns(TableMap map, RowImage before, RowImage after) {}

  /**
   * @param description the TABLE_MAP event's body after the table's number and flags
   */
  MappedTable(Context context, byte[] description, String serverVersion) {
    this.context = context;
    this.tables = context.tables();
    this.description = description;
    this.serverVersion = serverVersion;
    Bytes body = new Bytes(description);
    name = tables.selection().name(TableMap.name(body), TableMap.name(body));
    columnsAt = body.at();
  }

  boolean isDescribedBy(Bytes body) {
    return body.restEquals(description);
  }

  TableName name() {
    return name;
  }

  /** Returns whether the sink got rows of a table whose engine cannot roll back. */
  boolean wrotePermanently() {
    return writer != null && !transactional;
  }

  /**
   * Handles one row event.
   *
   * @param body the event's body after the table's number
   */
  void apply(Event event, Bytes body) {
    if (generation != tables.generation()) {
      plan();
    }
    context.statement().rowsOf(name);
    int flags = body.u16();
    EventType type = event.type();
    ParentRows watched = parent;
    boolean cascades =
        watched != null
            && type != EventType.WRITE_ROWS
            && (flags & (NO_FOREIGN_KEY_CHECKS | CASCADES_LOGGED)) == 0
            && watched.beginRows(type == EventType.DELETE_ROWS);
    if (writer != null || cascades) {
      readRows(event, body, cascades);
    }
    if ((flags & STATEMENT_END) != 0) {
      context.statement().clear();
    }
  }

  private void plan() {
    writer = null;
    boolean referenced = !context.cascades().referencesTo(name).isEmpty();
    Optional<TableSchema> schema = tables.schema(name);
    if (layout == null && (schema.isPresent() || referenced)) {
      layout =
          TableMap.parse(new Bytes(description, columnsAt, description.length), serverVersion)
              .map(
                  map ->
                      new ResolvedColumns(
                          map, new RowImage(map.columns()), new RowImage(map.columns())))
              .orElse(null);
    }
    schema.ifPresent(this::planWriter);
    parent =
        referenced ? new ParentRows(name, layout == null ? null : layout.map(), context) : null;
    generation = tables.generation();
  }

  private void planWriter(TableSchema schema) {
    if (layout == null) {
      tables.lost(name, UNKNOWN_TYPE);
      return;
    }
    List<LoggedColumn> logged = layout.map().columns();
    try {
      writer = new RowWriter(schema, layout.map(), context.charsets(), context.mariaDb());
    } catch (UnusableRowsException e) {
      tables.lost(name, e.reason());
      return;
    }
    transactional = TableTraits.of(schema).transactional();
    tables.rowsLogged(name, logged);
  }

  private void readRows(Event event, Bytes body, boolean cascades) {
    ResolvedColumns known = layout;
    Optional<String> unusable =
        known == null ? Optional.of(UNKNOWN_TYPE) : tryRows(event, body, known, cascades);
    if (unusable.isEmpty()) {
      return;
    }
    tables.lost(name, unusable.get());
    // The rest of the event goes unread, so its cascades are unknown.
    boolean deletes = event.type() == EventType.DELETE_ROWS;
    if (cascades && (deletes || (parent != null && parent.isVersioned()))) {
      context.cascades().deleted(name);
    }
    if (cascades && !deletes) {
      context
          .cascades()
          .updated(name, column -> known == null || event.isOversized() || mayBeSet(known, column));
    }
  }

  private static boolean mayBeSet(ResolvedColumns known, String column) {
    int place = ReferencedColumns.find(known.map().columns(), column);
    return place < 0 || known.after().has(place);
  }

  /** Reads the rows, and returns why that failed if it did. */
  private Optional<String> tryRows(
      Event event, Bytes body, ResolvedColumns known, boolean cascades) {
    if (event.isOversized()) {
      return Optional.of(new RowTooLargeException(event.rowBytes()).reason());
    }
    try {
      readRows(event.type(), rowsOf(event, body, known), known, cascades);
      return Optional.empty();
    } catch (UnusableRowsException e) {
      return Optional.of(e.reason());
    } catch (RowTooLargeException e) {
      return Optional.of(e.reason());
    } finally {
      known.before().release();
      known.after().release();
    }
  }

  /** Reads a row event's header, and returns its rows. */
  private static Bytes rowsOf(Event event, Bytes body, ResolvedColumns layout) {
    if (event.hasExtraRowData()) {
      body.skip(body.u16() - 2L);
    }
    if (body.packed() != layout.map().columns().size()) {
      throw new DamagedLogException("rows have other columns than their table");
    }
    if (event.type() != EventType.WRITE_ROWS) {
      layout.before().readColumns(body);
    }
    if (event.type() != EventType.DELETE_ROWS) {
      layout.after().readColumns(body);
    }
    return event.hasCompressedRows() ? Zlib.unpack(body, event.images()) : body;
  }

  private void readRows(EventType type, Bytes rows, ResolvedColumns known, boolean cascades) {
    RowImage before = known.before();
    RowImage after = known.after();
    if (type == EventType.WRITE_ROWS ? after.isEmpty() : before.isEmpty()) {
      throw new UnusableRowsException("a row was logged without any of its columns");
    }
    RowSink sink = sink();
    if (context.mariaDb() && type != EventType.DELETE_ROWS) {
      context.statement().columnsOf(name, after);
    }
    AnnotateRowsEvent.Effect effect =
        type == EventType.UPDATE_ROWS && writer != null && context.mariaDb() && !after.isComplete()
            ? context.statement().effectOn(name, after)
            : AnnotateRowsEvent.Effect.UPDATES;
    patches.clear();
    while (rows.hasMore()) {
      if (type == EventType.WRITE_ROWS) {
        after.readRow(rows);
        Objects.requireNonNull(writer).insert(after, sink);
        continue;
      }
      before.readRow(rows);
      RowImage updated = type == EventType.DELETE_ROWS ? null : after;
      if (type == EventType.PARTIAL_UPDATE_ROWS) {
        readPatches(rows, known.map().columns());
      }
      if (updated != null) {
        updated.readRow(rows);
      }
      ParentRows watched = parent;
      if (cascades && watched != null && watched.cascades(before, updated)) {
        writeWithCascades(watched, before, updated, effect, sink);
      } else if (watched == null || updated == null || !movedInCopy(before, updated)) {
        write(before, updated, effect, sink);
        continue;
      }
      if (generation != tables.generation()) {
        plan();
      }
      sink = sink();
    }
  }

  /**
   * Has the copy give a partial row its new key, if it needs one, and returns whether it did. That
   * is worth a lookup for a parent, whose new copy would cost its children one too.
   */
  private boolean movedInCopy(RowImage before, RowImage after) {
    RowWriter out = writer;
    if (out == null || !patches.isEmpty() || !out.movesPartialRow(before, after)) {
      return false;
    }
    tables
        .sink()
        .cascade(NO_CASCADES, out.edit(before, after))
        .values()
        .forEach(obstacle -> tables.lost(name, "a partial row changed its key, and " + obstacle));
    return true;
  }

  private RowSink sink() {
    return writer == null ? DiscardingRowSink.INSTANCE : tables.sink().rows(name);
  }

  /**
   * @param after null if the row was deleted
   */
  private void write(
      RowImage before, @Nullable RowImage after, AnnotateRowsEvent.Effect effect, RowSink sink) {
    RowWriter out = writer;
    if (out == null) {
      return;
    }
    if (after == null) {
      out.delete(before, sink);
    } else if (effect == AnnotateRowsEvent.Effect.REPLACES) {
      out.delete(before, sink);
      out.insert(after, sink);
    } else {
      if (effect == AnnotateRowsEvent.Effect.UNKNOWN) {
        out.requireNoReplace(before, after);
      }
      out.update(before, after, patches, sink);
    }
  }

  /**
   * If the log has only part of the row, the copy has the rest and makes the row's own change too.
   * That needs no regard for a REPLACE, which the server logs as a delete and an insert in a
   * parent.
   */
  private void writeWithCascades(
      ParentRows watched,
      RowImage before,
      @Nullable RowImage after,
      AnnotateRowsEvent.Effect effect,
      RowSink sink) {
    RowWriter out = writer;
    if (out != null
        && patches.isEmpty()
        && (watched.lacksOldValues(before, after)
            || (after != null && out.movesPartialRow(before, after)))) {
      watched.apply(out.edit(before, after));
    } else {
      write(before, after, effect, sink);
      watched.cascade(before, after);
    }
  }

  /**
   * Reads which JSON columns have partial updates. There is a bit for each JSON column of the
   * table, even if the image lacks it.
   */
  private void readPatches(Bytes rows, List<LoggedColumn> columns) {
    patches.clear();
    if ((rows.packed() & PARTIAL_JSON) != 0) {
      int[] json =
          IntStream.range(0, columns.size())
              .filter(i -> columns.get(i).type() == FieldType.JSON)
              .toArray();
      int bitmap = rows.skip((json.length + 7) / 8);
      for (int i = 0; i < json.length; i++) {
        patches.set(json[i], Bytes.bit(rows.array(), bitmap, i));
      }
    }
  }
}
