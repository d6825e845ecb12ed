package io.combline.engine.replication;

import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.Table;
import io.combline.core.spi.Block;
import io.combline.engine.capture.LogCapture;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.EventLoop;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * Copies single rows again, in the way of DBLog. The rows are read from the source while the log
 * goes on, and are staged once the log has passed the end of that read, its high watermark. A key
 * that the log has changed since the low watermark is left out, since its staged line is already
 * right. All other rows are then as the source has them at the point where they are staged.
 */
public final class Repair {
  private static final int TRIES = 3;

  private final SourceContext context;
  private final EventLoop loop;
  private final PendingCommit pending;
  private final LogCapture capture;
  private final Replicator replicator;

  public Repair(TaskContext tasks, LogCapture capture, Replicator replicator) {
    this.context = tasks.context();
    this.loop = tasks.loop();

    this.pending = tasks.pending();
    this.capture = capture;
    this.replicator = replicator;
  }

  /**
   * Stages the rows in one transaction, and marks the other tables stale in the same commit.
   * Readers thus never see half a repair.
   *
   * @param keys the keys of the rows to copy, by table id
   * @param whole the tables to copy again
   */
  public void run(Map<Long, List<List<String>>> keys, List<Long> whole)
      throws InterruptedException {
    for (int tries = 0; tries < TRIES; tries++) {
      replicator.catchUp();
      if (attempt(keys, whole)) {
        return;
      }
    }
    throw ComblineException.check(
        "Cannot repair tables that keep being renamed, altered or copied.\nRun verify again.");
  }

  /** Returns false, having staged nothing, if a table was renamed, altered or copied meanwhile. */
  private boolean attempt(Map<Long, List<List<String>>> keys, List<Long> whole)
      throws InterruptedException {
    List<RepairedRows> tables = new ArrayList<>();
    AtomicReference<ComblineException> failure = new AtomicReference<>();
    Consumer<Block> watch =
        block -> noteFailure(failure, () -> tables.forEach(table -> table.leaveOutChanged(block)));
    try (Block buffer = context.storage().newBlock(0)) {
      Position low =
          loop.call(
              () -> {
                keys.forEach((id, some) -> begin(id, some, buffer).ifPresent(tables::add));
                pending.addBlockReader(watch);
                return capture.position();
              });
      noteFailure(failure, () -> read(tables, low));
      replicator.catchUp();
      return loop.call(
          () -> {
            if (!tables.stream().allMatch(table -> table.isSameTableIn(pending))) {
              return false;
            }
            watch.accept(pending.block());
            if (failure.get() != null) {
              throw failure.get();
            }
            capture.inject("repair", block -> tables.forEach(table -> table.stage(block)));
            whole.forEach(id -> pending.table(id).ifPresent(replicator::repair));
            return true;
          });
    } finally {
      loop.post(() -> pending.removeBlockReader(watch));
    }
  }

  /** The result is empty for a table that is stale or dropped by now, which needs no repair. */
  private Optional<RepairedRows> begin(long tableId, List<List<String>> keys, Block buffer) {
    return pending
        .table(tableId)
        .filter(Table::current)
        .map(table -> new RepairedRows(table, keys, pending.block().seqno(), buffer));
  }

  private void read(List<RepairedRows> tables, Position low) {
    context.source().visible(Optional.of(low));
    tables.forEach(table -> table.read(context));
  }

  /**
   * Keeps a step's failure for later. It is thrown only if no rename or change of columns explains
   * it, and it must not end the owner when the step runs on the owner's thread.
   */
  private static void noteFailure(AtomicReference<ComblineException> failure, Runnable step) {
    try {
      step.run();
    } catch (ComblineException e) {
      failure.set(e);
    }
  }
}
