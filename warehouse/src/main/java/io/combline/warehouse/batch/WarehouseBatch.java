package io.combline.warehouse.batch;

import io.combline.changes.StoredCommit;
import io.combline.core.model.TargetProgress;
import io.combline.warehouse.access.AccessControl;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.WarehouseSettings;
import io.combline.warehouse.offsets.SourceOffset;
import io.combline.warehouse.table.SchemaBatch;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes a target from wherever it stands to one committed state. Changes and new rows are first
 * loaded into work tables. Then one transaction changes every table and the position.
 */
public final class WarehouseBatch {
  private static final Logger LOG = LoggerFactory.getLogger(WarehouseBatch.class);

  private final BatchContext context;
  private final WarehouseConnection connection;
  private final WarehouseDialect dialect;

  public WarehouseBatch(
      WarehouseSettings settings,
      WarehouseConnection connection,
      SourceOffset offset,
      StoredCommit stored,
      BatchMemory memory) {
    this.context =
        new BatchContext(
            settings, connection, AccessControl.of(connection), offset, stored, memory);
    this.connection = connection;
    this.dialect = connection.dialect();
  }

  public TargetProgress run() {
    BatchPlan plan = new BatchPlanner(context).plan();
    new TableAssignment(context, plan).assign();
    plan.jobs().forEach(TableJob::prepare);

    UnusedTables unused = new UnusedTables(context, plan);
    Runnable giveNames =
        () -> {
          new TableRenamer(context, plan).renameAll();
          unused.setAside();
        };
    if (dialect.hasTransactionalDdl()) {
      applyAndCommit(plan.schemas(), plan, giveNames);
    } else {
      // DDL would commit a part of the batch here, so it all waits until the changes are committed.
      transactionScopes(plan).forEach(schemas -> applyAndCommit(schemas, plan, () -> {}));
      plan.jobs().forEach(TableJob::replaceAfterCommit);
      giveNames.run();
      plan.jobs().forEach(TableJob::recordStatus);
      plan.schemas().forEach(schema -> schema.offsets().commit());
    }

    unused.dropOrphans();
    plan.schemas().forEach(SchemaBatch::dropWorkTables);
    expireConflicts(plan);
    if (dialect.needsVacuum()) {
      new Vacuum(context).run(plan);
    }
    return new TargetProgress(
        context.state().commit(),
        context.state().seqno(),
        plan.schemas().stream().mapToLong(schema -> schema.offsets().conflicts()).sum(),
        plan.jobs().stream()
            .filter(TableJob::isLive)
            .collect(Collectors.toMap(job -> job.table().id(), TableJob::progress)),
        Stream.concat(
                plan.jobs().stream().flatMap(job -> job.leftover().stream()),
                unused.leftovers().stream())
            .toList());
  }

  private void expireConflicts(BatchPlan plan) {
    Duration keep = context.settings().keepConflicts();
    if (!context.memory().startExpiringConflicts(keep)) {
      return;
    }
    long before = Math.max(0, context.budget().batchStartMillis() - keep.toMillis());
    for (SchemaBatch schema : plan.schemas()) {
      connection
          .tryStep(() -> schema.offsets().deleteConflictsBefore(before))
          .ifPresent(
              cause ->
                  LOG.warn(
                      "{}: cannot delete the old rows of {} yet. {}",
                      context.source(),
                      schema.conflictsTable(),
                      cause));
    }
  }

  /** Returns the schemas that each transaction writes to. */
  private List<List<SchemaBatch>> transactionScopes(BatchPlan plan) {
    return dialect.hasTransactionsAcrossSchemas()
        ? List.of(plan.schemas())
        : plan.schemas().stream().map(List::of).toList();
  }

  /**
   * @param lastStep runs after the rows have changed, since its locks keep readers out until the
   *     commit
   */
  private void applyAndCommit(List<SchemaBatch> schemas, BatchPlan plan, Runnable lastStep) {
    List<TableJob> jobs =
        plan.jobs().stream().filter(job -> schemas.contains(job.schema())).toList();
    postponeExcess(jobs);
    connection.checkConstraintsAtOnce();
    applyAll(jobs);
    jobs.forEach(TableJob::recordApplied);
    lastStep.run();
    jobs.forEach(TableJob::recordStatus);
    schemas.forEach(schema -> schema.offsets().advance(schema.newConflicts()));
    connection.commit();
    for (SchemaBatch schema : schemas) {
      schema.offsets().committed(schema.newConflicts());
      if (schema.newConflicts() > 0) {
        LOG.warn(
            "{}: {} changes did not find their rows as the source had them. See {}.combline_conflicts, and run `combline verify`.",
            context.source(),
            schema.newConflicts(),
            schema.name());
      }
    }
  }

  /**
   * The tables that are furthest behind go first, so that none starves. A dropped table never
   * waits, since the engine would start no batch for its sake.
   */
  private void postponeExcess(List<TableJob> jobs) {
    jobs.stream()
        .filter(TableJob::changesRows)
        .sorted(Comparator.comparing(TableJob::isLive).thenComparingLong(TableJob::appliedCommit))
        .skip(dialect.maxTablesInTransaction())
        .filter(TableJob::isLive)
        .forEach(TableJob::postpone);
  }

  /**
   * Without savepoints, a table that fails rolls back those that were applied before it. They go to
   * the end of the queue, behind every table that has not been tried. So however many tables fail
   * at their first try, no table is applied more than twice.
   */
  private void applyAll(List<TableJob> jobs) {
    Deque<TableJob> queue = new ArrayDeque<>(jobs);
    List<TableJob> applied = new ArrayList<>();
    while (!queue.isEmpty()) {
      TableJob job = queue.remove();
      if (job.apply()) {
        applied.add(job);
      } else if (!dialect.hasSavepoints()) {
        queue.addAll(applied);
        applied.clear();
      }
    }
  }
}
