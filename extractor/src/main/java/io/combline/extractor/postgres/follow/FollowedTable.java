package io.combline.extractor.postgres.follow;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import io.combline.extractor.postgres.ddl.SchemaDiff;
import io.combline.extractor.postgres.event.BeginMessage;
import io.combline.extractor.postgres.event.RelationMessage;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.PgTable;
import io.combline.extractor.postgres.schema.StoredPartition;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One table whose changes are taken from the log. */
final class FollowedTable {
  private final long oid;
  private final WalPosition start;
  private TableSchema schema;

  /** The relations that hold the table's rows, each with the position from which its rows count. */
  private Map<Long, Long> leaves;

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
  }

  private static Map<Long, Long> leavesOf(TableSchema schema) {
    CatalogFingerprint stored = CatalogFingerprint.of(schema);
    return stored.partitioned()
        ? stored.partitions().stream()
            .filter(StoredPartition::isLeaf)
            .collect(Collectors.toMap(StoredPartition::oid, StoredPartition::since))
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

  boolean isAhead() {
    return schema.attributes().containsKey(SchemaDiff.AHEAD);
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
    long lsn = transaction.commitLsn();
    return (lsn >= start.lsn()
            || (start.seen().isPresent() && !start.seen().get().sees(transaction.xid())))
        && lsn >= leaves.getOrDefault(leaf, Long.MAX_VALUE);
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
        table.name(),
        table.columns(),
        CatalogFingerprint.of(table).partitions().stream()
            .map(part -> part.oid() + ":" + part.attachment())
            .collect(Collectors.toSet()));
  }

  /**
   * Returns whether the next schema must take effect, since no row of the old one can come at or
   * after this position.
   */
  boolean nextIsDue(long lsn) {
    return next != null && lsn >= nextByLsn;
  }

  void switchToNext(ChangeSink sink) {
    switchTo(Objects.requireNonNull(next), sink);
  }

  /** Changes the columns if a row in the log shows that the change has happened by now. */
  void switchToFit(RelationMessage layout, ChangeSink sink) {
    if (next != null && layout.indexes(schema).isEmpty()) {
      TableSchema step = SchemaDiff.towards(next, schema, layout.fields().size());
      if (layout.indexes(step).isPresent()) {
        switchTo(step, sink);
      }
    }
  }

  /** Changes only the name. What the poll showed follows in the same transaction. */
  void rename(TableName name, ChangeSink sink) {
    TableName before = name();
    schema =
        new TableSchema(
            name,
            schema.comment(),
            schema.columns(),
            schema.key(),
            schema.uniqueKeys(),
            schema.foreignKeys(),
            schema.lastColumnId(),
            false,
            schema.attributes());
    sink.altered(before, schema);
  }

  void switchTo(TableSchema after, ChangeSink sink) {
    TableName before = name();
    schema = after;
    leaves = leavesOf(after);
    labelChecks = polled == null ? List.of() : LabelCheck.of(after.columns(), polled);
    if (after.equals(next)) {
      next = null;
    }
    sink.altered(before, after);
  }
}
