package io.combline.workflows.merge;

import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.spi.Compactions;
import io.combline.core.util.Bugs;
import io.combline.core.util.Threads;
import io.combline.hdfs.StoredKeys;
import io.combline.hdfs.TableFolders;
import io.combline.hive.HiveJobs;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes one planned merge through its steps: it chooses the parts to rewrite, has Hive write the
 * new ones, checks them, and commits them. If Oozie runs the script, only the other steps happen
 * here.
 */
final class MergeRunner {
  private static final Logger LOG = LoggerFactory.getLogger(MergeRunner.class);

  private final MergeContext context;
  private final HiveJobs hive;
  private final Compactions compactions;
  private final TableFolders files;
  private final ScriptRunner scripts;
  private final ExecutorService threads;

  MergeRunner(MergeContext context, HiveJobs hive, Compactions compactions) {
    this.context = context;
    this.hive = hive;
    this.compactions = compactions;
    this.files = new TableFolders(context.folder());
    this.scripts = new ScriptRunner(context);
    this.threads =
        Executors.newFixedThreadPool(
            context.settings().concurrency(), Threads.named(context.name() + "-merge"));
  }

  /**
   * Narrows a plan for a whole base to the parts that its lines touch, and splits its output
   * evenly.
   */
  MergePlan narrowed(MergePlan plan) {
    PartSelection selection =
        PartSelection.plan(
            plan.input(),
            context.settings().partBytes(),
            new StoredKeys(context.folder(), plan.tableId(), plan.input()));
    return intoNewParts(plan, selection);
  }

  private MergePlan intoNewParts(MergePlan plan, PartSelection selection) {
    return new MergePlan(
        plan.tableId(),
        plan.input().withParts(selection.parts()),
        plan.throughSegment(),
        plan.throughSeqno(),
        compactions.newPartIds(selection.splitPoints().size() + 1),
        selection.splitPoints());
  }

  /** The script for Oozie to run. */
  String script(MergePlan plan) {
    return context.settings().inQueue(hive.mergeScript(plan));
  }

  /** Narrows the plan, runs its script from this process, and then does as {@link #accept}. */
  Future<Optional<String>> start(MergePlan plan) {
    return threads.submit(() -> run(plan, this::narrowed));
  }

  /** Does as {@link #start} for a narrowed plan, into other parts than its last attempt wrote. */
  Future<Optional<String>> startAgain(MergePlan plan) {
    PartSelection same = new PartSelection(plan.input().parts(), plan.splitPoints());
    return threads.submit(() -> run(plan, unused -> intoNewParts(plan, same)));
  }

  private Optional<String> run(MergePlan planned, UnaryOperator<MergePlan> chooseParts)
      throws InterruptedException {
    if (compactions.stillValid(List.of(planned)).isEmpty()) {
      return Optional.empty();
    }
    List<Folder> outputs = List.of();
    try {
      MergePlan plan = chooseParts.apply(planned);
      outputs = plan.outputs();
      scripts.run(hive.mergeScript(plan), () -> files.requireIntact(plan.tableId(), plan.input()));
      return accept(plan);
    } catch (RuntimeException | OutOfMemoryError e) {
      compactions.discard(outputs);
      throw Bugs.report(LOG::error, context.name(), "merging", e);
    }
  }

  /**
   * Checks what a plan's script wrote, and commits it.
   *
   * @return a line about it; empty if the plan was overtaken
   */
  Optional<String> accept(MergePlan plan) throws InterruptedException {
    List<Part> written =
        plan.outputs().stream().map(part -> files.adopt(part, plan.input().schema())).toList();
    context.check().require(plan, written);
    files.deleteAbandonedWork(plan.outputs().get(0));
    return compactions
        .commitMerge(plan, written)
        .map(
            table ->
                "Merged %,d staged lines of %s"
                    .formatted(plan.input().unmergedLines(), table.label()));
  }

  /** Whether the script's last statement has run, which makes the folder even for no rows. */
  boolean wrote(MergePlan plan) {
    return files.exists(plan.outputs().get(0));
  }

  /** Makes the scripts that this process is running fail. */
  void cancel() {
    scripts.cancel();
  }

  /** Cancels the running merges, and gives them a moment to let go of their files. */
  void close() {
    cancel();
    threads.shutdownNow();
    try {
      threads.awaitTermination(2, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
