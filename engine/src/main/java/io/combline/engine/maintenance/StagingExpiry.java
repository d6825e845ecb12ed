package io.combline.engine.maintenance;

import io.combline.core.model.Request;
import io.combline.core.model.Table;
import io.combline.core.spi.Maintenance;
import io.combline.core.util.Job;
import io.combline.engine.commit.Committer;
import io.combline.engine.delivery.TargetAppliers;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TaskContext;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Without Hive nothing can merge, so a table's files are retired instead, once every target has
 * loaded it. Clean-up keeps the staged lines for the targets that still need them.
 */
final class StagingExpiry implements Maintenance {
  private final TaskContext tasks;
  private final PendingCommit pending;
  private final Committer committer;
  private final TargetAppliers targets;

  StagingExpiry(TaskContext tasks, Committer committer, TargetAppliers targets) {
    this.tasks = tasks;
    this.pending = tasks.pending();
    this.committer = committer;
    this.targets = targets;
  }

  @Override
  public Map<String, Job> timers() {
    return Map.of("expiry-timer", () -> expire(this::due, true));
  }

  @Override
  public void afterSync(boolean timersRun) throws InterruptedException {
    expire(this::due, true);
  }

  @Override
  public List<String> merge(Request request) throws InterruptedException {
    return expire(
        table -> request.covers(table.id()) && (request.kind() == Request.Kind.MERGE || due(table)),
        true);
  }

  @Override
  public List<String> purge(Request request) throws InterruptedException {
    return expire(table -> request.covers(table.id()), false);
  }

  private boolean due(Table table) {
    return tasks
        .context()
        .policy()
        .merging()
        .isDue(table.requireServed(), tasks.context().clock().millis());
  }

  /**
   * @param patient whether to wait for the targets that are within their {@code keep}
   */
  private List<String> expire(Predicate<Table> chosen, boolean patient)
      throws InterruptedException {
    List<Table> tables =
        tasks.loop().call(pending::tables).stream()
            .filter(Table::hasUnmergedFiles)
            .filter(chosen)
            .filter(table -> !patient || !targets.awaitedByAny(table.id(), table.requireServed()))
            .toList();
    if (tables.isEmpty()) {
      return List.of();
    }
    List<String> lines =
        tasks.loop().call(() -> tables.stream().flatMap(table -> expire(table).stream()).toList());
    committer.awaitPublished();
    return lines;
  }

  /** Empty if the table has been altered or replaced since it was chosen. */
  private Optional<String> expire(Table chosen) {
    Optional<Table> table =
        pending
            .table(chosen.id())
            .filter(
                now ->
                    now.served() != null
                        && now.requireServed().newest().number()
                            == chosen.requireServed().newest().number())
            // The open block's lines of an older version would have nowhere to go.
            .filter(
                now ->
                    pending.block().files(now.id()).stream()
                        .noneMatch(file -> file.version() < now.requireServed().newest().number()));
    table.ifPresent(
        now -> pending.put(now.withServed(now.requireServed().expired(pending.sealed().commit()))));
    return table.map(
        now ->
            "Let go of %,d staged lines of %s"
                .formatted(now.requireServed().unmergedLines(), now.label()));
  }
}
