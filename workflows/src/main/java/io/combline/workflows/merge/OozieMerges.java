package io.combline.workflows.merge;

import io.combline.core.ComblineException;
import io.combline.core.merge.FailedMerges;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Table;
import io.combline.core.spi.Compactions;
import io.combline.core.spi.DamagedFileException;
import io.combline.core.util.Bugs;
import io.combline.core.util.Threads;
import io.combline.hdfs.control.MergeScripts;
import io.combline.hdfs.control.MergeScripts.Script;
import io.combline.hdfs.control.MergeScripts.Stage;
import io.combline.workflows.oozie.OozieJobProbe;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Offers merge scripts to Oozie through the queue in {@link MergeScripts}, and commits their
 * results. Only one thread may use it at a time.
 *
 * <p>All that matters is in storage, so one owner may offer a script and another collect its
 * result. A plan is deleted before its part is discarded, so that a part is never accepted once it
 * may be half deleted.
 */
final class OozieMerges {
  private static final Logger LOG = LoggerFactory.getLogger(OozieMerges.class);
  private static final Duration PROBE_EVERY = Duration.ofSeconds(15);

  /**
   * A rerun is cancelled after this time. Most errors show early, and a long merge should run in
   * Oozie.
   */
  private static final Duration MAX_RERUN_TIME = Duration.ofMinutes(3);

  private static final Duration POLL = Duration.ofMillis(100);

  /** A merge that failed in Oozie, and that this process runs again to get Hive's error message. */
  private record Rerun(MergePlan plan, String description, Future<Optional<String>> result) {}

  private final MergeContext context;
  private final MergeRunner runner;
  private final FailedMerges failures;
  private final Compactions compactions;
  private final MergeScripts scripts;
  private final OozieJobProbe probe;

  /** The plans of the queued scripts, by the id of their first new part. */
  private final Map<Long, MergePlan> narrowedPlans = new HashMap<>();

  private final List<Script> queued = new ArrayList<>();
  private boolean queueIsEmpty;
  private long nextProbeNanos = System.nanoTime();

  OozieMerges(
      MergeContext context, MergeRunner runner, FailedMerges failures, Compactions compactions) {
    this.context = context;
    this.runner = runner;
    this.failures = failures;
    this.compactions = compactions;
    this.scripts = new MergeScripts(context.folder());
    this.probe = new OozieJobProbe(context.settings().oozie());
  }

  /**
   * Commits the finished merges, and returns a line about each. Removes the scripts whose plans are
   * obsolete.
   */
  List<String> collect() throws InterruptedException {
    if (queueIsEmpty) {
      return List.of();
    }
    readQueue();
    List<String> lines = new ArrayList<>();
    List<Script> done = new ArrayList<>();
    for (Script script : queuedIn(Stage.DONE)) {
      MergePlan plan = narrowedPlans.get(script.part());
      // Beeline also exits with 0 when it could not connect.
      if (plan != null && runner.wrote(plan)) {
        done.add(script);
        accept(plan).ifPresent(line -> lines.add(line + ", in Oozie job " + script.holder()));
      }
    }
    if (!lines.isEmpty()) {
      compactions.awaitPublished();
    }
    done.forEach(this::drop);
    List.copyOf(queued).stream()
        .filter(script -> !narrowedPlans.containsKey(script.part()))
        .forEach(this::drop);
    return lines;
  }

  /** Reads the queue from storage, and deletes the plans that can no longer succeed. */
  private void readQueue() throws InterruptedException {
    Set<Long> planned = scripts.planned();
    narrowedPlans.keySet().retainAll(planned);
    for (long part : planned) {
      if (!narrowedPlans.containsKey(part)) {
        scripts.plan(part).ifPresent(plan -> narrowedPlans.put(part, plan));
      }
    }
    queued.clear();
    queued.addAll(scripts.all());
    queueIsEmpty = planned.isEmpty() && queued.isEmpty();
    failAbandoned();

    // An owner that had lost its lease may have put a second script into a slot, and then no
    // workflow can claim either.
    Set<Integer> slots = new HashSet<>();
    Set<Long> claimable =
        queued.stream()
            .filter(script -> script.stage() != Stage.DUE || slots.add(script.slot()))
            .map(Script::part)
            .collect(Collectors.toSet());
    Set<Long> kept =
        compactions.stillValid(List.copyOf(narrowedPlans.values())).stream()
            .map(MergePlan::newPart)
            .filter(claimable::contains)
            .collect(Collectors.toSet());
    planned.stream().filter(part -> !kept.contains(part)).forEach(this::deletePlan);
  }

  private void failAbandoned() {
    if (System.nanoTime() - nextProbeNanos >= 0) {
      queued.replaceAll(
          script ->
              script.stage() == Stage.RUNNING && probe.abandoned(script)
                  ? scripts.giveUp(script).orElse(script)
                  : script);
      nextProbeNanos = System.nanoTime() + PROBE_EVERY.toNanos();
    }
  }

  private Optional<String> accept(MergePlan plan) throws InterruptedException {
    try {
      Optional<String> line = runner.accept(plan);
      failures.clear(plan.tableId());
      return line;
    } catch (DamagedFileException e) {
      return Optional.empty();
    } catch (RuntimeException | OutOfMemoryError e) {
      fail(plan, Bugs.report(LOG::error, context.name(), "merging", e).getMessage());
      return Optional.empty();
    }
  }

  /**
   * Records why scripts failed, so that their tables are planned again. Call {@link #collect}
   * first.
   *
   * @param commandIsWaiting whether a user's merge is waiting for this method to return
   */
  void diagnoseFailed(BooleanSupplier commandIsWaiting) throws InterruptedException {
    List<Rerun> reruns = new ArrayList<>();
    for (Script script : queuedIn(Stage.DONE, Stage.FAILED)) {
      MergePlan plan = narrowedPlans.get(script.part());
      drop(script);
      if (plan != null) {
        OozieJobProbe.Failure failure = probe.failure(script);
        if (failure.hidesCause()) {
          reruns.add(new Rerun(plan, failure.description(), runner.startRerun(plan)));
        } else {
          fail(plan, failure.description());
        }
      }
    }
    if (!reruns.isEmpty()) {
      awaitReruns(reruns, commandIsWaiting);
    }
  }

  private void awaitReruns(List<Rerun> reruns, BooleanSupplier commandIsWaiting)
      throws InterruptedException {
    long deadline = System.nanoTime() + MAX_RERUN_TIME.toNanos();
    while (!reruns.stream().allMatch(rerun -> rerun.result().isDone())
        && System.nanoTime() - deadline < 0
        && !commandIsWaiting.getAsBoolean()) {
      Thread.sleep(POLL.toMillis());
    }
    reruns.forEach(rerun -> rerun.result().cancel(false));
    runner.cancel();
    for (Rerun rerun : reruns) {
      fail(rerun.plan(), describeOutcome(rerun.result()) + "\n" + rerun.description());
    }
    compactions.awaitPublished();
  }

  private static String describeOutcome(Future<Optional<String>> rerun)
      throws InterruptedException {
    if (rerun.isCancelled()) {
      return "It failed in Oozie. A short trial run by Combline showed no error."
          + " `combline merge` runs it to the end.";
    }
    try {
      Threads.resultOf(rerun);
      return "It failed in Oozie but succeeded when Combline ran it directly. Check that YARN's workers can reach"
          + " HiveServer2 and log in.";
    } catch (ComblineException e) {
      return e.getMessage();
    }
  }

  private void fail(MergePlan plan, String cause) throws InterruptedException {
    failures
        .add(plan, ComblineException.outside(cause, null))
        .ifPresent(failure -> LOG.warn("{}: {}", context.name(), failure.getMessage()));
  }

  /**
   * Fills the free slots with the chosen tables that have no script in the queue. Call {@link
   * #collect} first.
   */
  void offer(Predicate<Table> chosen) throws InterruptedException {
    Set<Long> busy =
        narrowedPlans.values().stream().map(MergePlan::tableId).collect(Collectors.toSet());
    Set<Integer> taken = queuedIn(Stage.DUE).stream().map(Script::slot).collect(Collectors.toSet());
    int[] free =
        IntStream.range(0, MergeScripts.SLOTS).filter(slot -> !taken.contains(slot)).toArray();
    List<MergePlan> wholeBasePlans =
        compactions.planMerges(
            table -> !busy.contains(table.id()) && chosen.test(table), free.length);
    for (int i = 0; i < wholeBasePlans.size(); i++) {
      offer(free[i], wholeBasePlans.get(i));
    }
  }

  private void offer(int slot, MergePlan wholeBase) throws InterruptedException {
    MergePlan narrowed;
    try {
      narrowed = runner.narrow(wholeBase);
    } catch (DamagedFileException e) {
      return;
    } catch (RuntimeException | OutOfMemoryError e) {
      fail(wholeBase, Bugs.report(LOG::error, context.name(), "merging", e).getMessage());
      return;
    }
    queueIsEmpty = false;
    scripts.offer(slot, narrowed, runner.script(narrowed));
  }

  /** Withdraws the scripts of these tables. Call {@link #collect} first. */
  void withdraw(Collection<Long> tableIds) {
    for (Script script : List.copyOf(queued)) {
      MergePlan plan = narrowedPlans.get(script.part());
      if (plan != null && tableIds.contains(plan.tableId())) {
        drop(script);
      }
    }
  }

  /**
   * Deletes a script, its plan and its unused output. A running script stays until it ends, so that
   * everything it writes is cleaned up.
   */
  private void drop(Script script) {
    if (narrowedPlans.containsKey(script.part())) {
      deletePlan(script.part());
    }
    if (script.stage() == Stage.RUNNING) {
      return;
    }
    if (script.stage() != Stage.DUE) {
      compactions.discard(scripts.outputs(script));
    }
    scripts.remove(script);
    queued.remove(script);
  }

  private void deletePlan(long part) {
    scripts.forgetPlan(part);
    narrowedPlans.remove(part);
  }

  private List<Script> queuedIn(Stage... stages) {
    return queued.stream().filter(script -> List.of(stages).contains(script.stage())).toList();
  }
}
