package io.combline.extractor.mysql.log;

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
import io.combline.extractor.mysql.schema.TableDraft;
import io.combline.extractor.mysql.schema.TableTraits;
import io.combline.extractor.mysql.server.RowTooLargeException;
import io.combline.extractor.mysql.value.Charsets;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table as one TABLE_MAP event describes it. It decodes the row events that refer to that
 * description.
 */
final class MappedTable {
  private static final int STATEMENT_END = 0x01;
  private static final int NO_FOREIGN_KEY_CHECKS = 0x02;
  private static final int PARTIAL_JSON = 1;
  private static final String UNKNOWN_TYPE = "the log shows a column of an unknown type";
  private static final byte[] NOTHING = {};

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
  private final TableName name;
  private final int columnsAt;
  private final BitSet patches = new BitSet();
  private long generation = -1;
  private @Nullable ResolvedColumns layout;
  private @Nullable RowWriter writer;
  private boolean transactional;
  private boolean watchesDeletes;

  /**
   * Maps each referenced column whose change cascades to its index in a row, or to -1 if the log
   * lacks it.
   */
  private Map<String, Integer> watched = Map.of();

  private record ResolvedColumns(TableMap map, RowImage before, RowImage after) {}

  /**
   * @param description the TABLE_MAP event's body after the table's number and flags
   */
  MappedTable(Context context, byte[] description) {
    this.context = context;
    this.tables = context.tables();
    this.description = description;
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
    boolean cascades = (flags & NO_FOREIGN_KEY_CHECKS) == 0;
    EventType type = event.type();
    boolean isUpdate = type == EventType.UPDATE_ROWS || type == EventType.PARTIAL_UPDATE_ROWS;
    boolean watch = cascades && isUpdate && !watched.isEmpty();
    if (writer != null || watch) {
      readRows(event, body, watch);
    }
    if (cascades && watchesDeletes && type == EventType.DELETE_ROWS) {
      context.cascades().deleted(name);
    }
    if ((flags & STATEMENT_END) != 0) {
      context.statement().clear();
    }
  }

  private void plan() {
    writer = null;
    watchesDeletes = context.cascades().watchesDeletes(name);
    List<String> referenced = context.cascades().watchedColumns(name);
    Optional<TableSchema> schema = tables.schema(name);
    if (layout == null && (schema.isPresent() || !referenced.isEmpty())) {
      layout =
          TableMap.parse(new Bytes(description, columnsAt, description.length), context.mariaDb())
              .map(
                  map ->
                      new ResolvedColumns(
                          map, new RowImage(map.columns()), new RowImage(map.columns())))
              .orElse(null);
    }
    watched = referenced.stream().collect(Collectors.toMap(column -> column, this::indexOf));
    schema.ifPresent(this::planWriter);
    generation = tables.generation();
  }

  private int indexOf(String column) {
    List<LoggedColumn> columns = layout == null ? List.of() : layout.map().columns();
    return IntStream.range(0, columns.size())
        .filter(i -> columns.get(i).name().equalsIgnoreCase(column))
        .findFirst()
        .orElse(-1);
  }

  private void planWriter(TableSchema schema) {
    if (layout == null) {
      tables.lost(name, UNKNOWN_TYPE);
      return;
    }
    try {
      writer = new RowWriter(schema, layout.map(), context.charsets(), context.mariaDb());
    } catch (UnusableRowsException e) {
      tables.lost(name, e.reason());
      return;
    }
    TableTraits traits = TableTraits.of(schema);
    transactional = traits.transactional();
    if (traits.untouched()) {
      tables.altered(name, new TableDraft(schema).touched());
    }
  }

  private void readRows(Event event, Bytes body, boolean watch) {
    Set<String> changed = watch ? new HashSet<>() : Set.of();
    ResolvedColumns known = layout;
    Optional<String> unusable =
        known == null
            ? Optional.of(UNKNOWN_TYPE)
            : tryRows(event, body, known, watch ? changed : null);
    if (unusable.isPresent()) {
      // The rest of the event goes unread, so any referenced column may have changed.
      changed = watch ? watched.keySet() : changed;
      tables.lost(name, unusable.get());
    }
    if (!changed.isEmpty()) {
      context.cascades().updated(name, changed::contains);
    }
  }

  /** Reads the rows, and returns why that failed if it did. */
  private Optional<String> tryRows(
      Event event, Bytes body, ResolvedColumns known, @Nullable Set<String> changed) {
    if (event.isOversized()) {
      return Optional.of(new RowTooLargeException(event.rowBytes()).reason());
    }
    try {
      readRows(event.type(), rowsOf(event, body, known), known, changed);
      return Optional.empty();
    } catch (UnusableRowsException e) {
      return Optional.of(e.reason());
    } catch (RowTooLargeException e) {
      return Optional.of(e.reason());
    } finally {
      known.before().release(NOTHING);
      known.after().release(NOTHING);
    }
  }

  /**
   * Reads a row event's header, and returns its rows. The event has two versions, and either may be
   * compressed.
   */
  private static Bytes rowsOf(Event event, Bytes body, ResolvedColumns layout) {
    int code = event.code();
    if ((code >= 30 && code <= 39) || code >= 169) {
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
    return code >= 166 ? Zlib.unpack(body, event.images()) : body;
  }

  private void readRows(
      EventType type, Bytes rows, ResolvedColumns known, @Nullable Set<String> changed) {
    RowImage before = known.before();
    RowImage after = known.after();
    if (type == EventType.WRITE_ROWS ? after.isEmpty() : before.isEmpty()) {
      throw new UnusableRowsException("a row was logged without any of its columns");
    }
    RowWriter out = writer;
    RowSink sink = out == null ? DiscardingRowSink.INSTANCE : tables.sink().rows(name);
    if (context.mariaDb() && type != EventType.DELETE_ROWS) {
      context.statement().columnsOf(name, after);
    }
    AnnotateRowsEvent.Effect effect =
        type == EventType.UPDATE_ROWS && out != null && context.mariaDb() && !after.isComplete()
            ? context.statement().effectOn(name, after)
            : AnnotateRowsEvent.Effect.UPDATES;
    patches.clear();
    while (rows.hasMore()) {
      if (type == EventType.WRITE_ROWS) {
        after.readRow(rows);
        Objects.requireNonNull(out).insert(after, sink);
      } else if (type == EventType.DELETE_ROWS) {
        before.readRow(rows);
        Objects.requireNonNull(out).delete(before, sink);
      } else {
        before.readRow(rows);
        if (type == EventType.PARTIAL_UPDATE_ROWS) {
          readPatches(rows, known.map().columns());
        }
        after.readRow(rows);
        if (changed != null) {
          noteChanges(before, after, changed);
        }
        if (out != null && effect == AnnotateRowsEvent.Effect.REPLACES) {
          out.delete(before, sink);
          out.insert(after, sink);
        } else if (out != null) {
          if (effect == AnnotateRowsEvent.Effect.UNKNOWN) {
            out.requireNoReplace(before, after);
          }
          out.update(before, after, patches, sink);
        }
      }
    }
  }

  private void noteChanges(RowImage before, RowImage after, Set<String> changed) {
    watched.forEach(
        (column, index) -> {
          if (index < 0 || after.changes(index, before)) {
            changed.add(column);
          }
        });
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
