package io.combline.workflows.merge;

import io.combline.core.ComblineException;
import io.combline.hive.session.HiveSession;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Runs HiveQL scripts from this process, each in a session of its own. */
public final class ScriptRunner {
  private final MergeContext context;
  private final Set<HiveSession> sessions = ConcurrentHashMap.newKeySet();

  public ScriptRunner(MergeContext context) {
    this.context = context;
  }

  /**
   * Runs a script to its end.
   *
   * @param checkInputs runs if the script fails, and throws if a damaged file is the cause
   */
  public void run(String script, Runnable checkInputs) {
    try (HiveSession session = HiveSession.open(context.hive())) {
      sessions.add(session);
      try {
        session.runScript(context.settings().inQueue(script));
      } catch (ComblineException e) {
        if (sessions.contains(session)) {
          checkInputs.run();
        }
        throw e;
      } finally {
        sessions.remove(session);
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
