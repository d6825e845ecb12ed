package io.combline.engine.replication;

import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.Table;
import io.combline.core.spi.Block;
import io.combline.engine.capture.LogCapture;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TaskContext;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/**
 * Copies single rows again, between a low and a high watermark. The rows are read while the log
 * goes on, and staged once it has passed the end of the read. A key that the log has changed in
 * between is left out, so the others are as the source has them at that very point.
 */
public final class Repair {
  private static final int TRIES = 3;

  private final TaskContext tasks;
  private final PendingCommit pending;
  private final LogCapture capture;
  private final Replicator replicator;

  public Repair(TaskContext tasks, LogCapture capture, Replicator replicator) {
    this.tasks = tasks;
    this.pending = tasks.pending();
    this.capture = capture;
    this.replicator = replicator;
  }

  /**
   * Stages the rows in one transaction, which also makes some tables stale, so that readers never
   * see half a repair.
   *
   * @param keys by table id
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

  /**
   * False if some table did not stay the same one throughout, under its name and with its columns.
   */
  private boolean attempt(Map<Long, List<List<String>>> keys, List<Long> whole)
      throws InterruptedException {
    List<RepairedRows> tables = new ArrayList<>();
    AtomicReference<ComblineException> failure = new AtomicReference<>();
    Consumer<Block> watch =
        block -> noteFailure(failure, () -> tables.forEach(table -> table.leaveOutChanged(block)));
    try (Block buffer = tasks.context().storage().newBlock(0)) {
      Position low =
          tasks
              .loop()
              .call(
                  () -> {
                    // A table that is stale or dropped by now needs no repair.
                    keys.forEach(
                        (id, some) ->
                            pending
                                .table(id)
                                .filter(Table::current)
                                .ifPresent(
                                    table ->
                                        tables.add(
                                            new RepairedRows(
                                                table, some, pending.block().seqno(), buffer))));
                    pending.blockReaders().add(watch);
                    return capture.position();
                  });
      noteFailure(failure, () -> read(tables, low));
      replicator.catchUp();
      return tasks
          .loop()
          .call(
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
      tasks.loop().post(() -> pending.blockReaders().remove(watch));
    }
  }

  private void read(List<RepairedRows> tables, Position low) {
    tasks.context().source().visible(Optional.of(low));
    tables.forEach(table -> table.read(tasks.context()));
  }

  /**
   * A failure counts only if no rename or change of columns explains it, and must not end the
   * owner.
   */
  private static void noteFailure(AtomicReference<ComblineException> failure, Runnable step) {
    try {
      step.run();
    } catch (ComblineException e) {
      failure.set(e);
    }
  }
}
