package io.combline.extractor.postgres.follow;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.LogGapException;
import io.combline.extractor.common.RowSizeLimit;
import io.combline.extractor.postgres.ddl.SchemaDiff;
import io.combline.extractor.postgres.event.BeginMessage;
import io.combline.extractor.postgres.event.RelationMessage;
import io.combline.extractor.postgres.partition.CatalogProbe;
import io.combline.extractor.postgres.partition.PartitionDiff;
import io.combline.extractor.postgres.partition.PartitionProbe;
import io.combline.extractor.postgres.partition.PartitionTree;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.ChangeStatistics;
import io.combline.extractor.postgres.schema.Relation;
import io.combline.extractor.postgres.schema.StoredPartition;
import io.combline.extractor.postgres.schema.TableDescription;
import io.combline.extractor.postgres.server.SqlSession;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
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

  /** The same for a row with a character that UTF-8 lacks. */
  public static final byte UNCONVERTIBLE = '?';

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

  /** Maps the id of each partition that has been seen to the id of its table. */
  private final Map<Long, Long> parents = new HashMap<>();

  /** The followed tables whose copies lack a transaction that the reader had already passed. */
  private final Set<TableName> late = new HashSet<>();

  /**
   * What the last poll has found. Each event changes the tables here as it tells the sink, so until
   * then a newer poll can replace them all.
   */
  private final List<Consumer<ChangeSink>> pendingEvents = new ArrayList<>();

  /** This is null until a poll has compared all the tables that are followed now. */
  private @Nullable PartitionProbe probe;

  /**
   * Starts following a table. Its rows are passed on from the next poll of the catalog, which comes
   * before the next transaction.
   */
  public void follow(TableSchema schema, WalPosition start) {
    TableName name = schema.name();
    forget(name);
    pendingEvents.clear();
    probe = null;
    known.add(name);
    CatalogFingerprint stored = CatalogFingerprint.of(schema);
    stored.partitions().forEach(part -> parents.put(part.oid(), stored.oid()));
    if (schema.unlogged().isEmpty()) {
      followed.put(name, new FollowedTable(schema, start));
      if (writers.passedUnseen(stored.relations(), start)) {
        late.add(name);
      }
    }
  }

  private void forget(TableName name) {
    FollowedTable table = followed.remove(name);
    late.remove(name);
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
    PartitionProbe server = new CatalogProbe(session);
    Map<Long, TableName> names =
        catalog.stream()
            .map(one -> one.table().relation())
            .collect(Collectors.toMap(Relation::oid, Relation::name));
    TableRenames renames =
        new TableRenames(
            followed.values().stream()
                .collect(Collectors.toMap(FollowedTable::name, FollowedTable::oid)),
            names);
    Set<TableName> gone = new HashSet<>(known);
    catalog.forEach(now -> renames.formerName(now.table().name()).ifPresent(gone::remove));
    pendingEvents.clear();
    gone.forEach(name -> pendingEvents.add(sink -> drop(name, sink)));
    // A table is renamed even if it is then copied again, so that its private columns stay private.
    renames
        .steps()
        .forEach(step -> pendingEvents.add(sink -> rename(step.from(), step.to(), sink)));
    for (TableDescription now : catalog) {
      TableName name = now.table().name();
      Optional<TableName> former = renames.formerName(name).filter(known::contains);
      FollowedTable table = former.map(followed::get).orElse(null);
      long oid = now.table().relation().oid();
      now.table().descendants().forEach(part -> parents.put(part.oid(), oid));
      if (former.isEmpty()) {
        Optional<TableName> parent = Optional.ofNullable(parents.get(oid)).map(names::get);
        pendingEvents.add(sink -> announce(name, parent, sink));
      } else if (table != null) {
        compare(table, now, server, end);
      }
    }
    probe = server;
    indexLeaves();
  }

  private void compare(
      FollowedTable table, TableDescription now, PartitionProbe server, LongSupplier end)
      throws SQLException {
    TableName name = now.table().name();
    SchemaDiff diff = new SchemaDiff(table.schema(), now);
    Optional<String> reasonToRecopy =
        diff.reasonToRecopy(server, end).or(() -> missedRows(table, diff.partitions()));
    if (reasonToRecopy.isPresent()) {
      pendingEvents.add(sink -> lose(name, reasonToRecopy.get(), sink));
      return;
    }
    diff.deleted()
        .ifPresent(
            rows -> pendingEvents.add(sink -> sink.deleteWhere(name, rows, PartitionDiff.GONE)));
    TableSchema atOnce = diff.atOnce();
    table.observe(atOnce, diff.after(), now.table(), end);
    if (!atOnce.equals(table.schema())) {
      pendingEvents.add(sink -> table.switchTo(atOnce, sink));
    }
    noteChanging(table);
  }

  private void noteChanging(FollowedTable table) {
    if (table.isChanging()) {
      changing.add(table);
    } else {
      changing.remove(table);
    }
  }

  /**
   * The reader may also have passed rows of a partition that was created after a copy's snapshot.
   */
  private Optional<String> missedRows(FollowedTable table, List<StoredPartition> now) {
    boolean missed =
        late.contains(table.name())
            || now.stream()
                .filter(one -> one.since() == 0 && !table.leaves().contains(one.oid()))
                .anyMatch(one -> writers.hasPassed(one.oid()));
    return missed ? Optional.of("the log had moved on when its copy began") : Optional.empty();
  }

  private void indexLeaves() {
    byLeaf.clear();
    followed.values().forEach(table -> table.leaves().forEach(leaf -> byLeaf.put(leaf, table)));
  }

  private void announce(TableName name, Optional<TableName> parent, ChangeSink sink) {
    known.add(name);
    parent.ifPresentOrElse(from -> sink.detached(name, from), () -> sink.lost(name, "it is new"));
  }

  private void drop(TableName name, ChangeSink sink) {
    forget(name);
    known.remove(name);
    sink.dropped(name);
  }

  private void rename(TableName from, TableName to, ChangeSink sink) {
    FollowedTable table = Objects.requireNonNull(followed.remove(from));
    late.remove(from);
    known.remove(from);
    known.add(to);
    followed.put(to, table);
    table.rename(to, sink);
  }

  private void lose(TableName name, String reason, ChangeSink sink) {
    forget(name);
    sink.lost(name, reason);
  }

  public boolean follows(TableName name) {
    return followed.containsKey(name);
  }

  /** Returns whether the sink has been told all that the catalog has shown. */
  public boolean settled() {
    return probe != null && pendingEvents.isEmpty() && changing.isEmpty();
  }

  /**
   * Returns whether a table shows a dropped partition or a new name ahead of its time. The tables
   * agree again when the log has reached the poll that found it.
   */
  public boolean anyAhead() {
    return !changing.isEmpty() && changing.stream().anyMatch(FollowedTable::isAhead);
  }

  public boolean hasPendingEvents(long lsn) {
    return probe != null
        && (!pendingEvents.isEmpty() || changing.stream().anyMatch(table -> table.nextIsDue(lsn)));
  }

  public void report(long lsn, ChangeSink sink) {
    if (settled()) {
      return;
    }
    if (!pendingEvents.isEmpty()) {
      pendingEvents.forEach(item -> item.accept(sink));
      pendingEvents.clear();
      indexLeaves();
    }
    changing.stream()
        .filter(table -> table.nextIsDue(lsn))
        .forEach(table -> table.switchToNext(sink));
    changing.removeIf(table -> !table.isChanging());
  }

  public void describe(RelationMessage layout) {
    logged.put(layout.oid(), new LoggedRelation(layout));
  }

  public void row(byte kind, ByteBuffer message, BeginMessage transaction, ChangeSink sink) {
    Long oid = Integer.toUnsignedLong(message.getInt());
    writers.note(oid, transaction.xid());
    FollowedTable table = byLeaf.get(oid);
    if (table == null || !table.takes(oid, transaction)) {
      return;
    }
    String refusal = refusal(kind, table);
    if (refusal != null) {
      lose(table.name(), refusal, sink);
      return;
    }
    RowWriter writer = writer(table, oid, sink);
    try {
      if (writer == null) {
        lose(
            table.name(),
            "the log has rows of it with other columns or another replica identity",
            sink);
      } else if (!writer.write(kind, message, sink.rows(table.name()))) {
        lose(table.name(), "a row's key changed, and the log lacks the row's large values", sink);
      } else if (kind != 'D' && !hasPresentLabels(table, writer, message, transaction)) {
        lose(table.name(), "a new label of an enum may have been renamed", sink);
      }
    } catch (OutOfMemoryError e) {
      if (message.limit() <= RowSizeLimit.SMALL_BYTES) {
        throw e;
      }
      lose(table.name(), RowSizeLimit.REASON, sink);
    }
  }

  /** Returns why a message of this kind cannot be applied to a table, or null if it can. */
  private static @Nullable String refusal(byte kind, FollowedTable table) {
    return switch (kind) {
      case 'I' -> null;
      case TOO_LARGE -> RowSizeLimit.REASON;
      case UNCONVERTIBLE -> "one of its rows has a character that cannot be converted to UTF-8";
      default ->
          ChangeStatistics.isAppendOnly(table.schema())
              ? "it is listed under append_only, but the log has an update or delete"
              : null;
    };
  }

  private static boolean hasPresentLabels(
      FollowedTable table, RowWriter writer, ByteBuffer message, BeginMessage transaction) {
    for (LabelCheck check : table.labelChecks()) {
      Optional<String> value = writer.newValue(check.column(), message);
      if (value.isPresent() && !check.accepts(value.get(), transaction.xid())) {
        return false;
      }
    }
    return true;
  }

  @SuppressWarnings("ReferenceEquality") // Comparing whole schemas for each row would be slow.
  private @Nullable RowWriter writer(FollowedTable table, Long oid, ChangeSink sink) {
    LoggedRelation relation = logged.get(oid);
    if (relation == null) {
      throw new LogGapException("The log has rows of " + table.name() + " without their columns.");
    }
    if (relation.writer == null || relation.writer.schema() != table.schema()) {
      table.switchToFit(relation.layout, sink);
      noteChanging(table);
      relation.writer =
          relation
              .layout
              .indexes(table.schema())
              .map(indexes -> new RowWriter(table.schema(), indexes))
              .orElse(null);
    }
    return relation.writer;
  }

  public void truncate(ByteBuffer message, BeginMessage transaction, ChangeSink sink)
      throws SQLException {
    int count = message.getInt();
    message.position(message.position() + 1);
    Set<Long> oids = new LinkedHashSet<>();
    for (int i = 0; i < count; i++) {
      oids.add(Integer.toUnsignedLong(message.getInt()));
    }
    oids.forEach(oid -> writers.note(oid, transaction.xid()));
    for (FollowedTable table :
        oids.stream().map(byLeaf::get).filter(Objects::nonNull).distinct().toList()) {
      Set<Long> emptied =
          oids.stream().filter(oid -> table.takes(oid, transaction)).collect(Collectors.toSet());
      if (emptied.containsAll(table.leaves())) {
        sink.truncated(table.name());
      } else if (!emptied.isEmpty()) {
        String reason = "some of its partitions were truncated";
        PartitionTree.rowsOf(
                emptied, CatalogFingerprint.of(table.schema()), Objects.requireNonNull(probe))
            .ifPresentOrElse(
                rows -> sink.deleteWhere(table.name(), rows, reason),
                () ->
                    lose(
                        table.name(),
                        reason + ", and only the server can tell which rows they had",
                        sink));
      }
    }
  }
}
