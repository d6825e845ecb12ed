package io.combline.workflows.upkeep;

import io.combline.core.model.Request;
import io.combline.core.model.SourceState;
import io.combline.hive.HiveJobs;
import io.combline.workflows.Loop;
import io.combline.workflows.Policy;
import io.combline.workflows.Setup;
import io.combline.workflows.Workbench;
import io.combline.workflows.commit.Commits;
import io.combline.workflows.history.Historian;
import io.combline.workflows.merge.MergeSteps;
import io.combline.workflows.merge.Merges;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Has Hive merge the tables and compact their histories. */
public final class HiveUpkeep implements Upkeep {
  private static final Logger LOG = LoggerFactory.getLogger(HiveUpkeep.class);

  private final Setup setup;
  private final HiveJobs hive;
  private final Commits commits;
  private final Merges merges;
  private final MergeSteps historySteps;
  private final Historian historian;

  public HiveUpkeep(Workbench bench, HiveJobs hive, Commits commits) {
    this.historySteps = new MergeSteps(bench, hive, commits);
    this.setup = bench.setup();
    this.hive = hive;
    this.commits = commits;
    this.merges = new Merges(bench, hive, commits);
    this.historian = new Historian(bench, hive, commits, historySteps);
  }

  @Override
  public Map<String, Loop.Job> timers() {
    return Map.of("merge-timer", merges::tick, "history-timer", this::tendHistories);
  }

  private void tendHistories() throws InterruptedException {
    historian.tend().forEach(line -> LOG.info("{}: {}", setup.name(), line));
  }

  @Override
  public void afterSync(boolean timed) throws InterruptedException {
    merges.exchange();
    if (!timed && setup.policy().merging().scheduler() == Policy.Scheduler.OOZIE) {
      tendHistories();
    }
  }

  @Override
  public List<String> merge(Request request) throws InterruptedException {
    commits.awaitPublished();
    boolean all = request.kind() == Request.Kind.MERGE;
    List<String> lines = mergeTables(request, all);
    lines.addAll(
        all ? historian.compactAndTrim(one -> request.covers(one.tableId())) : historian.tend());
    return lines;
  }

  @Override
  public List<String> purge(Request request) throws InterruptedException {
    List<String> lines = mergeTables(request, true);
    lines.addAll(historian.purge(one -> request.covers(one.tableId())));
    return lines;
  }

  private List<String> mergeTables(Request request, boolean evenIfNotDue)
      throws InterruptedException {
    return new ArrayList<>(
        merges.merge(
            table ->
                request.covers(table.id())
                    && (merges.due(table)
                        || (evenIfNotDue && table.id() != SourceState.TRANSACTIONS))));
  }

  @Override
  public void cancel() {
    merges.cancel();
    historySteps.cancel();
    hive.close();
  }
}
