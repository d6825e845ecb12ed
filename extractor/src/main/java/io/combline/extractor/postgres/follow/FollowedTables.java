package io.combline.extractor.postgres.follow;

import io.combline.core.model.RowFilter;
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

    /** The tables whose histories are known to need none of its rows. */
    private final Set<FollowedTable> unconcerned = new HashSet<>();

    LoggedRelation(RelationMessage layout) {
      this.layout = layout;
    }
  }

  private final Map<TableName, FollowedTable> followed = new HashMap<>();

  /** A detached partition's rows may be due to its former table, and later ones to another. */
  private final Map<Long, List<FollowedTable>> byLeaf = new HashMap<>();

  private final Set<FollowedTable> partitioned = new HashSet<>();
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

  /** A table keeps its name until the log has a row under the new one, or has reached the poll. */
  private TableRenames renames = new TableRenames(Map.of(), Map.of());

  private long renamesByLsn;
  private final PendingDrops drops = new PendingDrops();

  /** Maps each new table that was a partition to the id of the table that it was in. */
  private final Map<TableName, Long> formerParents = new HashMap<>();

  /** The name of each selected table at the last poll, by its id. */
  private Map<Long, TableName> names = Map.of();

  /** The new tables whose names a followed table has yet to give up. */
  private final Set<TableName> successors = new HashSet<>();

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
    drops.forget(name);
    if (table != null) {
      // The lists are replaced, since a row may be going through one of them.
      table
          .leaves()
          .forEach(
              leaf ->
                  byLeaf.computeIfPresent(
                      leaf,
                      (same, all) -> all.stream().filter(other -> !other.equals(table)).toList()));
      changing.remove(table);
      partitioned.remove(table);
    }
  }

  /**
   * Compares the tables with the catalog. A table that needs a re-copy stops here, before the log
   * reaches the DDL, and so stays at a state that it really had.
   */
  public void compare(List<TableDescription> catalog, SqlSession session, LongSupplier end)
      throws SQLException {
    PartitionProbe fresh = new CatalogProbe(session);
    names =
        catalog.stream()
            .map(one -> one.table().relation())
            .collect(Collectors.toMap(Relation::oid, Relation::name));
    TableRenames before = renames;
    renames =
        new TableRenames(
            followed.values().stream()
                .collect(Collectors.toMap(FollowedTable::name, FollowedTable::oid)),
            names);
    if (!before.waiting().entrySet().containsAll(renames.waiting().entrySet())) {
      renamesByLsn = end.getAsLong();
    }
    successors.clear();
    formerParents.clear();
    Set<TableName> gone = new HashSet<>(known);
    catalog.forEach(now -> renames.formerName(now.table().name()).ifPresent(gone::remove));
    pendingEvents.clear();
    drops.observe(
        gone.stream().filter(this::needsNoCatalog).collect(Collectors.toSet()),
        names.values(),
        end);
    gone.forEach(name -> pendingEvents.add(sink -> dropUnlessItWaits(name, sink)));
    for (TableName name : renames.waiting().keySet()) {
      pendingEvents.add(sink -> renameUnlessCurrent(name, sink));
    }
    for (TableDescription now : catalog) {
      TableName name = now.table().name();
      Optional<TableName> former = renames.formerName(name).filter(known::contains);
      FollowedTable table = former.map(followed::get).orElse(null);
      long oid = now.table().relation().oid();
      now.table().descendants().forEach(part -> parents.put(part.oid(), oid));
      if (former.isEmpty()) {
        Optional.ofNullable(parents.get(oid)).ifPresent(parent -> formerParents.put(name, parent));
        if (renames.waiting().containsKey(name)) {
          successors.add(name);
        } else {
          pendingEvents.add(sink -> announce(name, sink));
        }
      } else if (table != null) {
        compare(table, now, fresh, end);
      }
    }
    probe = fresh;
    indexLeaves();
  }

  /** Returns whether a table's rows in the log can be read with its schema alone. */
  private boolean needsNoCatalog(TableName name) {
    FollowedTable table = followed.get(name);
    return table != null && !late.contains(name) && !table.isChanging() && !table.isUncertain();
  }

  private void compare(
      FollowedTable table, TableDescription now, PartitionProbe fresh, LongSupplier end)
      throws SQLException {
    SchemaDiff diff = new SchemaDiff(table.schema(), now);
    Optional<String> reasonToRecopy =
        diff.reasonToRecopy(fresh, end).or(() -> missedRows(table, diff.partitions()));
    if (reasonToRecopy.isPresent()) {
      pendingEvents.add(sink -> lose(table, reasonToRecopy.get(), sink));
      return;
    }
    TableSchema atOnce = diff.atOnce();
    table.observe(atOnce, diff.after(), now.table(), end);
    if (table.differsFrom(atOnce)) {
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
    for (FollowedTable table : followed.values()) {
      for (Long leaf : table.leaves()) {
        byLeaf.computeIfAbsent(leaf, unused -> new ArrayList<>()).add(table);
      }
      if (table.isPartitioned()) {
        partitioned.add(table);
      }
    }
  }

  private void announce(TableName name, ChangeSink sink) {
    known.add(name);
    Optional.ofNullable(formerParents.get(name))
        .flatMap(
            oid ->
                followed.values().stream()
                    .filter(table -> table.oid() == oid)
                    .map(FollowedTable::name)
                    .findFirst()
                    .or(() -> Optional.ofNullable(names.get(oid))))
        .ifPresentOrElse(from -> sink.detached(name, from), () -> sink.lost(name, "it is new"));
  }

  private void dropUnlessItWaits(TableName name, ChangeSink sink) {
    if (!drops.has(name) || !sink.isCurrent(name)) {
      drop(name, sink);
    }
  }

  private void drop(TableName name, ChangeSink sink) {
    forget(name);
    known.remove(name);
    sink.dropped(name);
  }

  /** A copy reads a table by its name, so it cannot wait for the log. */
  private void renameUnlessCurrent(TableName table, ChangeSink sink) {
    if (!sink.isCurrent(table)) {
      rename(table, sink);
    }
  }

  /** Gives a table its new name, if it has one. */
  private void rename(TableName table, ChangeSink sink) {
    for (TableRenames.Step step : renames.take(table)) {
      rename(step.from(), step.to(), sink);
      if (successors.remove(step.from())) {
        announce(step.from(), sink);
      }
    }
  }

  private void rename(TableName from, TableName to, ChangeSink sink) {
    if (drops.has(to)) {
      drop(to, sink);
    }
    FollowedTable table = Objects.requireNonNull(followed.remove(from));
    late.remove(from);
    known.remove(from);
    known.add(to);
    followed.put(to, table);
    table.rename(to, sink);
  }

  /**
   * A table is renamed even if it is then copied again, so that its private columns stay private.
   */
  private void lose(FollowedTable table, String reason, ChangeSink sink) {
    boolean gone = drops.has(table.name());
    rename(table.name(), sink);
    forget(table.name());
    sink.lost(table.name(), reason);
    if (gone) {
      drop(table.name(), sink);
    }
  }

  public boolean follows(TableName name) {
    return followed.containsKey(name);
  }

  /** Returns whether the sink has been told all that the catalog has shown. */
  public boolean settled() {
    return probe != null
        && pendingEvents.isEmpty()
        && changing.isEmpty()
        && drops.isEmpty()
        && renames.waiting().isEmpty();
  }

  /**
   * Returns whether a rename, a drop or a change of partitions may or may not have happened at the
   * log's position. The tables certainly agree when the log has reached the poll that found it.
   */
  public boolean isUncertain() {
    return !renames.waiting().isEmpty()
        || !drops.isEmpty()
        || (!changing.isEmpty() && changing.stream().anyMatch(FollowedTable::isUncertain));
  }

  private boolean renamesAreDue(long lsn) {
    return !renames.waiting().isEmpty() && lsn >= renamesByLsn;
  }

  public boolean hasPendingEvents(long lsn) {
    return probe != null
        && (!pendingEvents.isEmpty()
            || renamesAreDue(lsn)
            || !drops.due(lsn).isEmpty()
            || changing.stream().anyMatch(table -> table.isDue(lsn)));
  }

  public void report(long lsn, ChangeSink sink) throws SQLException {
    if (settled()) {
      return;
    }
    if (!pendingEvents.isEmpty()) {
      pendingEvents.forEach(item -> item.accept(sink));
      pendingEvents.clear();
      indexLeaves();
    }
    drops.due(lsn).forEach(name -> drop(name, sink));
    if (renamesAreDue(lsn)) {
      List.copyOf(renames.waiting().keySet()).forEach(name -> rename(name, sink));
    }
    for (FollowedTable table : changing.stream().filter(one -> one.isDue(lsn)).toList()) {
      try {
        table.advanceTo(lsn, Objects.requireNonNull(probe), sink);
      } catch (RowFilter.UndecidedException e) {
        lose(table, PartitionDiff.GONE + PartitionDiff.UNDECIDED, sink);
      }
    }
    changing.removeIf(table -> !table.isChanging());
  }

  public void describe(RelationMessage layout) {
    logged.put(layout.oid(), new LoggedRelation(layout));
  }

  public void row(byte kind, ByteBuffer message, BeginMessage transaction, ChangeSink sink)
      throws SQLException {
    Long oid = Integer.toUnsignedLong(message.getInt());
    writers.note(oid, transaction.xid());
    int start = message.position();
    boolean taken = false;
    for (FollowedTable table : byLeaf.getOrDefault(oid, List.of())) {
      if (table.takes(oid, transaction)) {
        taken = true;
        row(table, oid, kind, message.position(start), transaction, sink);
      }
    }
    if (!taken && !partitioned.isEmpty()) {
      skip(oid, transaction, sink);
    }
  }

  /**
   * A skipped row may be of a partition that came and went between two polls, or that was attached
   * and emptied. Its table ends up right without it, but a history has to show a gap.
   */
  private void skip(Long oid, BeginMessage transaction, ChangeSink sink) throws SQLException {
    LoggedRelation relation = logged.get(oid);
    if (relation == null || relation.unconcerned.containsAll(partitioned)) {
      return;
    }
    for (FollowedTable table : List.copyOf(partitioned)) {
      if (table.isAfterStart(transaction)
          && relation.unconcerned.add(table)
          && (sink.keepsHistory(table.name()) || drops.has(table.name()))
          && (table.leaves().contains(oid)
              || (parents.getOrDefault(oid, table.oid()) == table.oid()
                  && table.fits(relation.layout)
                  && Objects.requireNonNull(probe).mayHaveMovedSince(oid, transaction.xid())))) {
        lose(
            table,
            "its history would lack the rows of "
                + relation.layout.name()
                + ", which may have been its partition for a while",
            sink);
      }
    }
  }

  private void row(
      FollowedTable table,
      Long oid,
      byte kind,
      ByteBuffer message,
      BeginMessage transaction,
      ChangeSink sink)
      throws SQLException {
    if (!drops.isEmpty() && hasLeftSelection(table, oid)) {
      drop(table.name(), sink);
      return;
    }
    String refusal = refusal(kind, table);
    if (refusal != null) {
      lose(table, refusal, sink);
      return;
    }
    RowWriter writer = writer(table, oid, sink);
    try {
      if (writer != null && deletesPartition(table, oid, writer, kind, message, sink)) {
        noteChanging(table);
        if (table.takes(oid, transaction)) {
          row(table, oid, kind, message, transaction, sink);
        }
      } else if (writer == null) {
        lose(table, "the log has rows of it with other columns or another replica identity", sink);
      } else if (!writer.write(kind, message, sink.rows(table.name()))) {
        lose(table, "a row's key changed, and the log lacks the row's large values", sink);
      } else if (kind != 'D' && !hasPresentLabels(table, writer, message, transaction)) {
        lose(table, "a new label of an enum may have been renamed", sink);
      }
    } catch (RowFilter.UndecidedException e) {
      lose(table, PartitionDiff.GONE + PartitionDiff.UNDECIDED, sink);
    } catch (OutOfMemoryError e) {
      if (message.limit() <= RowSizeLimit.SMALL_BYTES) {
        throw e;
      }
      lose(table, RowSizeLimit.REASON, sink);
    }
  }

  /** A table that the catalog lacks may only have got a name that is not selected. */
  private boolean hasLeftSelection(FollowedTable table, Long oid) {
    LoggedRelation relation = logged.get(oid);
    return drops.has(table.name())
        && oid == table.oid()
        && relation != null
        && !relation.layout.name().equals(table.name());
  }

  /** Deletes the rows of a removed partition if a change shows that they are gone by now. */
  private boolean deletesPartition(
      FollowedTable table,
      Long oid,
      RowWriter writer,
      byte kind,
      ByteBuffer message,
      ChangeSink sink)
      throws SQLException {
    if (table.removed().isEmpty()) {
      return false;
    }
    PartitionDeletes deletes = table.deletes(Objects.requireNonNull(probe));
    return deletes.watches(oid) && deletes.deleteBefore(oid, writer.peek(kind, message), sink);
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
      if (oid == table.oid()
          && relation.layout.name().equals(renames.waiting().get(table.name()))) {
        rename(table.name(), sink);
      }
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
        oids.stream()
            .flatMap(oid -> byLeaf.getOrDefault(oid, List.of()).stream())
            .distinct()
            .toList()) {
      Set<Long> emptied =
          oids.stream().filter(oid -> table.takes(oid, transaction)).collect(Collectors.toSet());
      if (emptied.isEmpty()) {
        continue;
      }
      String reason = "some of its partitions were truncated";
      if (hasLeftSelection(table, table.oid())) {
        drop(table.name(), sink);
      } else if (emptied.containsAll(table.leaves())) {
        sink.truncated(table.name());
      } else if (drops.has(table.name())) {
        lose(table, reason + PartitionDiff.UNDECIDED, sink);
      } else {
        try {
          table.deletes(Objects.requireNonNull(probe)).truncate(emptied, reason, sink);
        } catch (RowFilter.UndecidedException e) {
          lose(table, reason + PartitionDiff.UNDECIDED, sink);
        }
      }
    }
  }
}
