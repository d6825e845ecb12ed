package io.combline.engine.maintenance;

import io.combline.core.ComblineException;
import io.combline.core.model.History;
import io.combline.core.model.Request;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.spi.Maintenance;
import io.combline.core.util.Job;
import io.combline.engine.commit.Committer;
import io.combline.engine.context.SourceContext;
import io.combline.engine.delivery.TargetAppliers;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.EventLoop;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Takes the place of merges for a source without Hive. It retires a table's files once every target
 * has loaded the table. Clean-up still keeps the staged lines for the targets that need them.
 */
final class StagingExpiry implements Maintenance {
  private final SourceContext context;
  private final EventLoop loop;
  private final PendingCommit pending;
  private final Committer committer;
  private final TargetAppliers targets;

  StagingExpiry(TaskContext tasks, Committer committer, TargetAppliers targets) {
    this.context = tasks.context();
    this.loop = tasks.loop();
    this.pending = tasks.pending();
    this.committer = committer;
    this.targets = targets;
  }

  @Override
  public Map<String, Job> timers() {
    return Map.of("expiry-timer", () -> expireIfLoaded(this::isDue));
  }

  @Override
  public void afterSync(boolean timersRun) throws InterruptedException {
    expireIfLoaded(this::isDue);
  }

  @Override
  public List<String> merge(Request request) throws InterruptedException {
    return expireIfLoaded(
        table ->
            request.covers(table.id()) && (request.kind() == Request.Kind.MERGE || isDue(table)));
  }

  @Override
  public List<String> purge(Request request) throws InterruptedException {
    for (History history : committer.committedState().histories().values()) {
      if (request.covers(history.tableId())) {
        throw ComblineException.user(
            "Cannot purge %s without Hive, because it has a history from before.\nPut `hive` back into the config until it is purged."
                .formatted(history.last().name()));
      }
    }
    return expire(table -> request.covers(table.id()));
  }

  private boolean isDue(Table table) {
    return context.policy().merging().isDue(table.requireServed(), context.clock().millis());
  }

  private List<String> expireIfLoaded(Predicate<Table> chosen) throws InterruptedException {
    return expire(chosen.and(table -> !targets.awaitedByAny(table.id(), table.requireServed())));
  }

  private List<String> expire(Predicate<Table> chosen) throws InterruptedException {
    List<Table> tables =
        loop.call(pending::tables).stream().filter(Table::hasUnmergedFiles).filter(chosen).toList();
    if (tables.isEmpty()) {
      return List.of();
    }
    List<String> lines =
        loop.call(() -> tables.stream().flatMap(table -> retireFiles(table).stream()).toList());
    committer.awaitPublished();
    return lines;
  }

  /**
   * Retires a table's files and returns a message. Does nothing if the table was altered or
   * replaced since it was chosen.
   */
  private Optional<String> retireFiles(Table chosen) {
    int version = chosen.requireServed().newest().number();
    Table table = pending.table(chosen.id()).orElse(null);
    if (table == null
        || table.served() == null
        || table.requireServed().newest().number() != version
        // The open block's lines of an older version would have nowhere to go.
        || pending.block().files(table.id()).stream().anyMatch(file -> file.version() < version)) {
      return Optional.empty();
    }
    TableFileSet served = table.requireServed();
    pending.put(table.withServed(served.expired(pending.sealed().commit())));
    return Optional.of(
        "Marked %,d staged lines of %s for deletion"
            .formatted(served.unmergedLines(), table.label()));
  }
}
