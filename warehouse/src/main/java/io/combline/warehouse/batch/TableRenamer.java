package io.combline.warehouse.batch;

import io.combline.core.ComblineException;
import io.combline.core.model.TableName;
import io.combline.warehouse.access.AccessControl;
import io.combline.warehouse.model.Grant;
import io.combline.warehouse.offsets.LoadedVersion;
import io.combline.warehouse.table.TargetTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Gives the tables their names once they have their rows, and makes sure that a name keeps its
 * protections.
 */
final class TableRenamer {
  private final AccessControl access;
  private final BatchPlan plan;
  private final List<TableJob> waiting;

  /** The former names of all tables, so that most renames need not look through the tables. */
  private final Set<TableName> formerNames = new HashSet<>();

  TableRenamer(BatchContext context, BatchPlan plan) {
    this.access = context.access();
    this.plan = plan;
    this.waiting = new ArrayList<>(plan.jobs().stream().filter(TableJob::shouldMove).toList());
    plan.tables().forEach(table -> formerNames.addAll(table.loaded().formerNames()));
  }

  void renameAll() {
    while (!waiting.isEmpty()) {
      renameAfterBlockers(waiting.remove(waiting.size() - 1));
    }
    forgetTakenNames();
  }

  /** First renames the table that has the name which this job wants. */
  private void renameAfterBlockers(TableJob job) {
    TargetTable start = job.filledTable().orElseThrow();
    Optional<TableJob> blocker =
        job.destination().isManaged()
            ? waiting.stream().filter(other -> other.hasRowsIn(job.destination())).findFirst()
            : Optional.empty();
    if (blocker.isPresent()) {
      // When tables trade names, this one steps aside to a work name, which breaks the cycle.
      if (waiting.stream().anyMatch(other -> other.destination().equals(start))
          && !job.tryDdl(() -> move(job, start.schema().newWorkName()))) {
        return;
      }
      waiting.remove(blocker.get());
      renameAfterBlockers(blocker.get());
    }
    boolean arrived =
        job.tryDdl(() -> vacate(job.destination())) && job.tryDdl(() -> moveToDestination(job));
    if (!arrived && !start.isManaged()) {
      job.tryDdl(() -> move(job, start));
    }
  }

  /** Frees a name, unless its table has rows that are still needed. */
  private void vacate(TargetTable table) {
    table.requireNotForeign();
    if (!table.isManaged()) {
      return;
    }
    TableJob occupant = plan.jobsByTable().get(table);
    if (occupant != null && occupant.hasRowsIn(table)) {
      throw ComblineException.check(
          "Its name is still that of %s, which is stale.".formatted(occupant.table().name()));
    }
    TargetTable aside = table.schema().newWorkName();
    table.moveTo(aside);
    if (occupant != null) {
      occupant.movedTo(aside);
    }
  }

  private void moveToDestination(TableJob job) {
    TargetTable from = job.filledTable().orElseThrow();
    LoadedVersion loaded = from.loaded();
    List<Grant> withheld = new ArrayList<>();
    if (job.isHidden()) {
      withheld.addAll(loaded.withheld());
      withheld.addAll(access.grants(from));
      access.setGrants(from, List.of());
    } else if (!loaded.withheld().isEmpty()) {
      access.restoreGrants(from, loaded.withheld());
    }
    if (job.isLive() && formerNames.contains(job.table().name())) {
      plan.tables().stream()
          .filter(
              previous ->
                  !previous.equals(from)
                      && previous.loaded().formerNames().contains(job.table().name()))
          .forEach(previous -> access.protectName(from, job.isCreated(), previous));
    }
    job.restrictDestinationSchema();
    TableName name = job.sourceName();
    move(job, job.destination());
    job.destination().put(loaded.withWithheld(withheld).withSourceName(name, !job.isLive()));
  }

  private static void move(TableJob job, TargetTable to) {
    TargetTable from = job.filledTable().orElseThrow();
    // The table's conflicts stay under its old name, where the readers of another table could see
    // them.
    from.eraseConflictKeys();
    from.moveTo(to);
    job.movedTo(to);
  }

  /** Once a name has a table again, that table carries the name's protections. */
  private void forgetTakenNames() {
    Set<TableName> taken = new HashSet<>();
    plan.jobs().stream()
        .filter(job -> job.isLive() && job.isInPlace())
        .forEach(job -> taken.add(job.table().name()));
    for (TargetTable table : plan.tables()) {
      List<TableName> free =
          table.loaded().formerNames().stream().filter(name -> !taken.contains(name)).toList();
      table.put(table.loaded().withFormerNames(free));
    }
  }
}
