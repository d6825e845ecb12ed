package io.combline.bridge.log;

import io.combline.bridge.dialect.BridgeDialect;
import io.combline.bridge.table.BridgedServer;
import io.combline.core.ComblineException;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TablePattern;
import io.combline.core.spi.LogGapException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/**
 * Runs a connector's one task in place of Kafka Connect. The task stores no offset. After any
 * failure, the engine opens a new one at its own position.
 */
public final class ConnectorTask implements RecordStream {
  /** The connector gives this for a value that the log lacks. No user's value can equal it. */
  static final String UNAVAILABLE = "unavailable-" + UUID.randomUUID();

  static final Map<String, String> COMMON_SETTINGS =
      Map.ofEntries(
          Map.entry("snapshot.mode", "no_data"),
          Map.entry("provide.transaction.metadata", "true"),
          Map.entry("skipped.operations", "none"),
          Map.entry("tombstones.on.delete", "false"),
          Map.entry("heartbeat.interval.ms", "50"),
          Map.entry("poll.interval.ms", "10"),
          Map.entry("errors.max.retries", "0"),
          // A task hides a failure of its start, and shows it only when a poll has tried again.
          Map.entry("retriable.restart.connector.wait.ms", "1"),
          // By default, a value that cannot be converted becomes NULL.
          Map.entry("event.converting.failure.handling.mode", "fail"),
          Map.entry("unavailable.value.placeholder", UNAVAILABLE),
          Map.entry("extended.headers.enabled", "false"),
          Map.entry("schema.history.internal", HistoryAdapter.class.getName()),
          Map.entry("schema.history.internal.store.only.captured.tables.ddl", "true"));

  private final BridgedServer server;
  private final StoredHistory history;
  private final String key = UUID.randomUUID().toString();
  private final AtomicBoolean closed = new AtomicBoolean();
  private final SourceTask task;

  private ConnectorTask(BridgedServer server, BridgePosition from) {
    this.server = server;
    this.history = new StoredHistory(server.dialect(), from.history());
    Map<String, String> settings = settings(from);
    this.task = call(() -> newTask(String.valueOf(settings.get("connector.class"))));
    HistoryAdapter.OPEN.put(key, history);
    try {
      run(
          () -> {
            task.initialize(new TaskOffsets(settings, from.offset()));
            task.start(settings);
          });
    } catch (ComblineException e) {
      close();
      throw e;
    }
  }

  /** Has the connector read the tables' definitions, and returns where it would begin to stream. */
  public static BridgePosition beginLog(BridgedServer server) {
    BridgeDialect dialect = server.dialect();
    BridgePosition blank =
        new BridgePosition(
            0, BridgePosition.digest(server.identity().id()), filterDigest(server), "", Map.of());
    BridgePosition first = dialect.logsDdl() ? afterSchemaSnapshot(server, blank) : blank;
    return server.ask(
        connection -> {
          dialect.beginLog(connection, first.mark());
          return first;
        });
  }

  private static BridgePosition afterSchemaSnapshot(BridgedServer server, BridgePosition blank) {
    try (ConnectorTask connector = new ConnectorTask(server, blank)) {
      while (true) {
        for (SourceRecord record : connector.poll()) {
          Map<String, ?> offset = record.sourceOffset();
          if (RecordKind.of(record) == RecordKind.HEARTBEAT
              && (!offset.containsKey("snapshot")
                  || Boolean.TRUE.equals(offset.get("snapshot_completed")))) {
            return blank.at(
                offset, server.dialect(), connector.history(server.dialect().mark(offset)));
          }
        }
      }
    }
  }

  /**
   * @throws LogGapException if the connector cannot go on from there
   */
  public static RecordStream resume(BridgedServer server, BridgePosition from) {
    if (server.dialect().logsDdl() && !from.filter().equals(filterDigest(server))) {
      throw new LogGapException(
          "The filter of %s has changed, and its connector knows only the tables of the old one."
              .formatted(server.name()));
    }
    if (!server.ask(connection -> server.dialect().hasLog(connection, from.offset()))) {
      throw new LogGapException(
          "The server of %s no longer has its log from %d on."
              .formatted(server.name(), from.mark()));
    }
    return new ConnectorTask(server, from);
  }

  private static String filterDigest(BridgedServer server) {
    return BridgePosition.digest(includeList(server.settings().filter()));
  }

  /**
   * Returns one regular expression for {@code schema.table}, without the commas that divide a list.
   */
  static String includeList(TableFilter filter) {
    String included = filter.include().isEmpty() ? ".*" : anyOf(filter.include());
    String excluded = filter.exclude().isEmpty() ? "" : "(?!(?:" + anyOf(filter.exclude()) + ")$)";
    return "(?s-i:" + excluded + "(?:" + included + "))";
  }

  private static String anyOf(List<TablePattern> patterns) {
    return patterns.stream()
        .map(
            pattern ->
                pattern
                    .toString()
                    .codePoints()
                    .mapToObj(one -> one == '*' ? ".*" : "\\x{" + Integer.toHexString(one) + "}")
                    .collect(Collectors.joining()))
        .sorted()
        .collect(Collectors.joining("|"));
  }

  private Map<String, String> settings(BridgePosition from) {
    SourceSettings source = server.settings();
    Map<String, String> settings = new HashMap<>(COMMON_SETTINGS);
    settings.put("name", source.name());
    settings.put("topic.prefix", source.name());
    settings.put("database.user", source.user());
    settings.put("database.password", source.password().value());
    settings.put("table.include.list", includeList(source.filter()));
    settings.put(HistoryAdapter.KEY, key);
    settings.put(HistoryAdapter.RESUMES, Boolean.toString(!from.offset().isEmpty()));
    // The connector waits for a minute if its metrics have the name of an earlier task's.
    settings.put("custom.metric.tags", "task_key=" + key);
    settings.putAll(server.ask(server.dialect()::connectorSettings));
    return settings;
  }

  private SourceTask newTask(String connectorClass) throws ReflectiveOperationException {
    SourceConnector connector =
        Class.forName(connectorClass)
            .asSubclass(SourceConnector.class)
            .getConstructor()
            .newInstance();
    return connector.taskClass().asSubclass(SourceTask.class).getConstructor().newInstance();
  }

  @Override
  public List<SourceRecord> poll() {
    List<SourceRecord> records = closed.get() ? null : call(task::poll);
    // A connector that is being stopped may end a transaction without all its rows.
    if (closed.get()) {
      throw failure("it was closed");
    }
    return records == null ? List.of() : records;
  }

  @Override
  public String history(long mark) {
    return history.through(mark);
  }

  @Override
  public void close() {
    if (!closed.getAndSet(true)) {
      try {
        run(task::stop);
      } catch (ComblineException e) {
        System.getLogger(ConnectorTask.class.getName())
            .log(System.Logger.Level.DEBUG, e.getMessage());
      } finally {
        HistoryAdapter.OPEN.remove(key);
      }
    }
  }

  private interface Step {
    void run() throws InterruptedException;
  }

  private void run(Step step) {
    call(
        () -> {
          step.run();
          return true;
        });
  }

  /** Debezium finds its plug-ins through the thread's class loader. */
  private <T> T call(Callable<T> step) {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(ConnectorTask.class.getClassLoader());
    try {
      return step.call();
    } catch (InterruptedException e) {
      thread.interrupt();
      throw failure("it was interrupted");
    } catch (ClassNotFoundException | LinkageError e) {
      throw ComblineException.user(
          "Cannot read the log of %s: the add-on is incomplete (%s).\nInstall the whole add-on folder."
              .formatted(server.name(), e));
    } catch (Exception e) {
      throw failure(
          Stream.<Throwable>iterate(e, Objects::nonNull, Throwable::getCause)
              .map(cause -> String.valueOf(cause.getMessage()))
              .distinct()
              .collect(Collectors.joining(": ")));
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  private ComblineException failure(String cause) {
    return ComblineException.outside(
        "Cannot read the log of " + server.name() + ": " + server.withoutSecrets(cause), null);
  }
}
