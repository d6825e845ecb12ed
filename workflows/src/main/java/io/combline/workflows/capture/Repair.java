package io.combline.workflows.capture;

import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.Table;
import io.combline.core.spi.Block;
import io.combline.hdfs.staging.CsvBlock;
import io.combline.workflows.Workbench;
import io.combline.workflows.state.Draft;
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

  private final Workbench bench;
  private final Draft draft;
  private final Capture capture;
  private final Replication replication;

  public Repair(Workbench bench, Capture capture, Replication replication) {
    this.bench = bench;
    this.draft = bench.draft();
    this.capture = capture;
    this.replication = replication;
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
      replication.catchUp();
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
    try (Block buffer = new CsvBlock(0)) {
      Position low =
          bench
              .loop()
              .call(
                  () -> {
                    // A table that is stale or dropped by now needs no repair.
                    keys.forEach(
                        (id, some) ->
                            draft
                                .table(id)
                                .filter(Table::current)
                                .ifPresent(
                                    table ->
                                        tables.add(
                                            new RepairedRows(
                                                table, some, draft.block().seqno(), buffer))));
                    draft.blockReaders().add(watch);
                    return capture.position();
                  });
      noteFailure(failure, () -> read(tables, low));
      replication.catchUp();
      return bench
          .loop()
          .call(
              () -> {
                if (!tables.stream().allMatch(table -> table.isOf(draft))) {
                  return false;
                }
                watch.accept(draft.block());
                if (failure.get() != null) {
                  throw failure.get();
                }
                capture.inject("repair", block -> tables.forEach(table -> table.stage(block)));
                whole.forEach(id -> draft.table(id).ifPresent(replication::repair));
                return true;
              });
    } finally {
      bench.loop().post(() -> draft.blockReaders().remove(watch));
    }
  }

  private void read(List<RepairedRows> tables, Position low) {
    bench.setup().source().visible(Optional.of(low));
    tables.forEach(table -> table.read(bench.setup()));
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
