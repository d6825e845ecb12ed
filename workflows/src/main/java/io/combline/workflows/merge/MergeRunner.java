package io.combline.workflows.merge;

import io.combline.core.merge.LocalMerge;
import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.TableFileSet;
import io.combline.core.spi.Compactions;
import io.combline.core.util.Bugs;
import io.combline.core.util.Threads;
import io.combline.hdfs.StoredKeys;
import io.combline.hdfs.TableFolders;
import io.combline.hdfs.merge.PartSelection;
import io.combline.hive.HiveJobs;
import io.combline.hive.session.HiveErrors;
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
 * here. A small table is merged in this process, since any Hive job takes seconds.
 *
 * <p>The engine plans a merge of a table's whole base, which is called {@code wholeBase} here. That
 * plan is never run. {@link #narrow} turns it into the {@code narrowed} plan, which has only the
 * parts to rewrite.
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
   * Narrows a plan for a whole base to the parts that its staged lines touch, and splits its output
   * evenly.
   */
  MergePlan narrow(MergePlan wholeBase) {
    PartSelection selection =
        PartSelection.plan(
            wholeBase.input(),
            context.settings().partBytes(),
            new StoredKeys(context.folder(), wholeBase.tableId(), wholeBase.input()));
    return intoNewParts(wholeBase, selection);
  }

  private MergePlan intoNewParts(MergePlan plan, PartSelection selection) {
    long newPart = compactions.newPartIds(selection.splitPoints().size() + 1);
    return plan.narrowed(selection.parts(), newPart, selection.splitPoints());
  }

  /** Returns the script for Oozie to run. */
  String script(MergePlan narrowed) {
    return context.settings().inQueue(hive.mergeScript(narrowed));
  }

  /**
   * Narrows the plan, runs its script from this process, and then does as {@link #accept}. If the
   * server is lost, another may answer. That attempt gets new parts, since the first may run on.
   */
  Future<Optional<String>> start(MergePlan wholeBase) {
    if (isSmall(wholeBase.input())) {
      return threads.submit(() -> runLocally(wholeBase));
    }
    return threads.submit(
        () -> {
          try {
            return run(wholeBase, this::narrow);
          } catch (HiveErrors.ConnectionLost e) {
            LOG.warn("{}: a merge lost its HiveServer2, and starts again", context.name());
            return run(wholeBase, this::narrow);
          }
        });
  }

  private boolean isSmall(TableFileSet table) {
    long base = table.parts().stream().mapToLong(part -> part.bytesInMemory(table.schema())).sum();
    long staged = table.segments().stream().mapToLong(Segment::bytes).sum();
    return base + staged < context.settings().localBytes();
  }

  private Optional<String> runLocally(MergePlan wholeBase) throws InterruptedException {
    try {
      return new LocalMerge(context.merger(), compactions, this::throwIfClosed).run(wholeBase);
    } catch (RuntimeException | OutOfMemoryError e) {
      throw Bugs.report(LOG::error, context.name(), "merging", e);
    }
  }

  private void throwIfClosed() {
    if (threads.isShutdown()) {
      throw LocalMerge.cancellation();
    }
  }

  /**
   * Does as {@link #start} for a plan that is already narrowed. It writes to new part ids, since
   * the earlier attempt may have left files.
   */
  Future<Optional<String>> startRerun(MergePlan narrowed) {
    PartSelection same = new PartSelection(narrowed.input().parts(), narrowed.splitPoints());
    return threads.submit(() -> run(narrowed, unused -> intoNewParts(narrowed, same)));
  }

  private Optional<String> run(MergePlan planned, UnaryOperator<MergePlan> chooseParts)
      throws InterruptedException {
    if (compactions.stillValid(List.of(planned)).isEmpty()) {
      return Optional.empty();
    }
    List<Folder> outputs = List.of();
    try {
      MergePlan narrowed = chooseParts.apply(planned);
      outputs = narrowed.outputs();
      scripts.run(
          hive.mergeScript(narrowed),
          () -> files.requireIntact(narrowed.tableId(), narrowed.input()));
      return accept(narrowed);
    } catch (RuntimeException | OutOfMemoryError e) {
      compactions.discard(outputs);
      throw Bugs.report(LOG::error, context.name(), "merging", e);
    }
  }

  /**
   * Checks what a plan's script wrote, and commits it.
   *
   * @return a line that reports the merge, or nothing if another merge, a copy or a TRUNCATE has
   *     made the plan obsolete
   */
  Optional<String> accept(MergePlan narrowed) throws InterruptedException {
    List<Part> written =
        narrowed.outputs().stream()
            .map(part -> files.adopt(part, narrowed.input().schema()))
            .map(part -> part.withPeriod(narrowed.periodOf(part.id())))
            .toList();
    context.check().require(narrowed, written);
    files.deleteAbandonedWork(narrowed.outputs().get(0));
    return compactions.commitMerge(narrowed, written).map(narrowed::report);
  }

  /**
   * Whether the script's last statement has run. That statement creates the first output folder
   * even if it writes no rows.
   */
  boolean wrote(MergePlan narrowed) {
    return files.exists(narrowed.outputs().get(0));
  }

  /** Makes the scripts that this process is running fail. */
  void cancel() {
    scripts.cancel();
  }

  /** Cancels the running merges, and waits briefly for their threads to end. */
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
