package io.combline.workflows.delivery;

import io.combline.core.ComblineException;
import io.combline.core.model.TargetMark;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetProgress.Wait;
import io.combline.core.spi.Target;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.workflows.Bugs;
import io.combline.workflows.Retry;
import io.combline.workflows.Setup;
import io.combline.workflows.Workbench;
import io.combline.workflows.capture.Replication;
import io.combline.workflows.commit.Commits;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Takes the committed state to one target, at that target's pace, and knows what it still needs.
 */
final class Courier {
  private static final Logger LOG = LoggerFactory.getLogger(Courier.class);

  /** A command gives a target this many tries, and then leaves its failure to the status. */
  private static final int TRIES = 3;

  /** Storage is told that an idle target is still complete at most this often. */
  private static final long MARK_EVERY_MILLIS = 10_000;

  private final Setup setup;
  private final Target target;
  private final String name;
  private final Commits commits;
  private final Replication replication;
  private final Retry retry;
  private final Lock turn = new ReentrantLock(true);
  private volatile TargetMark mark;
  private @Nullable TargetMark written;
  private boolean delivered;
  private volatile boolean ending;

  /** The commit whose parts a batch may be reading. */
  private volatile long reading = Long.MAX_VALUE;

  Courier(Workbench bench, Target target, Commits commits, Replication replication) {
    this.setup = bench.setup();
    this.target = target;
    this.name = target.settings().name();
    this.commits = commits;
    this.replication = replication;
    this.retry = setup.retry("applying to " + name);
    this.written = new MarkFiles(setup.folder()).target(name).orElse(null);
    this.mark = Objects.requireNonNullElse(written, TargetMark.none(bench.draft().nextCommit()));
  }

  String name() {
    return name;
  }

  TargetMark mark() {
    return mark;
  }

  /** For {@code run}. */
  void deliverRegularly() throws InterruptedException {
    while (true) {
      long began = System.nanoTime();
      while (!deliver(false)) {
        retry.rest();
      }
      if (!waitingFor(Wait.NEXT_BATCH)) {
        TimeUnit.NANOSECONDS.sleep(
            began + target.settings().interval().toNanos() - System.nanoTime());
      }
    }
  }

  /** Returns once the target has what is committed now, or has had its tries. */
  void deliverNow() throws InterruptedException {
    retry.startAfresh();
    int failures = 0;
    for (boolean insist = true; failures < TRIES; insist = false) {
      if (!deliver(insist || failures > 0)) {
        failures++;
        retry.rest();
      } else if (!waitingFor(Wait.NEXT_BATCH)) {
        return;
      }
    }
  }

  boolean waitingFor(Wait what) {
    return mark.error() == null && !mark.progress().waitingFor(what).isEmpty();
  }

  private boolean deliver(boolean insist) throws InterruptedException {
    turn.lockInterruptibly();
    try {
      boolean done = retry.attempt(() -> batch(insist));
      if (done) {
        replication.copyAgain(
            mark.progress().waitingFor(Wait.NEW_COPY), "the target " + name + " needs its rows");
      }
      return done;
    } finally {
      turn.unlock();
    }
  }

  private void batch(boolean insist) {
    Commits.Committed latest = commits.latest();
    TargetProgress before = mark.progress();
    boolean idle =
        delivered
            && !insist
            && mark.error() == null
            && before.commit() == latest.state().commit()
            && before.leftovers().isEmpty()
            && before.tables().values().stream()
                .allMatch(row -> row.behindSinceMillis() == 0 && row.waitsFor() == Wait.NOTHING);
    reading = latest.state().commit();
    try {
      TargetProgress after = idle ? before : target.deliver(latest.state(), insist);
      delivered = true;
      announce(before, after);
      mark =
          new TargetMark(
              after,
              latest.completeThroughMillis(),
              target.settings().interval().toMillis(),
              null,
              false);
    } catch (ComblineException e) {
      mark = ending ? mark : mark.failed(e);
      // Whatever is wrong with a target, it must not stop the owner.
      if (e.fault() != ComblineException.Fault.INTERNAL) {
        throw ComblineException.outside(e.getMessage(), e);
      }
    } catch (RuntimeException | OutOfMemoryError e) {
      // It is no outage, so it is not tried again before the next batch is due.
      mark = ending ? mark : mark.failed(Bugs.report(setup.name(), "applying to " + name, e));
    } finally {
      reading = Long.MAX_VALUE;
      writeMark(insist);
    }
  }

  private void announce(TargetProgress before, TargetProgress after) {
    after
        .tables()
        .forEach(
            (id, row) -> {
              if (row.behindSinceMillis() > 0
                  && !before
                      .table(id)
                      .map(TargetProgress.TableProgress::reason)
                      .equals(Optional.ofNullable(row.reason()))) {
                LOG.warn("{}: {} is stale in {}: {}", setup.name(), row.name(), name, row.reason());
              }
            });
  }

  private void writeMark(boolean regardless) {
    TargetMark now = mark;
    if (regardless
        || written == null
        || !now.progress().equals(written.progress())
        || !Objects.equals(now.error(), written.error())
        || now.completeThroughMillis() - written.completeThroughMillis() >= MARK_EVERY_MILLIS) {
      new MarkFiles(setup.folder()).saveTarget(name, now);
      written = now;
    }
  }

  /** Whether what came after a commit is still kept for this target. */
  boolean isKept(long commit) {
    ManifestLog log = new ManifestLog(setup.folder());
    long horizon = System.currentTimeMillis() - target.settings().keep().toMillis();
    return commit >= commits.committed()
        || log.writtenAtMillis(commit + 1).filter(millis -> millis >= horizon).isPresent();
  }

  /** A batch that hangs would keep its files for ever. */
  void cancelIfOverdue() {
    if (!isKept(reading)) {
      target.cancel();
    }
  }

  long readingCommit() {
    return reading;
  }

  /** For when the owner ends, which is no failure of the target. */
  void cancel() {
    ending = true;
    target.cancel();
  }
}
