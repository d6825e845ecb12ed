package io.combline.warehouse.batch;

import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.TargetProgress;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.offsets.TableRecord;
import io.combline.warehouse.table.TargetTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Empties or drops the tables whose rows no job needs any more, and reports those where that fails.
 */
final class UnusedTables {
  private static final Logger LOG = LoggerFactory.getLogger(UnusedTables.class);
  private static final String EMPTIED = "it is empty, and waits for a table of its old name";

  private final BatchContext context;
  private final WarehouseConnection connection;
  private final BatchPlan plan;

  /** The tables that no table of the source will inherit. */
  private final List<TargetTable> orphans = new ArrayList<>();

  private final List<TargetProgress.Leftover> leftovers = new ArrayList<>();

  UnusedTables(BatchContext context, BatchPlan plan) {
    this.context = context;
    this.connection = context.connection();
    this.plan = plan;
  }

  /**
   * Empties the unused tables that may yet be inherited, and notes the others for {@link
   * #dropOrphans}. It runs after the renames.
   */
  void setAside() {
    Map<TargetTable, TableJob> jobsByTable = plan.jobsByTable();
    Set<TargetTable> destinations = new HashSet<>();
    Set<TableName> awaited = new HashSet<>();
    for (TableJob job : plan.jobs()) {
      destinations.add(job.destination());
      if (!job.isLive() || !job.isInPlace()) {
        awaited.add(job.table().name());
      }
    }
    // The target may come to select these again.
    context.state().sourceTables().stream()
        .filter(table -> !context.selects(table))
        .forEach(table -> awaited.add(table.name()));
    for (TargetTable table : plan.tables()) {
      TableJob job = jobsByTable.get(table);
      if (destinations.contains(table) || (job != null && job.hasRowsIn(table))) {
        continue;
      }
      if (job != null || awaited.contains(table.loaded().sourceName())) {
        keepEmpty(table, job);
      } else {
        orphans.add(table);
      }
    }
    plan.schemas()
        .forEach(
            schema ->
                schema.offsets().removeEmpty(name -> destinations.contains(schema.table(name))));
  }

  /**
   * Runs after the batch's commit, with a transaction for each table, since one could not hold the
   * locks of thousands.
   */
  void dropOrphans() {
    for (TargetTable table : orphans) {
      connection.checkConstraintsAtOnce();
      drop(table);
      table.schema().offsets().commit();
    }
  }

  /** Returns the tables that still show rows which they should not. */
  List<TargetProgress.Leftover> leftovers() {
    return leftovers;
  }

  /**
   * Keeps a table under a work name and without its rows, for the sake of what users have given it.
   */
  private void keepEmpty(TargetTable table, @Nullable TableJob heir) {
    if (EMPTIED.equals(table.record().reason())) {
      return;
    }
    TargetTable aside = table.schema().newWorkName();
    connection
        .tryDdl(
            () -> {
              table.moveTo(aside);
              if (heir != null) {
                heir.movedTo(aside);
              }
            })
        .ifPresentOrElse(
            cause -> noteLeftover(table, "It cannot be set aside. " + cause),
            () -> empty(aside, EMPTIED));
  }

  private void drop(TargetTable table) {
    Optional<String> failure =
        connection.tryDdl(
            () -> {
              table.eraseConflictKeys();
              table.drop();
            });
    if (failure.isEmpty()) {
      table.schema().offsets().remove(table.name());
      return;
    }
    String cause = "The source no longer has it, but it cannot be dropped. " + failure.get();
    String emptied = cause + " It is empty now.";
    if (!table.loaded().dropped()) {
      noteLeftover(table, cause);
    } else if (!emptied.equals(table.record().reason())) {
      // A dropped table's rows may be kept no longer, even if someone has a view of it.
      empty(table, emptied);
    }
  }

  private void empty(TargetTable table, String reason) {
    connection
        .tryDdl(
            () -> {
              table.requireNoCascade();
              context.access().withAllRows(table.qualified(), table::deleteAllRows);
            })
        .ifPresentOrElse(
            cause -> noteLeftover(table, "Its rows cannot be deleted. " + cause),
            () -> markStale(table, reason, 0));
  }

  private void noteLeftover(TargetTable table, String reason) {
    long earlier = table.record().behindSinceMillis();
    long since = earlier > 0 ? earlier : context.budget().batchStartMillis();
    markStale(table, reason, since);
    leftovers.add(new TargetProgress.Leftover(table.qualified(), reason, since));
  }

  private void markStale(TargetTable table, String reason, long sinceMillis) {
    TableRecord record = table.record();
    if (!reason.equals(record.reason()) && !reason.equals(EMPTIED)) {
      LOG.warn("{}: {}: {}", context.source(), table.qualified(), reason);
    }
    table.put(
        record.with(table.loaded().orphaned()).behind(Table.State.STALE, reason, sinceMillis));
  }
}
