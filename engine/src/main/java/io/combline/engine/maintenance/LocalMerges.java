package io.combline.engine.maintenance;

import io.combline.core.ComblineException;
import io.combline.core.merge.FailedMerges;
import io.combline.core.merge.LocalMerge;
import io.combline.core.model.History;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Request;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.spi.DamagedFileException;
import io.combline.core.spi.Maintenance;
import io.combline.core.spi.TableMerger;
import io.combline.core.util.Bugs;
import io.combline.core.util.Job;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.Worker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Merges the tables of a source without Hive, with a {@link TableMerger}. The merges share the heap
 * with the log and the targets, so they run one at a time.
 */
final class LocalMerges implements Maintenance {
  private static final Logger LOG = LoggerFactory.getLogger(LocalMerges.class);

  private final SourceContext context;
  private final CompactionCommits compactions;
  private final FailedMerges failures;
  private final Worker thread;
  private volatile boolean cancelled;

  LocalMerges(TaskContext tasks, CompactionCommits compactions) {
    this.context = tasks.context();
    this.compactions = compactions;
    this.failures =
        new FailedMerges(context.storage().marks().mergeFailures(), compactions, context.clock());
    this.thread = tasks.loop().newWorker("merge", 1);
  }

  @Override
  public Map<String, Job> timers() {
    return Map.of("merge-timer", thread.trigger(this::mergeUnasked)::run);
  }

  /** Where only {@code sync} is ever run, nothing else would keep the lines from piling up. */
  @Override
  public void afterSync(boolean timersRun) throws InterruptedException {
    if (!timersRun) {
      thread.run(this::mergeUnasked);
    }
  }

  /** Merges the tables that are due. A failure is only logged, and shows in the status. */
  private void mergeUnasked() throws InterruptedException {
    try {
      mergeAll(
          table -> isDue(table) && !failures.isBackingOff(table) && !isAwaited(table),
          line -> LOG.info("{}: {}", context.name(), line));
    } catch (ComblineException e) {
      if (!cancelled) {
        LOG.warn("{}: {}", context.name(), e.getMessage());
      }
    }
  }

  @Override
  public List<String> merge(Request request) throws InterruptedException {
    compactions.awaitPublished();
    if (request.kind() == Request.Kind.MERGE_DUE) {
      return mergeAsked(request, table -> isDue(table) && !isAwaited(table));
    }
    // A target could not load a table that lacks rows, so it must get every line.
    return mergeAsked(request, table -> !(table.requireServed().lacksRows() && isAwaited(table)));
  }

  @Override
  public List<String> purge(Request request) throws InterruptedException {
    for (History history : compactions.committedState().histories().values()) {
      if (request.covers(history.tableId())) {
        throw ComblineException.user(
            "Cannot purge %s without Hive, because it has a history from before.\nPut `hive` back into the config until it is purged."
                .formatted(history.last().name()));
      }
    }
    return mergeAsked(request, table -> true);
  }

  private boolean isDue(Table table) {
    return context.policy().merging().isDue(table.requireServed(), context.clock().millis());
  }

  /** A merge removes old versions, and a target that still needed their lines would load anew. */
  private boolean isAwaited(Table table) {
    return compactions.isAwaitedByTarget(table);
  }

  private List<String> mergeAsked(Request request, Predicate<Table> chosen)
      throws InterruptedException {
    List<String> lines = new ArrayList<>();
    thread.run(
        () -> mergeAll(table -> request.covers(table.id()) && chosen.test(table), lines::add));
    return lines;
  }

  /** A failure does not stop the other tables, and is thrown at the end. */
  private void mergeAll(Predicate<Table> chosen, Consumer<String> lines)
      throws InterruptedException {
    failures.refresh();
    List<MergePlan> plans = compactions.planMerges(chosen, Integer.MAX_VALUE);
    if (plans.isEmpty()) {
      return;
    }
    List<ComblineException> failed = new ArrayList<>();
    String job = context.name() + ": merging";
    try {
      for (int i = 0; i < plans.size(); i++) {
        context.progress().show(job, i, "tables", (double) i / plans.size());
        attempt(plans.get(i), lines).ifPresent(failed::add);
      }
    } finally {
      context.progress().end(job);
    }
    compactions.awaitPublished();
    FailedMerges.throwIfAny(failed);
  }

  /** Runs one merge and records its outcome. Returns its failure, if that still matters. */
  private Optional<ComblineException> attempt(MergePlan plan, Consumer<String> lines)
      throws InterruptedException {
    try {
      run(plan).ifPresent(lines);
      failures.clear(plan.tableId());
    } catch (DamagedFileException e) {
      LOG.debug("The table is copied again instead", e);
    } catch (RuntimeException | OutOfMemoryError e) {
      throwIfCancelled();
      return failures.add(plan, Bugs.report(LOG::error, context.name(), "merging", e));
    }
    return Optional.empty();
  }

  /** Returns a line that reports the merge, or nothing if the plan was overtaken. */
  private Optional<String> run(MergePlan plan) throws InterruptedException {
    // Only a history from the time with Hive can need the transactions. The lines of a table that
    // lacks rows would make a base that lacks them too.
    boolean expires =
        plan.tableId() == SourceState.TRANSACTIONS
            ? compactions.committedState().histories().isEmpty()
            : plan.input().lacksRows();
    if (expires) {
      return compactions
          .commitExpiry(plan)
          .map(
              table ->
                  "Marked %,d staged lines of %s for deletion"
                      .formatted(plan.input().unmergedLines(), table.label()));
    }
    return new LocalMerge(context.merger(), compactions, this::throwIfCancelled).run(plan);
  }

  private void throwIfCancelled() {
    if (cancelled) {
      throw LocalMerge.cancellation();
    }
  }

  @Override
  public void cancel() {
    cancelled = true;
  }
}
