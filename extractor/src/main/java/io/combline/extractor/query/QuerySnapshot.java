package io.combline.extractor.query;

import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.SnapshotQuery;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Snapshot;
import io.combline.extractor.common.RowSizeLimit;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One run of a query, in a read-only transaction that is rolled back. Where the driver can name the
 * columns beforehand, the query runs only when it is read, and so holds up nothing else.
 */
final class QuerySnapshot implements Snapshot {
  /** The attribute that holds the query. */
  static final String SQL = "query";

  private static final int ROWS_IN_MEMORY = 1000;
  private static final long BYTES_IN_MEMORY = RowSizeLimit.BYTES / 16;

  private final SnapshotQuery query;
  private final QueryConnector connector;
  private final Connection connection;
  private final QueryColumns columns;
  private final Position position;
  private final Runnable onOtherColumns;
  private final TableSchema schema;
  private QueryConnector.WithEpochs statement;
  private @Nullable ResultSet result;
  private QueryConnector.Timeout timeout = nanos -> {};
  private volatile boolean busy;

  /**
   * @param runNow whether to take the columns from the result itself
   * @param onOtherColumns runs if the result's columns are not those that the driver had named
   */
  QuerySnapshot(
      SnapshotQuery query,
      QueryConnector connector,
      Connection connection,
      Position position,
      boolean runNow,
      Runnable onOtherColumns) {
    this.query = query;
    this.connector = connector;
    this.connection = connection;
    this.columns = new QueryColumns(query, connector, connection);
    this.statement = new QueryConnector.WithEpochs(query.sql(), List.of());
    this.position = position;
    this.onOtherColumns = onOtherColumns;
    try {
      connection.setReadOnly(true);
      connection.setAutoCommit(false);
      TableSchema plain = describe(runNow);
      statement = connector.withEpochs(connection, query.sql(), plain);
      if (!statement.columnIds().isEmpty()) {
        result = null;
      }
      this.schema = statement.columnIds().isEmpty() ? plain : describe(runNow);
    } catch (SQLException | OutOfMemoryError e) {
      close();
      throw failure(e);
    } catch (ComblineException e) {
      close();
      throw e;
    }
  }

  private TableSchema describe(boolean runNow) throws SQLException {
    Optional<TableSchema> described = Optional.empty();
    try {
      described = runNow ? described : columns.describe(statement.sql(), extra());
    } catch (SQLException e) {
      // Other errors are ignored here. If the query and not the driver is at fault, running it
      // gives the error again.
      if (connector.isLockTimeout(e)) {
        throw e;
      }
    }
    return described.isPresent() ? described.get() : columns.schemaOf(run().getMetaData(), extra());
  }

  private int extra() {
    return statement.columnIds().size();
  }

  private ResultSet run() throws SQLException {
    if (result == null) {
      Statement running = connection.createStatement();
      // Nothing is known yet about the size of its rows.
      running.setFetchSize(1);
      timeout = connector.timeout(connection);
      long started = System.nanoTime();
      result = running.executeQuery(statement.sql());
      timeout.spend(System.nanoTime() - started);
    }
    return result;
  }

  /** The time that we take to write the rows does not count against the query. */
  private boolean next(ResultSet rows) throws SQLException {
    long started = System.nanoTime();
    boolean found = rows.next();
    if (found) {
      timeout.spend(System.nanoTime() - started);
    }
    return found;
  }

  @Override
  public TableSchema schema() {
    return schema;
  }

  @Override
  public Position position() {
    return position;
  }

  @Override
  public void read(RowSink sink) {
    busy = true;
    try {
      ResultSet rows = run();
      if (!types(columns.schemaOf(rows.getMetaData(), extra())).equals(types(schema))) {
        onOtherColumns.run();
        throw ComblineException.check(
            "The columns of snapshot " + query.name() + " changed as its query began.");
      }
      copy(rows, sink);
      busy = false;
    } catch (SQLException | NumberFormatException | ArithmeticException | OutOfMemoryError e) {
      throw failure(e);
    }
  }

  private void copy(ResultSet rows, RowSink sink) throws SQLException {
    int count = schema.columns().size();
    boolean[] hasZone = new boolean[count];
    int[] epochAt = new int[count];
    for (int i = 0; i < count; i++) {
      hasZone[i] = JdbcValues.hasZone(rows.getMetaData(), i + 1);
      int place = statement.columnIds().indexOf(i + 1);
      epochAt[i] = place < 0 ? 0 : count + place + 1;
    }
    long largest = 0;
    while (next(rows)) {
      long bytes = count;
      sink.beginInsert();
      for (int i = 0; i < count; i++) {
        if (epochAt[i] == 0 || !JdbcValues.pushEpoch(rows, i + 1, epochAt[i], sink)) {
          bytes += JdbcValues.push(rows, i + 1, schema.columns().get(i), hasZone[i], sink);
        }
      }
      sink.endRow();
      if (bytes > largest) {
        largest = bytes;
        suggestFetchSize(rows, Math.max(1, Math.min(ROWS_IN_MEMORY, BYTES_IN_MEMORY / largest)));
      }
    }
  }

  private static void suggestFetchSize(ResultSet rows, long size) {
    try {
      rows.setFetchSize((int) size);
    } catch (SQLException e) {
      System.getLogger(QuerySnapshot.class.getName())
          .log(System.Logger.Level.DEBUG, "The driver keeps its fetch size", e);
    }
  }

  private static List<?> types(TableSchema table) {
    return table.columns().stream().map(one -> List.of(one.name(), one.type())).toList();
  }

  private ComblineException failure(Throwable e) {
    String cause = String.valueOf(e.getMessage());
    // The built-in drivers name the limit that we gave them, or wrap the JVM's error.
    boolean tooLarge =
        e instanceof OutOfMemoryError
            || e.getCause() instanceof OutOfMemoryError
            || (cause + e.getCause()).matches("(?s).*(maxResultBuffer|maxAllowedPacket).*");
    return new ComblineException(
        ComblineException.Fault.CHECK,
        "The query of snapshot "
            + query.name()
            + " failed: "
            + (tooLarge ? RowSizeLimit.REASON : cause),
        e);
  }

  /**
   * Rolls back or aborts before closing, since some drivers commit as they close and some first
   * read the rest of the result.
   */
  @Override
  public void close() {
    try (connection) {
      if (busy) {
        connection.abort(Runnable::run);
      } else if (!connection.isClosed()) {
        connection.rollback();
      }
    } catch (SQLException e) {
      System.getLogger(QuerySnapshot.class.getName())
          .log(System.Logger.Level.DEBUG, "The server rolls back by itself", e);
    }
  }
}
