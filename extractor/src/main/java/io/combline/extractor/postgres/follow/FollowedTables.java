package io.combline.extractor.postgres.follow;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.LogGapException;
import io.combline.extractor.common.RowSizeLimit;
import io.combline.extractor.postgres.ddl.SchemaDiff;
import io.combline.extractor.postgres.event.BeginMessage;
import io.combline.extractor.postgres.event.RelationMessage;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.TableDescription;
import io.combline.extractor.postgres.server.SqlSession;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives a sink the rows of the followed tables, and the changes that the catalog shows in all
 * selected tables. A table is followed while its changes are taken from the log.
 */
public final class FollowedTables {
  /**
   * The kind of a message of our own that replaces a row too large to read. The table's id follows
   * it.
   */
  public static final byte TOO_LARGE = '!';

  /** A relation as the log last described it. */
  private static final class LoggedRelation {
    private final RelationMessage layout;
    private @Nullable RowWriter writer;

    LoggedRelation(RelationMessage layout) {
      this.layout = layout;
    }
  }

  private final Map<TableName, FollowedTable> followed = new HashMap<>();
  private final Map<Long, FollowedTable> byLeaf = new HashMap<>();
  private final Map<Long, LoggedRelation> logged = new HashMap<>();
  private final RecentWriters writers = new RecentWriters();
  private final Set<FollowedTable> changing = new LinkedHashSet<>();

  /** The names that the sink has heard of. */
  private final Set<TableName> known = new HashSet<>();

  private final Map<TableName, Consumer<ChangeSink>> pendingEvents = new LinkedHashMap<>();

  /**
   * Starts following a table. Its rows are passed on from the next poll of the catalog, which comes
   * before the next transaction.
   */
  public void follow(TableSchema schema, WalPosition start) {
    TableName name = schema.name();
    forget(name);
    pendingEvents.remove(name);
    known.add(name);
    if (schema.unlogged().isPresent()) {
      return;
    }
    if (writers.passedUnseen(CatalogFingerprint.of(schema).relations(), start)) {
      pendingEvents.put(name, sink -> sink.lost(name, "the log had moved on when its copy began"));
    } else {
      followed.put(name, new FollowedTable(schema, start));
    }
  }

  private void forget(TableName name) {
    FollowedTable table = followed.remove(name);
    if (table != null) {
      table.leaves().forEach(leaf -> byLeaf.remove(leaf, table));
      changing.remove(table);
    }
  }

  /**
   * Compares the tables with the catalog. A table that needs a re-copy stops here, before the log
   * reaches the DDL, and so stays at a state that it really had.
   */
  public void compare(List<TableDescription> catalog, SqlSession session, LongSupplier end)
      throws SQLException {
    Set<TableName> gone = new HashSet<>(known);
    for (TableDescription now : catalog) {
      TableName name = now.table().name();
      FollowedTable table = followed.get(name);
      gone.remove(name);
      if (known.add(name)) {
        pendingEvents.put(name, sink -> sink.lost(name, "it is new"));
      } else if (table != null) {
        compare(table, now, session, end);
      }
    }
    for (TableName name : gone) {
      forget(name);
      known.remove(name);
      pendingEvents.put(name, sink -> sink.dropped(name));
    }
    byLeaf.clear();
    followed.values().forEach(table -> table.leaves().forEach(leaf -> byLeaf.put(leaf, table)));
  }

  private void compare(
      FollowedTable table, TableDescription now, SqlSession session, LongSupplier end)
      throws SQLException {
    TableName name = table.name();
    SchemaDiff diff = new SchemaDiff(table.schema(), now);
    Optional<String> reasonToRecopy = diff.reasonToRecopy(partition -> partition.isEmpty(session));
    if (reasonToRecopy.isPresent()) {
      forget(name);
      pendingEvents.put(name, sink -> sink.lost(name, reasonToRecopy.get()));
      return;
    }
    table.observe(diff.after(), now.table(), end);
    if (table.next().isPresent()) {
      changing.add(table);
    } else {
      changing.remove(table);
    }
  }

  /** Returns whether the sink has been told all that the catalog has shown. */
  public boolean settled() {
    return pendingEvents.isEmpty() && changing.isEmpty();
  }

  public boolean hasPendingEvents(long lsn) {
    return !pendingEvents.isEmpty() || changing.stream().anyMatch(table -> table.nextIsDue(lsn));
  }

  public void report(long lsn, ChangeSink sink) {
    if (settled()) {
      return;
    }
    pendingEvents.values().forEach(item -> item.accept(sink));
    pendingEvents.clear();
    changing.stream()
        .filter(table -> table.nextIsDue(lsn))
        .toList()
        .forEach(table -> switchSchema(table, sink));
  }

  private void switchSchema(FollowedTable table, ChangeSink sink) {
    changing.remove(table);
    table.switchSchema(sink);
  }

  public void describe(RelationMessage layout) {
    logged.put(layout.oid(), new LoggedRelation(layout));
  }

  public void row(byte kind, ByteBuffer message, BeginMessage transaction, ChangeSink sink) {
    Long oid = Integer.toUnsignedLong(message.getInt());
    writers.note(oid, transaction.xid());
    FollowedTable table = byLeaf.get(oid);
    if (table == null || !table.takes(transaction.xid(), transaction.commitLsn())) {
      return;
    }
    if (kind == TOO_LARGE) {
      lose(table, RowSizeLimit.REASON, sink);
      return;
    }
    RowWriter writer = writer(table, oid, sink);
    try {
      if (writer == null) {
        lose(table, "the log has rows of it with other columns or another replica identity", sink);
      } else if (!writer.write(kind, message, sink.rows(table.name()))) {
        lose(table, "a row's key changed, and the log lacks the row's large values", sink);
      }
    } catch (OutOfMemoryError e) {
      if (message.limit() <= RowSizeLimit.SMALL_BYTES) {
        throw e;
      }
      lose(table, RowSizeLimit.REASON, sink);
    }
  }

  @SuppressWarnings("ReferenceEquality") // Comparing whole schemas for each row would be slow.
  private @Nullable RowWriter writer(FollowedTable table, Long oid, ChangeSink sink) {
    LoggedRelation relation = logged.get(oid);
    if (relation == null) {
      throw new LogGapException("The log has rows of " + table.name() + " without their columns.");
    }
    if (relation.writer == null || relation.writer.schema() != table.schema()) {
      if (relation.layout.indexes(table.schema()).isEmpty()
          && table.next().flatMap(relation.layout::indexes).isPresent()) {
        switchSchema(table, sink);
      }
      relation.writer =
          relation
              .layout
              .indexes(table.schema())
              .map(indexes -> new RowWriter(table.schema(), indexes))
              .orElse(null);
    }
    return relation.writer;
  }

  public void truncate(ByteBuffer message, BeginMessage transaction, ChangeSink sink) {
    int count = message.getInt();
    message.position(message.position() + 1);
    Set<Long> oids = new LinkedHashSet<>();
    for (int i = 0; i < count; i++) {
      oids.add(Integer.toUnsignedLong(message.getInt()));
    }
    oids.forEach(oid -> writers.note(oid, transaction.xid()));
    for (FollowedTable table :
        oids.stream().map(byLeaf::get).filter(Objects::nonNull).distinct().toList()) {
      if (table.takes(transaction.xid(), transaction.commitLsn())) {
        if (oids.containsAll(table.leaves())) {
          sink.truncated(table.name());
        } else {
          lose(table, "some of its partitions were truncated", sink);
        }
      }
    }
  }

  private void lose(FollowedTable table, String reason, ChangeSink sink) {
    forget(table.name());
    sink.lost(table.name(), reason);
  }
}
