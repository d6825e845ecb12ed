package io.combline.warehouse.batch;

import io.combline.core.model.TableName;
import io.combline.warehouse.offsets.LoadedVersion;
import io.combline.warehouse.offsets.TableRecord;
import io.combline.warehouse.table.TargetTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Decides which table in the target each job fills. A table follows its rows through renames and
 * when it is dropped, with all that users have given it. A new table of the source inherits the
 * table that had its name, and that table's old rows then go into a copy.
 */
final class TableAssignment {
  private final BatchContext context;
  private final BatchPlan plan;
  private final Map<TargetTable, TableJob> jobsByTable;

  TableAssignment(BatchContext context, BatchPlan plan) {
    this.context = context;
    this.plan = plan;
    this.jobsByTable = plan.jobsByTable();
  }

  void assign() {
    plan.jobs().forEach(TableAssignment::noteRename);
    List<TableJob> arriving =
        plan.jobs().stream().filter(job -> job.isLive() && !job.isInPlace()).toList();
    arriving.stream().filter(job -> job.destination().isManaged()).forEach(this::takeOccupiedName);

    Map<TableName, TargetTable> predecessors = predecessors();
    for (TableJob job : arriving) {
      TargetTable predecessor = predecessors.get(job.table().name());
      boolean copied = job.table().served() != null;
      if (predecessor != null && copied && !job.isInPlace() && !job.hasFailed()) {
        inherit(job, predecessor);
      }
    }
    for (TableJob job : plan.jobs()) {
      if (needsCopyToChangeSchema(job)) {
        job.tryStep(() -> copyOut(job));
      }
    }
  }

  private static void noteRename(TableJob job) {
    job.filledTable()
        .ifPresent(
            table -> {
              TableName name = table.loaded().sourceName();
              if (name != null && !name.equals(job.table().name())) {
                table.put(table.loaded().withFormerName(name));
              }
            });
  }

  private void takeOccupiedName(TableJob job) {
    TargetTable occupant = job.destination();
    TableJob occupantsJob = jobsByTable.get(occupant);
    if (occupantsJob != null && occupantsJob.isLive() && job.filledTable().isPresent()) {
      // Both tables go on in the source, so each keeps its own table and is renamed.
      occupant.put(occupant.loaded().withFormerName(job.table().name()));
    } else {
      inherit(job, occupant);
    }
  }

  /**
   * Returns the tables that a new table would inherit, by the name in the source that it would
   * need.
   */
  private Map<TableName, TargetTable> predecessors() {
    Map<TableName, TargetTable> predecessors = new HashMap<>();
    for (TargetTable table : plan.tables()) {
      TableJob job = jobsByTable.get(table);
      TableName name = job == null ? table.loaded().sourceName() : job.inheritableName();
      if (name != null) {
        // Of two tables that were dropped under one name, the later one has the higher id.
        predecessors.merge(
            name, table, (a, b) -> a.loaded().tableId() > b.loaded().tableId() ? a : b);
      }
    }
    return predecessors;
  }

  private void inherit(TableJob heir, TargetTable predecessor) {
    TableJob previous = jobsByTable.get(predecessor);
    if (previous == null || heir.tryStep(() -> copyOut(previous))) {
      heir.inherit(predecessor);
      jobsByTable.put(predecessor, heir);
    } else {
      previous.fail(
          "Its rows cannot be copied out of the table that " + heir.table().name() + " takes.");
    }
  }

  private boolean needsCopyToChangeSchema(TableJob job) {
    if (!job.fillsTableWithItsRows() || job.schema().equals(job.destination().schema())) {
      return false;
    }
    // A live table that is tied to its schema goes stale instead, since a copy would lack its
    // triggers.
    return !context.dialect().canMoveTablesBetweenSchemas()
        || (!job.isLive() && job.filledTable().orElseThrow().isTiedToSchema());
  }

  /** Gives a job a copy of its table, in the schema where it belongs, and frees the original. */
  private void copyOut(TableJob job) {
    TargetTable original = job.filledTable().orElseThrow();
    original.requireNoAccessPolicy();
    TableRecord record = original.record();
    TargetTable copy = job.destination().schema().createLike(original);
    if (!record.columns().isEmpty()) {
      String copyRows =
          context.dialect().copyRows(copy.qualified(), record.columns(), original.qualified());
      context
          .access()
          .withAllRows(original.qualified(), () -> context.connection().execute(copyRows));
    }
    context.access().protectCopy(copy, original);
    job.restrictDestinationSchema();
    LoadedVersion loaded = original.loaded();
    copy.commit(record.with(loaded.withSourceName(null, !job.isLive())));
    original.eraseConflictKeys();
    original.commit(
        record
            .with(loaded.orphaned().withSourceName(job.inheritableName(), !job.isLive()))
            .copying());
    job.movedTo(copy);
  }
}
