package io.combline.warehouse.jdbc;

import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.util.Clock;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.driver.BulkLoad;
import io.combline.warehouse.driver.PostgresDriver;
import io.combline.warehouse.sql.SqlQuery;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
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
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection to a warehouse, which is always in a transaction. An outage is thrown as an
 * outside failure, and ends the batch. Any other error is thrown as a failed check, and concerns
 * only the table whose step it was.
 */
public final class WarehouseConnection implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(WarehouseConnection.class);

  /**
   * The SQLSTATE classes of an outage: connection, transaction state, login, rollback, resources,
   * operator and system. A lock timeout and PostgreSQL's deadlock are not among them, since only
   * their table has to wait. Nor are a full disk, a lack of memory and an exceeded limit, which one
   * large table can meet every time.
   */
  private static final Pattern OUTAGE_STATES =
      Pattern.compile("(?!40P01|53[124]00)(08|25|28|40|53|57|58|70|V1).*");

  private static final int FETCH_ROWS = 500;
  private static final Duration LOCK_TIMEOUT = Duration.ofSeconds(5);

  /** Takes a result's current row. */
  public interface ResultReader {
    void accept(ResultSet row) throws SQLException;
  }

  /** Makes a value of a result's current row. */
  public interface ResultMapper<T> {
    T map(ResultSet row) throws SQLException;
  }

  /** A {@link BulkLoad} that fails as this connection's statements do. */
  public interface Load {
    long send(InputStream rows);

    long finish();
  }

  private interface JdbcAction {
    void run() throws SQLException;
  }

  private interface JdbcCall<T> {
    T run() throws SQLException, IOException, ReflectiveOperationException;
  }

  private final WarehouseConnector connector;
  private final Connection connection;
  private WarehouseDialect dialect;
  private long statementsRun;

  /**
   * Becomes false once a lock has timed out, so that a batch waits for one locked table and not for
   * each.
   */
  private boolean waitsForLocks = true;

  private long transactionId;

  private WarehouseConnection(WarehouseConnector connector) {
    this.connector = connector;
    this.connection = connector.connect();
    this.dialect = connector.dialect();
  }

  public static WarehouseConnection open(WarehouseConnector connector) {
    WarehouseConnection opened = new WarehouseConnection(connector);
    try {
      opened.setUp();
      return opened;
    } catch (RuntimeException e) {
      opened.close();
      throw e;
    }
  }

  private void setUp() {
    dialect = call(() -> dialect.forServer(connection));
    execute(dialect.sessionSettings());
    execute(dialect.limitLockWaits(LOCK_TIMEOUT));
    run(() -> connection.setAutoCommit(false));
  }

  /** Returns the dialect of the server that answered, which need not be the configured one. */
  public WarehouseDialect dialect() {
    return dialect;
  }

  /** Runs a statement, and returns the number of rows that it changed. */
  public long execute(String sql, @Nullable Object... parameters) {
    long began = Clock.SYSTEM.nanos();
    long rows = call(() -> update(sql, parameters));
    statementsRun++;
    LOG.debug("{} ms for {}", Clock.SYSTEM.since(began).toMillis(), sql);
    return rows;
  }

  public void execute(List<String> statements) {
    statements.forEach(this::execute);
  }

  /** Runs the statements that a query gives in its first column. */
  public void executeResults(SqlQuery query) {
    execute(list(query, row -> row.getString(1)));
  }

  /** Returns how many statements have succeeded so far. */
  public long statementsRun() {
    return statementsRun;
  }

  private long update(String sql, @Nullable Object[] parameters) throws SQLException {
    if (parameters.length > 0) {
      try (PreparedStatement statement = prepare(sql, parameters)) {
        return statement.executeUpdate();
      }
    }
    // A user's text in the statement may hold a question mark or braces, which the driver must
    // leave alone.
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

  public <T> List<T> list(SqlQuery query, ResultMapper<T> mapper) {
    List<T> values = new ArrayList<>();
    if (!query.equals(SqlQuery.NO_ROWS)) {
      // The result is fetched whole, since PostgreSQL refuses COPY FREEZE until the driver has
      // closed an earlier cursor.
      read(query, 0, row -> values.add(mapper.map(row)));
    }
    return values;
  }

  /** Whether the first column is true in any row. */
  public boolean isTrue(SqlQuery query) {
    return list(query, row -> row.getBoolean(1)).contains(true);
  }

  /** Reads a result that may not fit in memory. */
  public void scan(String sql, ResultReader reader) {
    read(SqlQuery.of(sql), FETCH_ROWS, reader);
  }

  private void read(SqlQuery query, int fetchRows, ResultReader reader) {
    run(
        () -> {
          try (PreparedStatement statement = prepare(query.sql(), query.parameters().toArray())) {
            statement.setFetchSize(fetchRows);
            ResultSet rows = statement.executeQuery();
            while (rows.next()) {
              reader.accept(rows);
            }
          }
        });
  }

  /** Returns the id of the current transaction, or zero if the dialect has no use for one. */
  public long transactionId() {
    if (transactionId == 0) {
      list(dialect.transactionId(), row -> row.getLong(1)).forEach(id -> transactionId = id);
    }
    return transactionId;
  }

  /** Starts a load by a statement that reads rows from the client. */
  public Load startLoad(String sql) {
    BulkLoad load = call(() -> connector.driver().startLoad(connection, sql));
    return new Load() {
      @Override
      public long send(InputStream rows) {
        return call(() -> load.send(rows));
      }

      @Override
      public long finish() {
        return call(load::finish);
      }
    };
  }

  /** Commits, and then runs a statement that no transaction may contain. */
  public void executeOutsideTransaction(String sql) {
    commit();
    run(() -> connection.setAutoCommit(true));
    try {
      execute(sql);
    } finally {
      run(() -> connection.setAutoCommit(false));
    }
  }

  /**
   * Runs PostgreSQL's {@code COPY TO STDOUT}.
   *
   * @throws IOException if the caller's stream fails
   */
  public void copyOut(String sql, OutputStream rows) throws IOException {
    try {
      PostgresDriver.copyOut(connection, sql, rows);
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Returns the tables and views of each schema whose name matches a pattern of LIKE. */
  public Map<String, Set<String>> tables(String pattern) {
    Map<String, Set<String>> present = new HashMap<>();
    read(
        dialect.listTables(pattern),
        0,
        row -> {
          Set<String> names = present.computeIfAbsent(row.getString(1), schema -> new HashSet<>());
          Optional.ofNullable(row.getString(2)).ifPresent(names::add);
        });
    return present;
  }

  /**
   * Checks constraints after each statement of this transaction. One that failed at the commit
   * would stop every table.
   */
  public void checkConstraintsAtOnce() {
    execute(dialect.setConstraintsDeferred(false));
  }

  /** Runs some statements, and checks the deferrable constraints only after the last. */
  public void deferringConstraints(Runnable statements) {
    execute(dialect.setConstraintsDeferred(true));
    statements.run();
    checkConstraintsAtOnce();
  }

  public Duration lockTimeout() {
    return waitsForLocks ? LOCK_TIMEOUT : Duration.ZERO;
  }

  /** Takes effect once the step that failed has been rolled back. */
  public void stopWaitingForLocks() {
    waitsForLocks = false;
  }

  /**
   * Runs one table's step. If that fails, rolls the transaction back and returns the cause. An
   * outage is thrown.
   */
  public Optional<String> tryStep(Runnable step) {
    return tryOrUndo(step, this::rollback);
  }

  /**
   * Runs a step like {@link #tryStep}, but rolls back only that step if the warehouse has
   * savepoints.
   */
  public Optional<String> tryInSavepoint(Runnable step) {
    if (!dialect.hasSavepoints()) {
      return tryStep(step);
    }
    Savepoint start = call(connection::setSavepoint);
    Optional<String> cause = tryOrUndo(step, () -> run(() -> connection.rollback(start)));
    run(() -> connection.releaseSavepoint(start));
    return cause;
  }

  /** Runs a step, and undoes it if it returns false. The warehouse must have savepoints. */
  public boolean keepIf(BooleanSupplier step) {
    Savepoint start = call(connection::setSavepoint);
    boolean kept = step.getAsBoolean();
    if (!kept) {
      run(() -> connection.rollback(start));
    }
    run(() -> connection.releaseSavepoint(start));
    return kept;
  }

  /**
   * Runs a step with DDL. It is part of the transaction where DDL can be, and is otherwise
   * committed.
   */
  public Optional<String> tryDdl(Runnable step) {
    if (dialect.hasTransactionalDdl()) {
      return tryInSavepoint(step);
    }
    Optional<String> cause = tryStep(step);
    commit();
    return cause;
  }

  private Optional<String> tryOrUndo(Runnable step, Runnable undo) {
    Optional<String> cause = TableFailures.of(step);
    if (cause.isPresent()) {
      undo.run();
      // The setting is made after every rollback, since PostgreSQL rolls settings back too.
      if (!waitsForLocks) {
        execute(dialect.stopLockWaits());
      }
    }
    return cause;
  }

  public void commit() {
    transactionId = 0;
    run(connection::commit);
  }

  private void rollback() {
    transactionId = 0;
    run(connection::rollback);
  }

  private void run(JdbcAction action) {
    call(
        () -> {
          action.run();
          return true;
        });
  }

  private <T> T call(JdbcCall<T> call) {
    try {
      return call.run();
    } catch (IOException e) {
      throw ComblineException.outside("Lost the connection to the target: " + e.getMessage(), e);
    } catch (SQLException e) {
      throw failure(e);
    } catch (ReflectiveOperationException e) {
      throw failure(
          e.getCause() instanceof SQLException cause
              ? cause
              : new SQLException("Its driver cannot load: " + e, e));
    }
  }

  private ComblineException failure(SQLException e) {
    if (connector.driver().isLockTimeout(e)) {
      stopWaitingForLocks();
    }
    boolean isOutage = OUTAGE_STATES.matcher(String.valueOf(e.getSQLState())).matches();
    return new ComblineException(
        isOutage ? Fault.OUTSIDE : Fault.CHECK, "The target says: " + connector.describe(e), null);
  }

  /** The server then rolls back, and drops the temporary tables. */
  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      abort();
    }
  }

  /** Makes the statement in progress fail. Any thread may call this. */
  public void abort() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      LOG.debug("The server will notice that the connection is gone", e);
    }
  }
}
