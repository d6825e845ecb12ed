package io.combline.workflows.merge;

import io.combline.core.ComblineException;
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
 * The owner's side of merging through Oozie, for one thread at a time. All that matters is in
 * storage, so one owner may offer a script and another collect its result. A plan is forgotten
 * before its part is discarded, so that a part is never accepted once it may be half deleted.
 */
final class OozieMerges {
  private static final Logger LOG = LoggerFactory.getLogger(OozieMerges.class);
  private static final Duration ASK_EVERY = Duration.ofSeconds(15);

  /** Most causes show early, and a long merge is Oozie's to run. */
  private static final Duration LONGEST_RERUN = Duration.ofMinutes(3);

  private static final Duration POLL = Duration.ofMillis(100);

  /** A failed merge that this process runs again, to see Hive's error for itself. */
  private record Rerun(MergePlan plan, String account, Future<Optional<String>> result) {}

  private final MergeContext context;
  private final MergeRunner runner;
  private final FailedMerges failures;
  private final Compactions compactions;
  private final MergeScripts scripts;
  private final OozieJobProbe probe;
  private final Map<Long, MergePlan> plans = new HashMap<>();
  private final List<Script> out = new ArrayList<>();
  private boolean nothingOut;
  private long nextAsk = System.nanoTime();

  OozieMerges(
      MergeContext context, MergeRunner runner, FailedMerges failures, Compactions compactions) {
    this.context = context;
    this.runner = runner;
    this.failures = failures;
    this.compactions = compactions;
    this.scripts = new MergeScripts(context.folder());
    this.probe = new OozieJobProbe(context.settings().oozie(), context.folder());
  }

  /** Puts finished merges in force, with a line about each, and clears away overtaken ones. */
  List<String> collect() throws InterruptedException {
    if (nothingOut) {
      return List.of();
    }
    look();
    List<String> lines = new ArrayList<>();
    List<Script> done = new ArrayList<>();
    for (Script script : out(Stage.DONE)) {
      MergePlan plan = plans.get(script.part());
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
    List.copyOf(out).stream()
        .filter(script -> !plans.containsKey(script.part()))
        .forEach(this::drop);
    return lines;
  }

  /** Reads what is out, and forgets the plans that can no longer succeed. */
  private void look() throws InterruptedException {
    Set<Long> planned = scripts.planned();
    plans.keySet().retainAll(planned);
    for (long part : planned) {
      if (!plans.containsKey(part)) {
        scripts.plan(part).ifPresent(plan -> plans.put(part, plan));
      }
    }
    out.clear();
    out.addAll(scripts.all());
    nothingOut = planned.isEmpty() && out.isEmpty();
    giveUpAbandoned();

    // A deposed owner may have filled a slot twice, and then no workflow can claim either.
    Set<Integer> slots = new HashSet<>();
    Set<Long> claimable =
        out.stream()
            .filter(script -> script.stage() != Stage.DUE || slots.add(script.slot()))
            .map(Script::part)
            .collect(Collectors.toSet());
    Set<Long> kept =
        compactions.stillValid(List.copyOf(plans.values())).stream()
            .map(MergePlan::newPart)
            .filter(claimable::contains)
            .collect(Collectors.toSet());
    planned.stream().filter(part -> !kept.contains(part)).forEach(this::forget);
  }

  private void giveUpAbandoned() {
    if (System.nanoTime() - nextAsk >= 0) {
      out.replaceAll(
          script ->
              script.stage() == Stage.RUNNING && probe.abandoned(script)
                  ? scripts.giveUp(script).orElse(script)
                  : script);
      nextAsk = System.nanoTime() + ASK_EVERY.toNanos();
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
   * After {@link #collect}: records why scripts failed, so that their tables are planned again.
   *
   * @param awaited whether a user's merge is waiting for this to end
   */
  void settleFailed(BooleanSupplier awaited) throws InterruptedException {
    List<Rerun> reruns = new ArrayList<>();
    for (Script script : out(Stage.DONE, Stage.FAILED)) {
      MergePlan plan = plans.get(script.part());
      drop(script);
      if (plan != null) {
        OozieJobProbe.Failure failure = probe.failure(script);
        if (failure.hidesCause()) {
          reruns.add(new Rerun(plan, failure.account(), runner.startAgain(plan)));
        } else {
          fail(plan, failure.account());
        }
      }
    }
    if (!reruns.isEmpty()) {
      settle(reruns, awaited);
    }
  }

  private void settle(List<Rerun> reruns, BooleanSupplier awaited) throws InterruptedException {
    long deadline = System.nanoTime() + LONGEST_RERUN.toNanos();
    while (!reruns.stream().allMatch(rerun -> rerun.result().isDone())
        && System.nanoTime() - deadline < 0
        && !awaited.getAsBoolean()) {
      Thread.sleep(POLL.toMillis());
    }
    reruns.forEach(rerun -> rerun.result().cancel(false));
    runner.cancel();
    for (Rerun rerun : reruns) {
      fail(rerun.plan(), finding(rerun.result()) + "\n" + rerun.account());
    }
    compactions.awaitPublished();
  }

  private static String finding(Future<Optional<String>> rerun) throws InterruptedException {
    if (rerun.isCancelled()) {
      return "It failed in Oozie, and showed no early error from here."
          + " `combline merge` runs it to the end.";
    }
    try {
      Threads.resultOf(rerun);
      return "It failed in Oozie but worked from here. Check that YARN's workers can reach"
          + " HiveServer2 and log in.";
    } catch (ComblineException e) {
      return e.getMessage();
    }
  }

  private void fail(MergePlan plan, String cause) throws InterruptedException {
    failures.add(plan, cause).ifPresent(line -> LOG.warn("{}: {}", context.name(), line));
  }

  /** After {@link #collect}: fills free slots with the chosen tables that have no script out. */
  void offer(Predicate<Table> chosen) throws InterruptedException {
    Set<Long> busy = plans.values().stream().map(MergePlan::tableId).collect(Collectors.toSet());
    Set<Integer> taken = out(Stage.DUE).stream().map(Script::slot).collect(Collectors.toSet());
    int[] free =
        IntStream.range(0, MergeScripts.SLOTS).filter(slot -> !taken.contains(slot)).toArray();
    List<MergePlan> fresh =
        compactions.planMerges(
            table -> !busy.contains(table.id()) && chosen.test(table), free.length);
    for (int i = 0; i < fresh.size(); i++) {
      offer(free[i], fresh.get(i));
    }
  }

  private void offer(int slot, MergePlan whole) throws InterruptedException {
    MergePlan plan;
    try {
      plan = runner.narrowed(whole);
    } catch (DamagedFileException e) {
      return;
    } catch (RuntimeException | OutOfMemoryError e) {
      fail(whole, Bugs.report(LOG::error, context.name(), "merging", e).getMessage());
      return;
    }
    nothingOut = false;
    scripts.offer(slot, plan, runner.script(plan));
  }

  /** After {@link #collect}: gives up on the scripts of these tables. */
  void withdraw(Collection<Long> tableIds) {
    for (Script script : List.copyOf(out)) {
      MergePlan plan = plans.get(script.part());
      if (plan != null && tableIds.contains(plan.tableId())) {
        drop(script);
      }
    }
  }

  /** A running script stays until it ends, so that what it writes until then is cleaned up. */
  private void drop(Script script) {
    if (plans.containsKey(script.part())) {
      forget(script.part());
    }
    if (script.stage() == Stage.RUNNING) {
      return;
    }
    if (script.stage() != Stage.DUE) {
      compactions.discard(scripts.outputs(script));
    }
    scripts.remove(script);
    out.remove(script);
  }

  private void forget(long part) {
    scripts.forgetPlan(part);
    plans.remove(part);
  }

  private List<Script> out(Stage... stages) {
    return out.stream().filter(script -> List.of(stages).contains(script.stage())).toList();
  }
}
