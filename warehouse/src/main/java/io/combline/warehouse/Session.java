package io.combline.warehouse;

import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.hive.sql.Templates;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Savepoint;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to a warehouse, always in a transaction. Statements come from templates. A failure
 * that trying again may cure is an outside one; any other is a check's, and concerns one table.
 */
final class Session implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);

  /**
   * Connection, transaction state, login, rollback, resources, operator and system. A lock that
   * times out and a deadlock of PostgreSQL's are not among them, since only its table has to wait.
   * Nor are a full disk, a lack of memory and a limit, which one large table can meet every time.
   */
  private static final Pattern PASSING_STATES =
      Pattern.compile("(?!40P01|53[124]00)(08|25|28|40|53|57|58|70|V1).*");

  /** MariaDB's note that a statement is unsafe for its own log. */
  private static final int UNSAFE_FOR_LOG = 1592;

  private static final int FETCH_ROWS = 500;
  private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(5);
  private static final String POSTGRES_LOCK_TIMEOUT = "55P03";
  private static final int MYSQL_LOCK_TIMEOUT = 1205;

  /** Takes a result's current row. */
  interface RowReader {
    void accept(ResultSet row) throws SQLException;
  }

  /** Makes a value of a result's current row. */
  interface RowMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  private interface Action {
    void run() throws SQLException;
  }

  private interface Work<T> {
    T run() throws SQLException, IOException;
  }

  private final Connector connector;
  private final Connection connection;
  private final Dialect dialect;
  private long statementsRun;

  /** Whether the server has row security, which Greenplum 6 lacks. */
  private boolean rowSecurity;

  /** False once a lock has timed out, so that a batch waits out one lock and not each. */
  private boolean patient = true;

  private long transactionId;

  private Session(Connector connector, Connection connection, Dialect dialect) {
    this.connector = connector;
    this.connection = connection;
    this.dialect = dialect;
  }

  static Session open(Connector connector) {
    Connection connection = connector.connect();
    Session first = new Session(connector, connection, connector.dialect());
    try {
      Session session =
          first.isTrue("identify", Map.of())
              ? first
              : new Session(connector, connection, first.dialect.standIn());
      session.rowSecurity =
          session.dialect.postgres()
              && session.run(() -> connection.getMetaData().getDatabaseMajorVersion() >= 10);
      session.execute("session", Map.of());
      session.setLockTimeout();
      session.perform(() -> connection.setAutoCommit(false));
      return session;
    } catch (RuntimeException e) {
      first.close();
      throw e;
    }
  }

  Dialect dialect() {
    return dialect;
  }

  static String render(Dialect dialect, String template, Map<String, ?> variables) {
    Map<String, Object> all = new HashMap<>(variables);
    all.putAll(Map.of("sql", dialect, "dialect", dialect.toString(), "t", "t", "s", "s"));
    return Templates.renderFile("warehouse/" + template + ".vm", all);
  }

  String render(String template, Map<String, ?> variables) {
    Map<String, Object> all = new HashMap<>(variables);
    all.put("rowSecurity", rowSecurity);
    return render(dialect, template, all);
  }

  /**
   * Runs a template, and gives the number of rows that it changed. One that ends in a semicolon has
   * several statements, and no text of the user's.
   */
  long execute(String template, Map<String, ?> variables, @Nullable Object... parameters) {
    String text = render(template, variables);
    long began = System.nanoTime();
    long rows = 0;
    for (String sql : text.endsWith(";") ? List.of(text.split(";")) : List.of(text)) {
      rows += sql.isBlank() ? 0 : run(() -> update(sql, parameters));
      statementsRun++;
    }
    LOG.debug("{} ms for {}", (System.nanoTime() - began) / 1_000_000, text);

    return rows;
  }

  /** How many have succeeded. */
  long statementsRun() {
    return statementsRun;
  }

  /** Runs the statements that a query gives. */
  void executeResults(String template, Object... parameters) {
    list(template, row -> row.getString(1), parameters).forEach(this::executeText);
  }

  /** Runs a statement that the server has written. */
  void executeText(String sql) {
    run(() -> update(sql, new Object[0]));
  }

  private long update(String sql, @Nullable Object[] parameters) throws SQLException {
    if (parameters.length > 0) {
      try (PreparedStatement statement = prepare(sql, parameters)) {
        return statement.executeUpdate();
      }
    }
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      return statement.execute(sql) ? 0 : statement.getUpdateCount();
    }
  }

  private PreparedStatement prepare(String sql, @Nullable Object[] parameters) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < parameters.length; i++) {
      if (parameters[i] == null) {
        statement.setNull(i + 1, Types.VARCHAR);
      } else {
        statement.setObject(i + 1, parameters[i]);
      }
    }
    return statement;
  }

  /** A template that renders nothing has no rows. */
  void query(String template, Map<String, ?> variables, RowReader reader, Object... parameters) {
    // The server refuses COPY FREEZE after a cursor, until the driver gets round to closing that.
    read(render(template, variables), 0, reader, parameters);
  }

  /** For a result that may not fit in memory. */
  void scan(String template, Map<String, ?> variables, RowReader reader) {
    read(render(template, variables), FETCH_ROWS, reader, new Object[0]);
  }

  private void read(String sql, int fetchRows, RowReader reader, Object[] parameters) {
    if (sql.isEmpty()) {
      return;
    }
    run(
        () -> {
          try (PreparedStatement statement = prepare(sql, parameters)) {
            statement.setFetchSize(fetchRows);
            ResultSet rows = statement.executeQuery();
            while (rows.next()) {
              reader.accept(rows);
            }
          }
          return true;
        });
  }

  <T> List<T> list(String template, RowMapper<T> mapper, Object... parameters) {
    List<T> values = new ArrayList<>();
    query(template, Map.of(), row -> values.add(mapper.map(row)), parameters);
    return values;
  }

  /** That of PostgreSQL's transaction in progress; zero elsewhere. */
  long transactionId() {
    if (transactionId == 0) {
      query("transaction-id", Map.of(), row -> transactionId = row.getLong(1));
    }
    return transactionId;
  }

  /**
   * Runs PostgreSQL's {@code COPY TO STDOUT}.
   *
   * @throws IOException if the stream fails
   */
  void dump(String sql, OutputStream rows) throws IOException {
    try {
      connection.unwrap(PGConnection.class).getCopyAPI().copyOut(sql, rows);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  boolean isTrue(String template, Map<String, ?> variables, Object... parameters) {
    List<Boolean> answers = new ArrayList<>();
    query(template, variables, row -> answers.add(row.getBoolean(1)), parameters);
    return answers.contains(true);
  }

  /** Runs a statement that reads a stream from the client, and gives how many rows it took. */
  long load(String sql, InputStream rows) {
    return run(
        () -> {
          try {
            return dialect.postgres()
                ? connection.unwrap(PGConnection.class).getCopyAPI().copyIn(sql, rows)
                : dialect.mysql() ? loadData(sql, rows) : copyToVertica(sql, rows);
          } catch (ReflectiveOperationException e) {
            throw e.getCause() instanceof SQLException cause
                ? cause
                : new SQLException("Its driver cannot load: " + e, e);
          }
        });
  }

  /** By name, since SingleStore's own driver has the same method in another class. */
  private long loadData(String sql, InputStream rows)
      throws SQLException, ReflectiveOperationException {
    try (Statement statement = connection.createStatement()) {
      statement
          .getClass()
          .getMethod("setLocalInfileInputStream", InputStream.class)
          .invoke(statement, rows);
      long count = statement.executeUpdate(sql);
      // A local load only warns of a value that it has cut short or replaced.
      for (SQLWarning warning = statement.getWarnings();
          warning != null;
          warning = warning.getNextWarning()) {
        if (warning.getErrorCode() != UNSAFE_FOR_LOG) {
          throw new SQLException(warning.getMessage(), "22000");
        }
      }
      return count;
    }
  }

  private long copyToVertica(String sql, InputStream rows) throws ReflectiveOperationException {
    ClassLoader jars = connection.getClass().getClassLoader();
    Class<?> type = jars.loadClass("com.vertica.jdbc.VerticaCopyStream");
    Object copy =
        type.getConstructor(jars.loadClass("com.vertica.jdbc.VerticaConnection"), String.class)
            .newInstance(connection, sql);
    type.getMethod("start").invoke(copy);
    type.getMethod("addStream", InputStream.class).invoke(copy, rows);
    type.getMethod("execute").invoke(copy);
    return (Long) type.getMethod("finish").invoke(copy);
  }

  /** Until the commit, where a deferred constraint that fails would stop every table. */
  void checkConstraintsAtOnce() {
    execute("set-constraints", Map.of("mode", "IMMEDIATE"));
  }

  /** Checks the constraints that can be deferred only once all the statements have run. */
  void deferringConstraints(Runnable statements) {
    execute("set-constraints", Map.of("mode", "DEFERRED"));
    statements.run();
    checkConstraintsAtOnce();
  }

  /** The tables and views of each schema whose name matches a pattern of LIKE. */
  Map<String, Set<String>> tables(String pattern) {
    Map<String, Set<String>> present = new HashMap<>();
    query(
        "list-tables",
        Map.of(),
        row -> {
          Set<String> names = present.computeIfAbsent(row.getString(1), schema -> new HashSet<>());
          Optional.ofNullable(row.getString(2)).ifPresent(names::add);
        },
        pattern,
        pattern);
    return present;
  }

  Duration lockTimeout() {
    return patient ? LOCK_TIMEOUT : Duration.ZERO;
  }

  /** It takes effect once the step that failed is rolled back. */
  void stopWaitingForLocks() {
    patient = false;
  }

  private void setLockTimeout() {
    execute("lock-timeout", Map.of("patient", patient, "seconds", LOCK_TIMEOUT.toSeconds()));
  }

  /** Does one table's step. If that fails for good, it rolls back and gives the cause. */
  Optional<String> refusal(Runnable step) {
    return refusal(step, this::rollback);
  }

  /** As {@link #refusal}, but where there are savepoints it takes back only the step. */
  Optional<String> refusalOfPart(Runnable step) {
    if (!dialect.hasSavepoints()) {
      return refusal(step);
    }
    Savepoint start = run(connection::setSavepoint);
    Optional<String> refusal = refusal(step, () -> perform(() -> connection.rollback(start)));
    perform(() -> connection.releaseSavepoint(start));
    return refusal;
  }

  /** For DDL, which is a part of the transaction only on PostgreSQL, and elsewhere commits. */
  Optional<String> refusalOfDefinition(Runnable step) {
    if (dialect.postgres()) {
      return refusalOfPart(step);
    }
    Optional<String> refusal = refusal(step);
    commit();
    return refusal;
  }

  private Optional<String> refusal(Runnable step, Runnable undo) {
    Optional<String> cause = TableFailures.of(step);
    if (cause.isPresent()) {
      undo.run();
      // PostgreSQL takes a setting back with the rest.
      if (!patient) {
        setLockTimeout();
      }
    }
    return cause;
  }

  void commit() {
    transactionId = 0;
    perform(connection::commit);
  }

  private void rollback() {
    transactionId = 0;
    perform(connection::rollback);
  }

  private void perform(Action action) {
    run(
        () -> {
          action.run();
          return true;
        });
  }

  private <T> T run(Work<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw ComblineException.outside("Lost the connection to the target: " + e.getMessage(), e);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private ComblineException failure(SQLException e) {
    if (dialect.mysql()
        ? e.getErrorCode() == MYSQL_LOCK_TIMEOUT
        : POSTGRES_LOCK_TIMEOUT.equals(e.getSQLState())) {
      stopWaitingForLocks();
    }
    boolean passing = PASSING_STATES.matcher(String.valueOf(e.getSQLState())).matches();
    return new ComblineException(
        passing ? Fault.OUTSIDE : Fault.CHECK, "The target says: " + connector.describe(e), null);
  }

  /** It rolls back, and drops the temporary tables. */
  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      abort();
    }
  }

  /** From any thread: makes the statement in progress fail. */
  void abort() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      LOG.debug("The server will notice that it is gone", e);
    }
  }
}
