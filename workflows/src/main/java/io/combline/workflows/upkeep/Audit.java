package io.combline.workflows.upkeep;

import io.combline.core.model.FaultReport;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.hdfs.FileAudit;
import io.combline.hdfs.control.FaultFiles;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.workflows.Workbench;
import io.combline.workflows.commit.Commits;
import io.combline.workflows.state.Damages;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Looks for lost and cut files, and acts on the faults that readers have reported. */
public final class Audit {
  private static final Logger LOG = LoggerFactory.getLogger(Audit.class);
  private static final Duration EVERY = Duration.ofSeconds(30);

  private final Workbench bench;
  private final Commits commits;
  private final SourceFolder folder;
  private final FaultFiles reports;
  private final Damages damages;
  private volatile long dueAt = System.nanoTime();

  public Audit(Workbench bench, Commits commits) {
    this.bench = bench;
    this.commits = commits;
    this.folder = bench.setup().folder();
    this.reports = new FaultFiles(folder);
    this.damages = new Damages(bench.setup().name(), bench.draft(), bench.edits());
  }

  /** One turn of {@code run}'s timer. */
  public void tick() throws InterruptedException {
    if (System.nanoTime() - dueAt >= 0) {
      checkAll();
    } else {
      takeReports();
    }
  }

  /** Lists every folder that is in force. Returns once what it has found is committed. */
  public void checkAll() throws InterruptedException {
    dueAt = System.nanoTime() + EVERY.toNanos();
    SourceState state = commits.committedState();
    if (!new ManifestLog(folder).isIntact(state.commit())) {
      // This process still has the state, so no table needs a new copy.
      LOG.warn(
          "{}: a manifest in {}/commits is lost or damaged, so the whole state is written again.",
          bench.setup().name(),
          folder.location());
      bench.loop().run(commits::checkpoint);
      commits.awaitCommitted();
    }
    act(new FileAudit(folder).compareListings(state));
    takeReports();
  }

  /** Returns whether there were any, once their consequences are committed. */
  public synchronized boolean takeReports() throws InterruptedException {
    List<FaultReport> found = reports.all();
    act(found);
    found.forEach(reports::remove);
    return !found.isEmpty();
  }

  private void act(List<FaultReport> faults) throws InterruptedException {
    if (!faults.isEmpty()) {
      bench.loop().run(() -> faults.forEach(this::act));
      commits.awaitCommitted();
    }
  }

  private void act(FaultReport fault) {
    Folder damaged = fault.folder();
    if (damaged == null) {
      bench.edits().abandonAll(fault.cause());
    } else {
      damages.mark(damaged, fault.cause());
    }
  }
}
