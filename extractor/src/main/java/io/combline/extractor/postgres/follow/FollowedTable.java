package io.combline.extractor.postgres.follow;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import io.combline.extractor.postgres.ddl.SchemaDiff;
import io.combline.extractor.postgres.event.BeginMessage;
import io.combline.extractor.postgres.event.RelationMessage;
import io.combline.extractor.postgres.partition.PartitionProbe;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.PgTable;
import io.combline.extractor.postgres.schema.RemovedPartition;
import io.combline.extractor.postgres.schema.StoredPartition;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One table whose changes are taken from the log. */
final class FollowedTable {
  private final long oid;
  private final WalPosition start;
  private TableSchema schema;

  /** The relations that hold the table's rows, each with the position from which its rows count. */
  private Map<Long, Long> leaves;

  private List<RemovedPartition> removed;
  private @Nullable PartitionDeletes deletes;

  /** The table as the last poll saw it. */
  private @Nullable PgTable polled;

  private List<LabelCheck> labelChecks = List.of();

  /**
   * The schema that the catalog shows, for as long as the log may still have transactions from
   * before the poll that first showed it.
   */
  private @Nullable TableSchema next;

  private long nextByLsn;

  FollowedTable(TableSchema schema, WalPosition start) {
    this.oid = CatalogFingerprint.of(schema).oid();
    this.schema = schema;
    this.start = start;
    this.leaves = leavesOf(schema);
    this.removed = RemovedPartition.of(schema);
  }

  private static Map<Long, Long> leavesOf(TableSchema schema) {
    CatalogFingerprint stored = CatalogFingerprint.of(schema);
    return stored.partitioned()
        ? Stream.concat(
                stored.partitions().stream(),
                RemovedPartition.of(schema).stream().flatMap(one -> one.leaves().stream()))
            .filter(StoredPartition::isLeaf)
            .collect(Collectors.toMap(StoredPartition::oid, StoredPartition::since, Math::min))
        : Map.of(stored.oid(), StoredPartition.OLD);
  }

  long oid() {
    return oid;
  }

  TableName name() {
    return schema.name();
  }

  TableSchema schema() {
    return schema;
  }

  boolean isChanging() {
    return next != null;
  }

  /** Returns whether a partition may or may not have come or gone at the log's position. */
  boolean isUncertain() {
    return !removed.isEmpty() || leaves.values().stream().anyMatch(since -> since > 0);
  }

  List<RemovedPartition> removed() {
    return removed;
  }

  PartitionDeletes deletes(PartitionProbe probe) throws SQLException {
    if (deletes == null) {
      deletes = new PartitionDeletes(this, probe);
    }
    return deletes;
  }

  /** Forgets the other removed partitions, whose rows have been deleted. */
  void keepRemoved(List<RemovedPartition> left, ChangeSink sink) {
    switchTo(with(schema, name(), RemovedPartition.store(left, schema.attributes())), sink);
  }

  /** Returns the ids of the relations that hold this table's rows. */
  Set<Long> leaves() {
    return leaves.keySet();
  }

  List<LabelCheck> labelChecks() {
    return labelChecks;
  }

  /** Returns whether a transaction's changes of one of the leaves are missing from the copy. */
  boolean takes(Long leaf, BeginMessage transaction) {
    return isAfterStart(transaction)
        && transaction.commitLsn() >= leaves.getOrDefault(leaf, Long.MAX_VALUE);
  }

  boolean isAfterStart(BeginMessage transaction) {
    return transaction.commitLsn() >= start.lsn()
        || (start.seen().isPresent() && !start.seen().get().sees(transaction.xid()));
  }

  /**
   * Notes what a poll of the catalog showed, which needs no re-copy.
   *
   * @param atOnce the schema that the table gets before the next transaction
   * @param after the schema that it gets when the log has reached the poll
   * @param end gives a log position after that poll
   */
  void observe(TableSchema atOnce, TableSchema after, PgTable table, LongSupplier end) {
    polled = table;
    labelChecks = LabelCheck.of(schema.columns(), table);
    if (after.equals(atOnce)) {
      next = null;
      return;
    }
    if (next == null || !outline(next).equals(outline(after))) {
      nextByLsn = end.getAsLong();
    }
    next = after;
  }

  /** Leaves out the file numbers, or a table that is truncated all the time would never be due. */
  private static List<?> outline(TableSchema table) {
    return List.of(
        table.columns(),
        CatalogFingerprint.of(table).partitions().stream()
            .map(part -> part.oid() + ":" + part.attachment())
            .collect(Collectors.toSet()));
  }

  /**
   * Returns whether the next schema must take effect, since no row of the old one can come at or
   * after this position.
   */
  private boolean nextIsDue(long lsn) {
    return next != null && lsn >= nextByLsn;
  }

  /** Returns whether {@link #advanceTo} has anything to do. */
  boolean isDue(long lsn) {
    return nextIsDue(lsn) || (!removed.isEmpty() && removed.get(0).until() <= lsn);
  }

  /** Applies what has certainly happened before a position. */
  void advanceTo(long lsn, PartitionProbe probe, ChangeSink sink) throws SQLException {
    if (!removed.isEmpty()) {
      deletes(probe).deleteThrough(nextIsDue(lsn) ? Long.MAX_VALUE : lsn, sink);
    }
    if (nextIsDue(lsn)) {
      switchTo(Objects.requireNonNull(next), sink);
    }
  }

  /** Changes the columns if a row in the log shows that the change has happened by now. */
  void switchToFit(RelationMessage layout, ChangeSink sink) {
    if (next != null && layout.indexes(schema).isEmpty()) {
      stepThatFits(layout).ifPresent(step -> switchTo(step, sink));
    }
  }

  private Optional<TableSchema> stepThatFits(RelationMessage layout) {
    return Optional.ofNullable(next)
        .map(target -> SchemaDiff.towards(target, schema, layout.fields().size()))
        .filter(step -> layout.indexes(step).isPresent());
  }

  /** Returns whether a relation's rows look like this table's. */
  boolean fits(RelationMessage layout) {
    return layout.indexes(schema).isPresent() || stepThatFits(layout).isPresent();
  }

  boolean isPartitioned() {
    return !leaves.containsKey(oid);
  }

  void rename(TableName name, ChangeSink sink) {
    TableName before = name();
    schema = with(schema, name, schema.attributes());
    sink.altered(before, schema);
  }

  private static TableSchema with(
      TableSchema table, TableName name, Map<String, String> attributes) {
    return new TableSchema(
        name,
        table.comment(),
        table.columns(),
        table.key(),
        table.uniqueKeys(),
        table.foreignKeys(),
        table.lastColumnId(),
        false,
        attributes);
  }

  /** Returns whether a schema differs from the present one in more than its name. */
  boolean differsFrom(TableSchema other) {
    return !schema.equals(with(other, name(), other.attributes()));
  }

  /** Changes all but the name, which has a time of its own. */
  void switchTo(TableSchema after, ChangeSink sink) {
    schema = with(after, name(), after.attributes());
    leaves = leavesOf(after);
    removed = RemovedPartition.of(after);
    deletes = null;
    labelChecks = polled == null ? List.of() : LabelCheck.of(after.columns(), polled);
    if (next != null && !differsFrom(next)) {
      next = null;
    }
    sink.altered(name(), schema);
  }
}
