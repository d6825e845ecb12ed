package io.combline.extractor.postgres.follow;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.PgTable;
import io.combline.extractor.postgres.schema.Relation;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One table whose rows are passed on. */
final class FollowedTable {
  private final WalPosition start;
  private TableSchema schema;
  private Set<Long> leaves = Set.of();

  /** The schema that the catalog shows, while the log may still have rows of the one before. */
  private @Nullable TableSchema next;

  private long nextByLsn;

  FollowedTable(TableSchema schema, WalPosition start) {
    this.schema = schema;
    this.start = start;
  }

  TableName name() {
    return schema.name();
  }

  TableSchema schema() {
    return schema;
  }

  Optional<TableSchema> next() {
    return Optional.ofNullable(next);
  }

  /** The relations whose rows are this table's. */
  Set<Long> leaves() {
    return leaves;
  }

  /** Whether a transaction's changes are missing from the table's copy. */
  boolean takes(int xid, long commitLsn) {
    return commitLsn >= start.lsn() || (start.seen().isPresent() && !start.seen().get().sees(xid));
  }

  /**
   * Notes a harmless look at the catalog.
   *
   * @param changedBy gives a place in the log after that look
   */
  void saw(TableSchema now, PgTable table, LongSupplier changedBy) {
    leaves = table.leaves().stream().map(Relation::oid).collect(Collectors.toSet());
    if (now.equals(schema)) {
      next = null;
      return;
    }
    if (now.columns().equals(schema.columns())) {
      nextByLsn = 0;
    } else if (next == null || !next.columns().equals(now.columns())) {
      nextByLsn = changedBy.getAsLong();
    }
    next = now;
  }

  /** Whether no row of the old schema can come at or after that place. */
  boolean nextIsDue(long lsn) {
    return next != null && lsn >= nextByLsn;
  }

  void switchSchema(ChangeSink sink) {
    schema = Objects.requireNonNull(next);
    next = null;
    sink.altered(name(), schema);
  }
}
