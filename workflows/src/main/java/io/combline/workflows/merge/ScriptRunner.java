package io.combline.workflows.merge;

import io.combline.core.ComblineException;
import io.combline.hive.session.HiveSession;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Runs HiveQL scripts from this process. */
public final class ScriptRunner {
  private final MergeContext context;
  private final Set<HiveSession> sessions = ConcurrentHashMap.newKeySet();

  public ScriptRunner(MergeContext context) {
    this.context = context;
  }

  /**
   * Runs a script to its end, in a session of its own.
   *
   * @param checkInputs runs if the script fails, and throws if a damaged file is the cause
   */
  public void run(String script, Runnable checkInputs) {
    try (Series series = newSeries()) {
      series.run(script, checkInputs);
    }
  }

  public Series newSeries() {
    return new Series();
  }

  /**
   * Runs scripts with equal settings one after another in one session, since each new session has
   * to start Tez. It may be used again after it is closed.
   */
  public final class Series implements AutoCloseable {
    private @Nullable HiveSession session;

    /** Works like {@link ScriptRunner#run}. A failure ends the session. */
    public void run(String script, Runnable checkInputs) {
      HiveSession open = session == null ? HiveSession.open(context.hive()) : session;
      session = open;
      sessions.add(open);
      try {
        open.runScript(context.settings().inQueue(script));
      } catch (ComblineException e) {
        boolean cancelled = !sessions.contains(open);
        close();
        if (!cancelled) {
          checkInputs.run();
        }
        throw e;
      }
    }

    @Override
    public void close() {
      if (session != null) {
        sessions.remove(session);
        session.close();
        session = null;
      }
    }
  }

  /** Makes the scripts that are running fail. */
  public void cancel() {
    for (HiveSession session : List.copyOf(sessions)) {
      sessions.remove(session);
      session.cancel();
    }
  }
}
