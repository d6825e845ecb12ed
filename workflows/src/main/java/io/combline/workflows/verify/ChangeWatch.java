package io.combline.workflows.verify;

import io.combline.core.ComblineException;
import io.combline.hdfs.CommitChanges;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.io.SourceFolder;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells some tables' checks of the lines that are staged during the comparison. It reads them as
 * they come, since a comparison may outlast them.
 */
final class ChangeWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ChangeWatch.class);

  private final SourceFolder folder;
  private final List<TableCheck> checks;
  private final CountDownLatch closed = new CountDownLatch(1);
  private long seenCommit;

  private ChangeWatch(SourceFolder folder, long afterCommit, List<TableCheck> checks) {
    this.folder = folder;
    this.seenCommit = afterCommit;
    this.checks = List.copyOf(checks);
  }

  static ChangeWatch start(SourceFolder folder, long afterCommit, List<TableCheck> checks) {
    ChangeWatch watch = new ChangeWatch(folder, afterCommit, checks);
    Thread thread = new Thread(watch::follow, "verify-watch");
    thread.setDaemon(true);
    thread.start();
    return watch;
  }

  private void follow() {
    try {
      while (!closed.await(1, TimeUnit.SECONDS)) {
        try {
          readThrough(new MarkFiles(folder).published().commit());
        } catch (ComblineException e) {
          LOG.debug("The commit is read again next time", e);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  synchronized void readThrough(long commit) {
    for (; seenCommit < commit && closed.getCount() > 0; seenCommit++) {
      Optional<CommitChanges> changes = CommitChanges.of(folder, seenCommit + 1);
      checks.forEach(check -> check.readChanges(changes));
    }
  }

  @Override
  public synchronized void close() {
    closed.countDown();
  }
}
