package io.combline.engine;

import io.combline.core.ComblineException;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.Request;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.spi.Maintenance;
import io.combline.engine.commit.Committer;
import io.combline.engine.commit.Publisher;
import io.combline.engine.delivery.TargetAppliers;
import io.combline.engine.maintenance.CleanUp;
import io.combline.engine.maintenance.HourFlagger;
import io.combline.engine.maintenance.Housekeeping;
import io.combline.engine.maintenance.StorageAudit;
import io.combline.engine.maintenance.TransactionTrimmer;
import io.combline.engine.replication.Repair;
import io.combline.engine.replication.Replicator;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Carries out commands such as {@code sync} in the owner. Each request runs on its own thread,
 * which waits for the owner's jobs.
 */
final class RequestHandler {
  private final Committer committer;
  private final Publisher publisher;
  private final Replicator replicator;
  private final TargetAppliers targets;
  private final Maintenance maintenance;
  private final CleanUp cleanUp;
  private final StorageAudit audit;
  private final HourFlagger flagger;
  private final TransactionTrimmer trimmer;
  private final Repair repair;

  /** Whether the owner also works without being asked. */
  private final boolean continuous;

  RequestHandler(
      Committer committer,
      Publisher publisher,
      Replicator replicator,
      TargetAppliers targets,
      Housekeeping housekeeping,
      Repair repair,
      boolean continuous) {
    this.committer = committer;
    this.publisher = publisher;
    this.replicator = replicator;
    this.targets = targets;
    this.maintenance = housekeeping.maintenance();
    this.cleanUp = housekeeping.cleanUp();
    this.audit = housekeeping.audit();
    this.flagger = housekeeping.flagger();
    this.trimmer = housekeeping.trimmer();
    this.repair = repair;
    this.continuous = continuous;
  }

  /** Returns the lines that tell the user what was done. */
  List<String> perform(Request request) throws InterruptedException {
    List<String> lines = dispatch(request);
    trimmer.afterCommand(request.kind() == Request.Kind.MERGE && request.tableIds().isEmpty());
    cleanUp.sweep();
    return lines;
  }

  private List<String> dispatch(Request request) throws InterruptedException {
    switch (request.kind()) {
      case SYNC -> {
        sync(List.of());
        maintenance.afterSync(continuous);
      }
      case CATCH_UP -> {
        audit.takeReports();
        replicator.catchUp();
      }
      case RECOPY -> sync(request.tableIds());
      case SNAPSHOT -> replicator.renewSnapshots(request.tableIds());
      case REPAIR -> {
        repair.run(request.keys(), request.tableIds());
        sync(List.of());
      }
      case MERGE, MERGE_DUE -> {
        audit.checkAll();
        return undamaged(request, maintenance.merge(request));
      }
      case PURGE -> {
        return purge(request);
      }
      case ACCEPT -> {
        replicator.accept(request.server());
        sync(List.of());
      }
      case AUDIT -> {
        audit.checkAll();
        committer.awaitPublished();
        targets.deliverNow();
      }
    }
    return List.of();
  }

  private void sync(List<Long> recopied) throws InterruptedException {
    audit.checkAll();
    // Any other owner has compared Hive with the state as it started.
    if (continuous) {
      publisher.auditNow();
    }
    publisher.retryRefused();
    replicator.sync(recopied);
    boolean targetNeedsCopy = targets.deliverNow();
    // A target's batch may have met a damaged file.
    if (audit.takeReports() || targetNeedsCopy) {
      replicator.sync(List.of());
      targets.deliverNow();
    }
    flagger.afterSync();
  }

  private List<String> purge(Request request) throws InterruptedException {
    sync(List.of());
    SourceState state = committer.committedState();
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
      committer.awaitPublished();
      targets.deliverNow();
    }
    targets.purge(
        state.sourceTables().stream()
            .map(Table::id)
            .filter(request::covers)
            .collect(Collectors.toSet()));
    lines.addAll(maintenance.purge(request));
    audit.takeReports();
    cleanUp.eraseNow();
    return lines;
  }

  /** Returns the lines, or throws if one of the request's tables is damaged. */
  private List<String> undamaged(Request request, List<String> lines) throws InterruptedException {
    if (audit.takeReports()) {
      committer.awaitPublished();
    }
    List<String> damaged = new ArrayList<>();
    for (Table table : committer.committedState().sourceTables()) {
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
