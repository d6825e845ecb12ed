package io.combline.engine.maintenance;

import io.combline.core.model.Column;
import io.combline.core.model.Folder;
import io.combline.core.model.History;
import io.combline.core.model.Part;
import io.combline.core.model.RowFilter;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.spi.DamagedFileException;
import io.combline.core.spi.PartWriter;
import io.combline.engine.commit.Committer;
import io.combline.engine.context.HistoryRules;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TaskContext;
import io.combline.engine.state.TransactionsTable;
import io.combline.engine.state.TransactionsTable.Transaction;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies the retention of the {@link TransactionsTable}. It drops the parts that have only expired
 * rows, and rewrites the one that has some. Staged lines wait until they are merged.
 */
public final class TransactionTrimmer {
  private static final Logger LOG = LoggerFactory.getLogger(TransactionTrimmer.class);

  /** Unless a command asks, a part is rewritten at most this often in a retention period. */
  private static final int TRIMS_PER_RETENTION = 10;

  private final TaskContext tasks;
  private final SourceContext context;
  private final Committer committer;
  private final Worker thread;
  private long seenMergedSegment;

  TransactionTrimmer(TaskContext tasks, Committer committer) {
    this.tasks = tasks;
    this.context = tasks.context();
    this.committer = committer;
    this.thread = tasks.loop().newWorker("retention", 1);
    this.seenMergedSegment = fileSet(committer.committedState()).mergedSegment();
  }

  Worker thread() {
    return thread;
  }

  /** The parts grow only by merges, so they are looked at only after one. */
  void trimIfMerged() throws InterruptedException {
    SourceState state = committer.committedState();
    if (fileSet(state).mergedSegment() != seenMergedSegment) {
      trim(state, false);
      seenMergedSegment = fileSet(state).mergedSegment();
    }
  }

  /**
   * Follows a command that may have merged the table.
   *
   * @param asked whether to delete every expired row now
   */
  public void afterCommand(boolean asked) throws InterruptedException {
    thread.run(asked ? () -> trim(committer.committedState(), true) : this::trimIfMerged);
  }

  private void trim(SourceState state, boolean asked) throws InterruptedException {
    Duration retention = retention(state).orElse(null);
    if (retention == null) {
      return;
    }
    Instant now = Instant.ofEpochMilli(context.clock().millis());
    Instant cutoff = now.minus(retention);
    Instant overdue = asked ? cutoff : cutoff.minus(retention.dividedBy(TRIMS_PER_RETENTION));
    // A history that has yet to be trimmed still needs the times of all that it covers.
    long horizon =
        state.histories().values().stream()
            .mapToLong(History::horizon)
            .min()
            .orElse(Long.MAX_VALUE);
    Predicate<Transaction> expired = one -> one.seqno() < horizon && one.time().isBefore(cutoff);
    TableFileSet fileSet = fileSet(state);
    try {
      for (Part part : oldestFirst(fileSet)) {
        LongSummaryStatistics times = new LongSummaryStatistics();
        AtomicBoolean reachesCutoff = new AtomicBoolean();
        read(
            fileSet,
            part,
            one -> {
              if (expired.test(one)) {
                times.accept(one.time().toEpochMilli());
              } else if (!one.time().isAfter(now)) {
                reachesCutoff.set(true);
              }
            });
        if (times.getCount() == part.rows() || times.getMin() < overdue.toEpochMilli()) {
          List<Part> kept =
              times.getCount() == part.rows()
                  ? List.of()
                  : List.of(rewrite(fileSet, part, expired));
          tasks.loop().run(() -> replace(part, kept, times.getMax() + 1));
          committer.awaitPublished();
        }
        if (reachesCutoff.get()) {
          return;
        }
      }
    } catch (DamagedFileException e) {
      LOG.debug("The table of transactions starts empty instead", e);
    }
  }

  /** The result is empty if the transactions are kept for ever. */
  private Optional<Duration> retention(SourceState state) {
    Optional<Duration> own = context.policy().retention().transactions();
    HistoryRules rules = context.history();
    if (own.isEmpty() || (rules.tables().isEmpty() && state.histories().isEmpty())) {
      return own;
    }
    return rules.retention().map(other -> other.compareTo(own.get()) > 0 ? other : own.get());
  }

  private static TableFileSet fileSet(SourceState state) {
    return state.table(SourceState.TRANSACTIONS).orElseThrow().requireServed();
  }

  private static List<Part> oldestFirst(TableFileSet fileSet) {
    return fileSet.parts().stream()
        .sorted(
            Comparator.comparingLong(
                part -> part.lowest().isEmpty() ? 0 : Long.parseLong(part.lowest().get(0))))
        .toList();
  }

  private void read(TableFileSet fileSet, Part part, Consumer<Transaction> sink) {
    List<Integer> columnIds = fileSet.schema().columns().stream().map(Column::id).toList();
    context
        .storage()
        .scan(SourceState.TRANSACTIONS, fileSet.withParts(List.of(part)), columnIds)
        .readBase(RowFilter.ALL, row -> sink.accept(Transaction.of(row)));
  }

  private Part rewrite(TableFileSet fileSet, Part part, Predicate<Transaction> expired) {
    Folder folder =
        Folder.part(
            SourceState.TRANSACTIONS, fileSet.newest().number(), tasks.partIds().reserve(1));
    try (PartWriter writer =
        context.storage().files().newPart(folder, fileSet.newest(), () -> {})) {
      read(
          fileSet,
          part,
          one -> {
            if (!expired.test(one)) {
              one.writeTo(writer);
            }
          });
      return writer.finish();
    } catch (RuntimeException e) {
      tasks.loop().post(() -> tasks.pending().retire(folder));
      throw e;
    }
  }

  /**
   * Replaces a part in the pending commit, unless a merge has replaced it meanwhile.
   *
   * @param missingBeforeMillis every row that is deleted committed before this time
   */
  private void replace(Part old, List<Part> kept, long missingBeforeMillis) {
    PendingCommit pending = tasks.pending();
    Table table = pending.table(SourceState.TRANSACTIONS).orElseThrow();
    List<Part> parts = new ArrayList<>(table.requireServed().parts());
    if (parts.remove(old)) {
      parts.addAll(kept);
      pending.put(
          table
              .withServed(table.requireServed().withParts(parts))
              .frozenAt(Math.max(table.frozenAtMillis(), missingBeforeMillis)));
    }
    pending.retireUnlisted(
        kept.stream().map(part -> Folder.part(table.id(), part.version(), part.id())).toList());
  }
}
