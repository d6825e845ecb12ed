package io.combline.extractor.mysql.ddl;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.follow.Lookups;
import io.combline.extractor.mysql.position.FileOffset;
import io.combline.extractor.mysql.schema.StoredPartitioning;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Gives the catalog's partitions to the followed tables whose schemas lack them, as those that
 * format 1 stored do. The catalog shows the end of the log. So its answer is stored only once the
 * reader has got that far, and only for the tables that no DDL has named on the way.
 */
public final class PartitionAdoption {
  private final FollowedTables tables;
  private final Lookups lookups;
  private final String server;
  private final Map<TableName, String> clauses = new HashMap<>();
  private @Nullable FileOffset due;

  /**
   * @param server the id of the server whose log is read
   */
  public PartitionAdoption(FollowedTables tables, Lookups lookups, String server) {
    this.tables = tables;
    this.lookups = lookups;
    this.server = server;
  }

  /** Reads the catalog the first time that it is called, which must be before any transaction. */
  public void lookUp() {
    if (due == null) {
      Lookups.Described found = lookups.describePartitioned(this::lacksPartitions);
      due = found.asOf().fileOffset();
      if (found.asOf().server().equals(server)) {
        found
            .tables()
            .forEach((name, now) -> clauses.put(name, StoredPartitioning.of(now).clause()));
        clauses.values().removeIf(String::isEmpty);
      }
    }
  }

  private boolean lacksPartitions(TableName table) {
    return tables
        .schema(table)
        .filter(one -> StoredPartitioning.of(one).clause().isEmpty())
        .isPresent();
  }

  /** Forgets the tables that a statement of DDL may have changed. */
  void changedBy(LoggedStatement statement) {
    if (!clauses.isEmpty()) {
      clauses.keySet().removeAll(statement.possibleTables(1, Integer.MAX_VALUE));
    }
  }

  /** Stores what is due at the start or the end of a transaction. */
  public void reach(String file, long offset) {
    if (clauses.isEmpty() || due == null || new FileOffset(file, offset).isBefore(due)) {
      return;
    }
    tables.applyStatement(
        () -> clauses.keySet().stream().filter(this::lacksPartitions).forEach(this::adopt));
    clauses.clear();
  }

  private void adopt(TableName name) {
    TableSchema table = tables.schema(name).orElseThrow();
    tables.altered(
        name,
        StoredPartitioning.of(table).withClause(clauses.getOrDefault(name, "")).applyTo(table));
  }
}
