package io.combline.workflows.merge;

import io.combline.core.ComblineException;
import io.combline.core.Content;
import io.combline.core.MergePlan;
import io.combline.core.Table;
import io.combline.workflows.Loop;
import io.combline.workflows.Policy;
import io.combline.workflows.Setup;
import io.combline.workflows.Workbench;
import io.combline.workflows.commit.Commits;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which tables are merged when, and whether by this process or by Oozie. */
public final class Merges {
  private static final Logger LOG = LoggerFactory.getLogger(Merges.class);

  private final Setup setup;
  private final Policy.Merging policy;
  private final Commits commits;
  private final MergeSteps steps;
  private final FailedMerges failures;
  private final OozieMerges oozie;
  private final Semaphore oneRound = new Semaphore(1, true);
  private volatile boolean cancelled;

  public Merges(Workbench bench, MergeSteps steps, Commits commits) {
    this.setup = bench.setup();
    this.policy = setup.policy().merging();
    this.commits = commits;
    this.steps = steps;
    this.failures = new FailedMerges(bench);
    this.oozie = new OozieMerges(setup, steps, failures, commits);
  }

  public boolean due(Table table) {
    Content content = table.served();
    return content != null && policy.due(content);
  }

  private boolean dueAndRested(Table table) {
    return due(table) && !failures.resting(table);
  }

  /** One turn of {@code run}'s timer. */
  public void tick() throws InterruptedException {
    if (policy.scheduler() == Policy.Scheduler.OOZIE) {
      exchange();
    } else {
      merge(this::dueAndRested).forEach(line -> LOG.info("{}: {}", setup.name(), line));
    }
  }

  /** Under Oozie, collects its results and offers it the due tables. A failure is only logged. */
  public void exchange() throws InterruptedException {
    if (policy.scheduler() != Policy.Scheduler.OOZIE || !oneRound.tryAcquire()) {
      return;
    }
    try {
      failures.refresh();
      oozie.collect().forEach(line -> LOG.info("{}: {}", setup.name(), line));
      oozie.settleFailed(oneRound::hasQueuedThreads);
      oozie.offer(this::dueAndRested);
    } catch (ComblineException e) {
      LOG.warn("{}: merges are put off. {}", setup.name(), e.getMessage());
    } finally {
      oneRound.release();
    }
  }

  /**
   * Merges the chosen tables that have staged lines or old versions from this process, whatever
   * Oozie is doing to them, and returns once the views read the result.
   *
   * @return a line about each; a table that fails does not stop the others, but is thrown at the
   *     end
   */
  public List<String> merge(Predicate<Table> chosen) throws InterruptedException {
    oneRound.acquire();
    try {
      failures.refresh();
      List<String> lines = new ArrayList<>(oozie.collect());
      List<MergePlan> plans = steps.plan(chosen, Integer.MAX_VALUE);
      if (!plans.isEmpty()) {
        oozie.withdraw(plans.stream().map(MergePlan::tableId).toList());
        lines.addAll(run(plans));
      }
      return lines;
    } finally {
      setup.progress().end(job());
      oneRound.release();
    }
  }

  private List<String> run(List<MergePlan> plans) throws InterruptedException {
    List<Future<Optional<String>>> merges = plans.stream().map(steps::start).toList();
    List<String> lines = new ArrayList<>();
    List<String> failed = new ArrayList<>();
    for (int i = 0; i < merges.size(); i++) {
      setup.progress().show(job(), i, "tables", (double) i / merges.size());
      try {
        Loop.valueOf(merges.get(i)).ifPresent(lines::add);
        failures.clear(plans.get(i).tableId());
      } catch (ComblineException e) {
        // A merge that is cancelled because the owner ends has not failed.
        if (cancelled) {
          throw e;
        }
        failures.add(plans.get(i), e.getMessage()).ifPresent(failed::add);
      }
    }
    commits.awaitPublished();
    if (!failed.isEmpty()) {
      throw ComblineException.outside(String.join("\n", failed), null);
    }
    return lines;
  }

  private String job() {
    return setup.name() + ": merging";
  }

  public void cancel() {
    cancelled = true;
    steps.cancel();
  }
}
