package io.combline.workflows.merge;

import io.combline.core.ComblineException;
import io.combline.core.merge.FailedMerges;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Table;
import io.combline.core.spi.Compactions;
import io.combline.core.spi.DamagedFileException;
import io.combline.core.util.Clock;
import io.combline.core.util.Threads;
import io.combline.hdfs.control.MergeFailureFiles;
import io.combline.hive.HiveJobs;
import io.combline.workflows.oozie.CoordinatorRenewal;
import io.combline.workflows.settings.MergeSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which tables are merged when, and whether by this process or by Oozie. */
public final class MergeScheduler {
  private static final Logger LOG = LoggerFactory.getLogger(MergeScheduler.class);
  private static final String EXCHANGING = "exchanging merges with Oozie";

  /** A merge that this process runs. */
  private record RunningMerge(MergePlan wholeBase, Future<Optional<String>> result) {}

  private final MergeContext context;
  private final MergeSettings settings;
  private final Compactions compactions;
  private final DueTables dueTables;
  private final MergeRunner runner;
  private final FailedMerges failures;
  private final OozieMerges oozie;
  private final MergeRunner oozieRunner;
  private final CoordinatorRenewal renewal;

  /**
   * This lock is held while merges are planned or collected, but not while this process runs them.
   */
  private final Semaphore planning = new Semaphore(1, true);

  /** The running merges by table id. A merge stays here until its outcome is recorded. */
  private final Map<Long, RunningMerge> running = new ConcurrentHashMap<>();

  /**
   * The running merges that a command waits for. The command records their outcome, so the timer
   * must not.
   */
  private final Set<RunningMerge> awaited = ConcurrentHashMap.newKeySet();

  private volatile boolean cancelled;

  public MergeScheduler(MergeContext context, HiveJobs hive, Compactions compactions) {
    this.context = context;
    this.settings = context.settings();
    this.compactions = compactions;
    this.dueTables = new DueTables(settings.policy(), compactions::isAwaitedByTarget, Clock.SYSTEM);
    this.runner = new MergeRunner(context, hive, compactions);
    // The reruns of merges that failed in Oozie have their own runner, so that cancelling them
    // cancels no other script.
    this.oozieRunner = new MergeRunner(context, hive, compactions);
    this.failures =
        new FailedMerges(new MergeFailureFiles(context.folder()), compactions, Clock.SYSTEM);
    this.oozie = new OozieMerges(context, oozieRunner, failures, compactions);
    this.renewal = new CoordinatorRenewal(context.name(), context.folder(), settings.oozie());
  }

  public boolean isDue(Table table) {
    return dueTables.isDue(table);
  }

  private boolean isReadyToMerge(Table table) {
    return !failures.isBackingOff(table) && !running.containsKey(table.id());
  }

  /**
   * Records the merges that have ended, and starts those that are due. The timer of {@code run}
   * calls it.
   */
  public void tick() throws InterruptedException {
    if (settings.scheduler() == MergeSettings.Scheduler.OOZIE) {
      exchangeWithOozie();
    } else {
      for (RunningMerge merge : List.copyOf(running.values())) {
        if (merge.result().isDone() && !awaited.contains(merge)) {
          finish(merge, this::log, this::warn);
        }
      }
      start(table -> dueTables.isDueOnTimer(table) && isReadyToMerge(table), this::log, false);
    }
  }

  /**
   * Merges the tables that should not wait for a timer, which may never run. A failure is only
   * logged, since the views are right all the same.
   */
  public void mergeAfterSync() throws InterruptedException {
    if (compactions.committedState().sourceTables().stream().noneMatch(dueTables::isDueInSync)) {
      return;
    }
    try {
      merge(table -> dueTables.isDueInSync(table) && isReadyToMerge(table)).forEach(this::log);
    } catch (ComblineException e) {
      if (cancelled) {
        throw e;
      }
      warn(e);
    }
  }

  private void log(String line) {
    LOG.info("{}: {}", context.name(), line);
  }

  private void warn(ComblineException failure) {
    LOG.warn("{}: {}", context.name(), failure.getMessage());
  }

  /**
   * If the scheduler is Oozie, collects its results and offers it the tables that are due. A
   * failure is only logged and shown in the status.
   */
  public void exchangeWithOozie() throws InterruptedException {
    if (settings.scheduler() != MergeSettings.Scheduler.OOZIE || !planning.tryAcquire()) {
      return;
    }
    try {
      failures.refresh();
      oozie.collect().forEach(this::log);
      oozie.diagnoseFailed(planning::hasQueuedThreads);
      oozie.offer(table -> isDue(table) && isReadyToMerge(table));
      renewal.renewIfDue();
      compactions.recovered(EXCHANGING);
    } catch (ComblineException e) {
      compactions.failed(EXCHANGING, e);
      LOG.warn(
          "{}: cannot exchange merges with Oozie; trying again later. {}",
          context.name(),
          e.getMessage());
    } finally {
      planning.release();
    }
  }

  /**
   * Merges those of the chosen tables that have staged lines or old versions, and returns once the
   * views read the result. This process runs the merges, whatever Oozie is doing to the tables. A
   * failure does not stop the other tables, and is thrown at the end.
   *
   * @return a line about each merge
   */
  public List<String> merge(Predicate<Table> chosen) throws InterruptedException {
    List<String> lines = new ArrayList<>();
    List<ComblineException> failed = new ArrayList<>();
    try {
      List<RunningMerge> merges = start(chosen, lines::add, true);
      for (int i = 0; i < merges.size(); i++) {
        context.progress().show(job(), i, "tables", (double) i / merges.size());
        finish(merges.get(i), lines::add, failed::add);
      }
      compactions.awaitPublished();
    } finally {
      context.progress().end(job());
    }
    FailedMerges.throwIfAny(failed);
    return lines;
  }

  /**
   * Starts a merge of each chosen table, and waits for none.
   *
   * @param forCommand whether the caller will wait for them. An earlier merge of a chosen table is
   *     then waited for first, since it lacks the latest lines
   */
  private List<RunningMerge> start(
      Predicate<Table> chosen, Consumer<String> lines, boolean forCommand)
      throws InterruptedException {
    while (true) {
      List<RunningMerge> earlier;
      planning.acquire();
      try {
        failures.refresh();
        oozie.collect().forEach(lines);
        earlier = forCommand ? runningOf(chosen) : List.of();
        if (earlier.isEmpty()) {
          return start(compactions.planMerges(chosen, Integer.MAX_VALUE), forCommand);
        }
      } finally {
        planning.release();
      }
      for (RunningMerge merge : earlier) {
        finish(merge, lines, this::warn);
      }
    }
  }

  private List<RunningMerge> runningOf(Predicate<Table> chosen) {
    return compactions.committedState().tables().values().stream()
        .filter(chosen)
        .flatMap(table -> Stream.ofNullable(running.get(table.id())))
        .toList();
  }

  private List<RunningMerge> start(List<MergePlan> wholeBasePlans, boolean forCommand) {
    oozie.withdraw(wholeBasePlans.stream().map(MergePlan::tableId).toList());
    List<RunningMerge> merges =
        wholeBasePlans.stream().map(plan -> new RunningMerge(plan, runner.start(plan))).toList();
    if (forCommand) {
      awaited.addAll(merges);
    }
    merges.forEach(merge -> running.put(merge.wholeBase().tableId(), merge));
    return merges;
  }

  /** Waits for a merge, and records its outcome. */
  private void finish(
      RunningMerge merge, Consumer<String> lines, Consumer<ComblineException> failed)
      throws InterruptedException {
    long tableId = merge.wholeBase().tableId();
    try {
      Threads.resultOf(merge.result()).ifPresent(lines);
      failures.clear(tableId);
    } catch (DamagedFileException e) {
      LOG.debug("The table is copied again instead", e);
    } catch (ComblineException e) {
      // A merge that is cancelled because the owner is stopping does not count as failed.
      if (cancelled) {
        throw e;
      }
      failures.add(merge.wholeBase(), e).ifPresent(failed);
    } finally {
      running.remove(tableId, merge);
      awaited.remove(merge);
    }
  }

  private String job() {
    return context.name() + ": merging";
  }

  public void cancel() {
    cancelled = true;
    runner.close();
    oozieRunner.close();
  }
}
