package io.combline.engine.maintenance;

import io.combline.core.model.FaultReport;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.core.spi.SourceStorage;
import io.combline.core.util.Clock;
import io.combline.engine.commit.Committer;
import io.combline.engine.state.DamageMarker;
import io.combline.engine.state.TaskContext;
import io.combline.engine.task.Worker;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks for missing and truncated files, and acts on the faults that readers have reported. */
public final class StorageAudit {
  private static final Logger LOG = LoggerFactory.getLogger(StorageAudit.class);
  private static final Duration EVERY = Duration.ofSeconds(30);

  private final TaskContext tasks;
  private final Committer committer;
  private final SourceStorage storage;
  private final Clock clock;
  private final DamageMarker damages;
  private final Worker thread;
  private OptionalLong checkedAtNanos = OptionalLong.empty();

  StorageAudit(TaskContext tasks, Committer committer) {
    this.tasks = tasks;
    this.committer = committer;
    this.storage = tasks.context().storage();
    this.clock = tasks.context().clock();
    this.damages = new DamageMarker(tasks.context(), tasks.pending(), tasks.edits());
    this.thread = tasks.loop().newWorker("file-audit", 1);
  }

  /** Lists every folder of the state, and returns once the damage that it found is committed. */
  public void checkAll() throws InterruptedException {
    thread.run(this::compareListings);
  }

  /** Acts on the reported faults, waits for that commit, and returns whether there were any. */
  public boolean takeReports() throws InterruptedException {
    return thread.call(this::actOnReports);
  }

  Worker thread() {
    return thread;
  }

  /** The timer calls this on the audit's own thread. */
  void doWhatIsDue() throws InterruptedException {
    if (checkedAtNanos.isEmpty() || clock.hasElapsed(EVERY, checkedAtNanos.getAsLong())) {
      compareListings();
    } else {
      actOnReports();
    }
  }

  private void compareListings() throws InterruptedException {
    checkedAtNanos = OptionalLong.of(clock.nanos());
    SourceState state = committer.committedState();
    if (!storage.commits().isIntact(state.commit())) {
      // This process still has the state, so no table needs a new copy.
      LOG.warn(
          "{}: a manifest in {}/commits is lost or damaged, so the whole state is written again.",
          tasks.context().name(),
          storage.location());
      tasks.loop().run(committer::checkpoint);
      committer.awaitCommitted();
    }
    actOn(storage.files().compareListings(state));
    actOnReports();
  }

  private boolean actOnReports() throws InterruptedException {
    List<FaultReport> reports = storage.faults().all();
    actOn(reports);
    reports.forEach(storage.faults()::remove);
    return !reports.isEmpty();
  }

  private void actOn(List<FaultReport> faults) throws InterruptedException {
    if (!faults.isEmpty()) {
      tasks.loop().run(() -> faults.forEach(this::mark));
      committer.awaitCommitted();
    }
  }

  private void mark(FaultReport fault) {
    Folder damaged = fault.folder();
    if (damaged == null) {
      tasks.edits().markAllStale(fault.cause());
    } else {
      damages.mark(damaged, fault.cause());
    }
  }
}
