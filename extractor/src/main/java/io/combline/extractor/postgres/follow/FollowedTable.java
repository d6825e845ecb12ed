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

/** One table whose changes are taken from the log. */
final class FollowedTable {
  private final WalPosition start;
  private TableSchema schema;
  private Set<Long> leaves = Set.of();

  /**
   * The schema that the catalog shows, for as long as the log may still have rows of the previous
   * one.
   */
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

  /** Returns the ids of the relations that hold this table's rows. */
  Set<Long> leaves() {
    return leaves;
  }

  /** Returns whether a transaction's changes are missing from the table's copy. */
  boolean takes(int xid, long commitLsn) {
    return commitLsn >= start.lsn() || (start.seen().isPresent() && !start.seen().get().sees(xid));
  }

  /**
   * Notes the schema that a poll of the catalog showed, which needs no re-copy.
   *
   * @param changedBy gives a log position after that poll, by which the change has happened
   */
  void observe(TableSchema now, PgTable table, LongSupplier changedBy) {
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

  /**
   * Returns whether the next schema must take effect, since no row of the old one can come at or
   * after this position.
   */
  boolean nextIsDue(long lsn) {
    return next != null && lsn >= nextByLsn;
  }

  void switchSchema(ChangeSink sink) {
    schema = Objects.requireNonNull(next);
    next = null;
    sink.altered(name(), schema);
  }
}
