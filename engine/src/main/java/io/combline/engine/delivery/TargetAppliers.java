package io.combline.engine.delivery;

import io.combline.core.model.TableFileSet;
import io.combline.core.model.TargetMark;
import io.combline.engine.commit.CommitReader;
import io.combline.engine.commit.Committer;
import io.combline.engine.replication.Replicator;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.TaskScheduler;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** Runs one {@link TargetApplier} for each of a source's targets. */
public final class TargetAppliers {
  private final TaskScheduler scheduler;
  private final List<TargetApplier> all;

  public TargetAppliers(TaskContext tasks, Committer committer, Replicator replicator) {
    this.scheduler = tasks.context().scheduler();
    this.all =
        tasks.context().targets().stream()
            .map(target -> new TargetApplier(tasks, target, committer, replicator))
            .toList();
  }

  public void startTimers() {
    all.forEach(TargetApplier::deliverRegularly);
  }

  /**
   * Gives every target what is committed now, all at once, and returns whether one of them waits
   * for a new copy of some table. A target that keeps failing is left behind.
   */
  public boolean deliverNow() throws InterruptedException {
    boolean needsCopy = false;
    for (CompletableFuture<Boolean> delivery :
        all.stream().map(TargetApplier::deliverNow).toList()) {
      needsCopy |= scheduler.resultOf(delivery);
    }
    return needsCopy;
  }

  /** Has the targets erase what they keep of some tables' deleted rows and dropped columns. */
  public void purge(Set<Long> tableIds) throws InterruptedException {
    for (CompletableFuture<Boolean> purge : all.stream().map(one -> one.purge(tableIds)).toList()) {
      scheduler.resultOf(purge);
    }
  }

  /** Returns each target's mark by the target's name. */
  public Map<String, TargetMark> marks() {
    return all.stream().collect(Collectors.toMap(TargetApplier::name, TargetApplier::mark));
  }

  public List<CommitReader> readers() {
    return List.copyOf(all);
  }

  /**
   * Whether some target within its {@code keep} has yet to apply a table's last change of columns.
   */
  public boolean anyNeedsOldVersion(long tableId, TableFileSet fileSet) {
    return all.stream()
        .anyMatch(
            applier ->
                applier
                    .mark()
                    .progress()
                    .table(tableId)
                    .filter(
                        row ->
                            row.version() >= fileSet.origin()
                                && row.version() < fileSet.newest().number())
                    .filter(row -> applier.isKept(row.commit()))
                    .isPresent());
  }

  public void cancel() {
    all.forEach(TargetApplier::cancel);
  }
}
