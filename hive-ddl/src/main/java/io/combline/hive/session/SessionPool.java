package io.combline.hive.session;

import io.combline.core.ComblineException;
import io.combline.core.util.Parallel;
import io.combline.hive.sql.HiveServerInfo;
import io.combline.hive.sql.Templates;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;

/**
 * A few connections to Hive, which are opened when needed. A connection is closed after any failure
 * other than a refusal.
 */
public final class SessionPool implements AutoCloseable {
  private static final int MAX_PARALLEL = 4;

  /** Opening a connection costs about as much as this many statements. */
  private static final int TASKS_PER_CONNECTION = 3;

  private final HiveSettings settings;
  private final int most;
  private final Queue<HiveSession> idle = new ConcurrentLinkedQueue<>();
  private final Set<HiveSession> busy = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;

  public SessionPool(HiveSettings settings) {
    this(settings, MAX_PARALLEL);
  }

  public SessionPool(HiveSettings settings, int most) {
    this.settings = settings;
    this.most = most;
  }

  public void execute(String sql) {
    use(
        session -> {
          session.execute(sql);
          return sql;
        });
  }

  public HiveServerInfo server() {
    return use(HiveSession::server);
  }

  public List<List<String>> show(String sql) {
    return use(session -> session.show(sql));
  }

  /** Returns the names that a query of a view gets for its columns. */
  public List<String> labels(String view) {
    return use(
        session -> session.query("SELECT * FROM " + view, rows -> new HiveRows(rows).names()));
  }

  /**
   * An idle connection may have died, in which case the work is done again on a new one. That is
   * safe, since every statement that comes through here can be repeated.
   */
  private <T> T use(Function<HiveSession, T> work) {
    HiveSession kept = idle.poll();
    if (kept != null) {
      try {
        return useOn(kept, work);
      } catch (HiveErrors.ConnectionLost e) {
        closeIdle(0);
      }
    }
    if (closed) {
      throw ComblineException.outside("The connection to Hive was closed.", null);
    }
    return useOn(open(), work);
  }

  private HiveSession open() {
    HiveSession session = HiveSession.open(settings);
    try {
      if (session.server().locks()) {
        session.runScript(Templates.call("withoutLocks", session.server()));
      }
      if (session.server().major() > 3) {
        // Hive 4 would optimize each view's query at CREATE VIEW, and then throw the plan away.
        session.trySet("hive.cbo.enable", "false");
      }
      return session;
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  private <T> T useOn(HiveSession session, Function<HiveSession, T> work) {
    busy.add(session);
    boolean healthy = false;
    try {
      T result = work.apply(session);
      healthy = true;
      return result;
    } catch (HiveErrors.Refused e) {
      healthy = true;
      throw e;
    } finally {
      busy.remove(session);
      if (healthy && !closed) {
        idle.add(session);
      } else {
        session.close();
      }
    }
  }

  /** Runs independent statements side by side. */
  public void executeAll(Collection<String> statements) {
    map(
        statements,
        sql -> {
          execute(sql);
          return sql;
        });
  }

  /**
   * Runs independent statements side by side, and gives Hive's reason for each that it refuses. A
   * refused one is first tried again by itself, since the others may have been in its way.
   */
  public <K> Map<K, String> attemptAll(Map<K, String> statements) {
    List<K> keys = List.copyOf(statements.keySet());
    List<String> texts = List.copyOf(statements.values());
    List<Boolean> done = map(texts, this::succeeds);
    Map<K, String> refused = new LinkedHashMap<>();
    for (int index = 0; index < keys.size(); index++) {
      K key = keys.get(index);
      if (!done.get(index)) {
        attempt(texts.get(index)).ifPresent(reason -> refused.put(key, reason));
      }
    }
    return refused;
  }

  private boolean succeeds(String sql) {
    try {
      return attempt(sql).isEmpty();
    } catch (HiveErrors.Contended e) {
      return false;
    }
  }

  /** Runs a statement, and gives Hive's reason if it refuses. */
  public Optional<String> attempt(String sql) {
    try {
      execute(sql);
      return Optional.empty();
    } catch (HiveErrors.Refused e) {
      return Optional.of(e.line());
    }
  }

  /** Runs tasks that use these connections side by side. None is still running when it throws. */
  public <T, R> List<R> map(Collection<T> items, Function<T, R> task) {
    int threads = Math.min(most, items.size() / TASKS_PER_CONNECTION);
    return Parallel.map(List.copyOf(items), threads, task::apply);
  }

  public void closeIdle(int keep) {
    while (idle.size() > keep) {
      HiveSession session = idle.poll();
      if (session != null) {
        session.close();
      }
    }
  }

  /** Closes the connections and cancels what is running. Any thread may call it. */
  @Override
  public void close() {
    closed = true;
    busy.forEach(HiveSession::cancel);
    closeIdle(0);
  }
}
