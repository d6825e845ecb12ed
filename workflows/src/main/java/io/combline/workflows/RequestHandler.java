package io.combline.workflows;

import io.combline.core.ComblineException;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.Request;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.workflows.capture.Repair;
import io.combline.workflows.capture.Replication;
import io.combline.workflows.commit.Commits;
import io.combline.workflows.delivery.Couriers;
import io.combline.workflows.upkeep.Audit;
import io.combline.workflows.upkeep.CleanUp;
import io.combline.workflows.upkeep.Upkeep;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Does what commands ask of an owner, each on a thread of its own.
 *
 * @param endless whether the owner also works unasked
 */
record RequestHandler(
    Commits commits,
    Replication replication,
    Couriers couriers,
    Upkeep upkeep,
    CleanUp cleanUp,
    Audit audit,
    Repair repair,
    boolean endless) {
  /** Gives the lines that say what was done. */
  List<String> perform(Request request) throws InterruptedException {
    switch (request.kind()) {
      case SYNC -> {
        sync(List.of());
        upkeep.afterSync(endless);
      }
      case CATCH_UP -> {
        audit.takeReports();
        replication.catchUp();
      }
      case RECOPY -> sync(request.tableIds());
      case REPAIR -> {
        repair.run(request.keys(), request.tableIds());
        sync(List.of());
      }
      case MERGE, MERGE_DUE -> {
        audit.checkAll();
        return undamaged(request, upkeep.merge(request));
      }
      case PURGE -> {
        return purge(request);
      }
      case ACCEPT -> {
        replication.accept(request.server());
        sync(List.of());
      }
      case AUDIT -> {
        audit.checkAll();
        commits.awaitPublished();
        couriers.deliverNow();
      }
    }
    return List.of();
  }

  private void sync(List<Long> recopied) throws InterruptedException {
    audit.checkAll();
    commits.retryRefused();
    replication.sync(recopied);
    boolean targetNeedsCopy = couriers.deliverNow();
    // A target's batch may have met a damaged file.
    if (audit.takeReports() || targetNeedsCopy) {
      replication.sync(List.of());
      couriers.deliverNow();
    }
  }

  private List<String> purge(Request request) throws InterruptedException {
    sync(List.of());
    SourceState state = commits.committedState();
    // Earlier tables of the same name hold deleted rows too.
    Set<TableName> names =
        request.tableIds().stream()
            .flatMap(
                id ->
                    state
                        .table(id)
                        .or(
                            () ->
                                Optional.ofNullable(state.dropped().get(id))
                                    .map(DroppedTable::table))
                        .stream())
            .map(Table::name)
            .collect(Collectors.toSet());
    List<String> lines =
        new ArrayList<>(
            cleanUp.forgetDropped(
                kept -> request.tableIds().isEmpty() || names.contains(kept.table().name())));
    if (!lines.isEmpty()) {
      commits.awaitPublished();
      couriers.deliverNow();
    }
    lines.addAll(upkeep.purge(request));
    audit.takeReports();
    cleanUp.eraseNow();
    return lines;
  }

  /** Gives the lines, or throws if one of the request's tables is damaged. */
  private List<String> undamaged(Request request, List<String> lines) throws InterruptedException {
    if (audit.takeReports()) {
      commits.awaitPublished();
    }
    List<String> damaged = new ArrayList<>();
    for (Table table : commits.committedState().sourceTables()) {
      TableFileSet fileSet = table.served();
      if (fileSet != null && fileSet.damage() != null && request.covers(table.id())) {
        damaged.add("Cannot merge %s: %s.".formatted(table.name(), fileSet.damage()));
      }
    }
    if (damaged.isEmpty()) {
      return lines;
    }
    damaged.addAll(0, lines);
    throw ComblineException.check(
        String.join("\n", damaged) + "\n`combline sync` or `run` copies a damaged table again.");
  }
}
