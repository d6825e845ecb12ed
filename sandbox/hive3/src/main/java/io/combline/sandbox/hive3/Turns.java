package io.combline.sandbox.hive3;

import java.util.concurrent.locks.ReentrantLock;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.hooks.QueryLifeTimeHook;
import org.apache.hadoop.hive.ql.hooks.QueryLifeTimeHookContext;
import org.apache.hadoop.hive.ql.io.IOContextMap;

/** Makes Tez queries take turns, since its local mode loses rows when two run at once. */
public final class Turns implements QueryLifeTimeHook {
  private static final ReentrantLock TEZ = new ReentrantLock(true);

  @Override
  @SuppressWarnings("LockNotBeforeTry")
  public void beforeExecution(QueryLifeTimeHookContext query) {
    if (!Utilities.getTezTasks(query.getHookContext().getQueryPlan().getRootTasks()).isEmpty()) {
      TEZ.lock();
    }
  }

  @Override
  public void afterExecution(QueryLifeTimeHookContext query, boolean failed) {
    if (TEZ.isHeldByCurrentThread()) {
      if (failed) {
        // A read error sets a static flag, with which the tasks of later queries would silently
        // discard their rows. On a cluster the flag ends with the failed task's container.
        IOContextMap.clear();
      }
      TEZ.unlock();
    }
  }

  @Override
  public void beforeCompile(QueryLifeTimeHookContext query) {}

  @Override
  public void afterCompile(QueryLifeTimeHookContext query, boolean failed) {}
}
