package io.combline.engine.maintenance;

import io.combline.core.ComblineException;
import io.combline.core.spi.Maintenance;
import io.combline.core.util.Backoff;
import io.combline.core.util.Job;
import io.combline.engine.commit.Committer;
import io.combline.engine.commit.Publisher;
import io.combline.engine.delivery.TargetAppliers;
import io.combline.engine.replication.Replicator;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.TreeMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The jobs that look after one source's storage, and the timers on which {@code run} repeats them.
 */
public record Housekeeping(
    TaskContext tasks,
    Maintenance maintenance,
    CleanUp cleanUp,
    StorageAudit audit,
    HourFlagger flagger,
    TransactionTrimmer trimmer) {
  private static final Logger LOG = LoggerFactory.getLogger(Housekeeping.class);
  private static final Duration TICK = Duration.ofSeconds(1);
  private static final Backoff.Rule AFTER_FAILURE = Backoff.Rule.fixed(Duration.ofSeconds(6));
  private static final Duration LONGEST_BETWEEN_SWEEPS = Duration.ofSeconds(30);

  public static Housekeeping of(
      TaskContext tasks,
      Committer committer,
      Publisher publisher,
      Replicator replicator,
      TargetAppliers targets) {
    CompactionCommits compactions = new CompactionCommits(tasks, committer, publisher, targets);
    Maintenance maintenance =
        tasks
            .context()
            .queryEngine()
            .map(hive -> hive.openMaintenance(compactions))
            .orElseGet(() -> new LocalMerges(tasks, compactions));
    return new Housekeeping(
        tasks,
        maintenance,
        new CleanUp(tasks, committer, publisher, targets, maintenance),
        new StorageAudit(tasks, committer),
        new HourFlagger(tasks, committer, publisher, replicator, targets),
        new TransactionTrimmer(tasks, committer));
  }

  public void startTimers() {
    new TreeMap<>(maintenance.timers())
        .forEach((name, job) -> tick(tasks.loop().newWorker(name, 1), job));
    tick(audit.thread(), reported("looking for damaged files", audit::doWhatIsDue));
    tick(flagger.thread(), reported("flagging complete hours", flagger::flagIfDue));
    tick(trimmer.thread(), reported("trimming the transactions", trimmer::trimIfMerged));
    long grace = tasks.context().policy().merging().grace().toMillis();
    long pause = Math.max(TICK.toMillis(), Math.min(grace, LONGEST_BETWEEN_SWEEPS.toMillis()));
    cleanUp.sweepEvery(Duration.ofMillis(pause));
  }

  /** Has the status show a job's failure. Merges and history jobs report their own, by table. */
  private Job reported(String name, Job job) {
    return () -> {
      try {
        job.run();
        tasks.context().metrics().recovered(name);
      } catch (ComblineException e) {
        tasks.context().metrics().failedInBackground(name, e);
        throw e;
      }
    };
  }

  private void tick(Worker thread, Job job) {
    Backoff backoff = new Backoff(AFTER_FAILURE, tasks.context().clock());
    thread.repeat(
        TICK,
        () -> {
          try {
            job.run();
            return TICK;
          } catch (ComblineException e) {
            LOG.warn("{}: {}", tasks.context().name(), e.getMessage());
            return backoff.failed();
          }
        });
  }
}
