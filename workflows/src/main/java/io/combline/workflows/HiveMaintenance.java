package io.combline.workflows;

import io.combline.core.model.Folder;
import io.combline.core.model.Request;
import io.combline.core.model.SourceState;
import io.combline.core.spi.Compactions;
import io.combline.core.spi.Maintenance;
import io.combline.core.util.Job;
import io.combline.hdfs.control.MergeScripts;
import io.combline.hive.HiveJobs;
import io.combline.workflows.history.HistoryCompactor;
import io.combline.workflows.merge.MergeContext;
import io.combline.workflows.merge.MergeScheduler;
import io.combline.workflows.settings.MergeSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Implements the engine's {@link Maintenance}: it has Hive merge the tables and compact their
 * histories.
 */
public final class HiveMaintenance implements Maintenance {
  private static final Logger LOG = LoggerFactory.getLogger(HiveMaintenance.class);

  private final MergeContext context;
  private final Compactions compactions;
  private final MergeScheduler merges;
  private final HiveJobs hive;
  private final HistoryCompactor histories;

  public HiveMaintenance(MergeContext context, Compactions compactions) {
    this.context = context;
    this.compactions = compactions;
    this.hive = new HiveJobs(context.hive(), context.name(), context.folder().location());
    this.merges = new MergeScheduler(context, hive, compactions);
    this.histories = new HistoryCompactor(context, hive, compactions);
  }

  @Override
  public Map<String, Job> timers() {
    return Map.of("merge-timer", merges::tick, "history-timer", this::compactDueHistories);
  }

  private void compactDueHistories() throws InterruptedException {
    histories.compactIfDue().forEach(line -> LOG.info("{}: {}", context.name(), line));
  }

  @Override
  public void afterSync(boolean timersRun) throws InterruptedException {
    merges.exchangeWithOozie();
    if (timersRun) {
      return;
    }
    if (context.settings().scheduler() == MergeSettings.Scheduler.OOZIE) {
      compactDueHistories();
    } else {
      merges.mergeAfterSync();
    }
  }

  @Override
  public List<String> merge(Request request) throws InterruptedException {
    compactions.awaitPublished();
    boolean all = request.kind() == Request.Kind.MERGE;
    List<String> lines = mergeTables(request, all);
    lines.addAll(
        all
            ? histories.compactAndTrim(one -> request.covers(one.tableId()))
            : histories.compactIfDue());
    return lines;
  }

  @Override
  public List<String> purge(Request request) throws InterruptedException {
    List<String> lines = mergeTables(request, true);
    lines.addAll(histories.purge(one -> request.covers(one.tableId())));
    return lines;
  }

  private List<String> mergeTables(Request request, boolean evenIfNotDue)
      throws InterruptedException {
    return new ArrayList<>(
        merges.merge(
            table ->
                request.covers(table.id())
                    && (merges.isDue(table)
                        || (evenIfNotDue && table.id() != SourceState.TRANSACTIONS))));
  }

  @Override
  public Set<Folder> partsInProgress(long firstOwnPart) {
    MergeScripts scripts = new MergeScripts(context.folder());
    scripts.removeDraftsBelow(firstOwnPart);
    return scripts.planned().stream()
        .flatMap(part -> scripts.plan(part).stream())
        .flatMap(plan -> plan.outputs().stream())
        .collect(Collectors.toSet());
  }

  @Override
  public void cancel() {
    merges.cancel();
    histories.cancel();
    hive.close();
  }
}
