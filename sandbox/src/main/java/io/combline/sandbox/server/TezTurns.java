package io.combline.sandbox.server;

import io.combline.sandbox.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.hooks.QueryLifeTimeHook;
import org.apache.hadoop.hive.ql.hooks.QueryLifeTimeHookContext;
import org.apache.hadoop.hive.ql.io.IOContextMap;
import org.slf4j.LoggerFactory;

/**
 * Makes Tez queries take turns. Hive's tasks keep their state in static fields, since each expects
 * a JVM of its own. DDL and plain scans do not use Tez and never wait here.
 */
public final class TezTurns implements QueryLifeTimeHook {
  private static final ReentrantLock TURN = new ReentrantLock(true);

  @Override
  public void beforeCompile(QueryLifeTimeHookContext context) {}

  @Override
  public void afterCompile(QueryLifeTimeHookContext context, boolean hasError) {}

  @Override
  public void beforeExecution(QueryLifeTimeHookContext context) {
    if (Utilities.getTezTasks(context.getHookContext().getQueryPlan().getRootTasks()).isEmpty()) {
      return;
    }
    try {
      TURN.lockInterruptibly();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("The query was cancelled while it waited for its turn", e);
    }
  }

  @Override
  public void afterExecution(QueryLifeTimeHookContext context, boolean hasError) {
    if (!TURN.isHeldByCurrentThread()) {
      return;
    }
    if (hasError) {
      // A read error sets a static flag, with which the tasks of later queries would silently
      // discard their rows. On a cluster the flag ends with the failed task's container.
      IOContextMap.clear();
    }
    try {
      String sessions = context.getHiveConf().getVar(HiveConf.ConfVars.SCRATCH_DIR);
      deleteShuffleFiles(Path.of(sessions.substring("file://".length())));
    } catch (IOException e) {
      LoggerFactory.getLogger(TezTurns.class).warn("Cannot delete shuffle files", e);
    } finally {
      TURN.unlock();
    }
  }

  /** Tez would keep them until the session ends. No query is running, so none is in use. */
  private static void deleteShuffleFiles(Path folder) throws IOException {
    for (Path child : Folders.children(folder)) {
      if (folder.endsWith("localmode-local-dir")) {
        Folders.delete(child);
      } else if (Files.isDirectory(child)) {
        deleteShuffleFiles(child);
      }
    }
  }
}
