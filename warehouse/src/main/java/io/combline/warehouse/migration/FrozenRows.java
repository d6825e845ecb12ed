package io.combline.warehouse.migration;

import io.combline.core.ComblineException;
import io.combline.core.util.Clock;
import io.combline.core.util.TemporaryFiles;
import io.combline.warehouse.dialect.PostgresFamilyDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.table.TargetTable;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Keeps a PostgreSQL table's rows in a temporary file during a rewrite. They come back frozen,
 * which means that every snapshot sees them, however old it is.
 */
final class FrozenRows implements AutoCloseable {
  private final WarehouseConnection connection;
  private final PostgresFamilyDialect dialect;
  private final TargetTableSchema schema;
  private final FileChannel file;

  FrozenRows(
      WarehouseConnection connection, PostgresFamilyDialect dialect, TargetTableSchema schema) {
    this.connection = connection;
    this.dialect = dialect;
    this.schema = schema;
    this.file = TemporaryFiles.open("combline-rows");
  }

  /**
   * Waits for the readers that do not see the table's last change, since frozen rows would show it
   * to them. It waits as long as for a lock.
   */
  void awaitSnapshotsBefore(long transaction) {
    // The query counts back from the id of our own transaction, so that transaction must have an
    // id.
    connection.transactionId();
    long began = Clock.SYSTEM.nanos();
    Map<String, Integer> readers = processesOfSnapshotsBefore(transaction);
    while (!readers.isEmpty()) {
      if (Clock.SYSTEM.hasElapsed(connection.lockTimeout(), began)) {
        connection.stopWaitingForLocks();
        throw ComblineException.check(
            "It must be rewritten, which waits for the transactions that began before its last change. Their process ids are %s."
                .formatted(readers.values()));
      }
      // The server reads its list of processes once in a transaction, unless it is told to forget
      // it.
      connection.execute("SELECT pg_sleep(0.05), pg_stat_clear_snapshot()");
      readers.keySet().retainAll(processesOfSnapshotsBefore(transaction).keySet());
    }
  }

  /** Returns the process ids by the ids of their transactions. */
  private Map<String, Integer> processesOfSnapshotsBefore(long transaction) {
    Map<String, Integer> processes = new HashMap<>();
    connection
        .list(
            dialect.snapshotsBefore(transaction), row -> Map.entry(row.getString(1), row.getInt(2)))
        .forEach(found -> processes.put(found.getKey(), found.getValue()));
    return processes;
  }

  /**
   * @param values for each of the schema's columns, a column of {@code from} or a constant
   */
  void save(TargetTable from, List<String> values) {
    String sql =
        "COPY (" + dialect.selectConverted(schema, values, from.qualified()) + ") TO STDOUT";
    try {
      file.truncate(0);
      OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file));
      connection.copyOut(sql, out);
      out.flush();
      file.position(0);
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  /** The table must have been created or truncated in the current subtransaction. */
  void restore(TargetTable table) {
    WarehouseConnection.Load load =
        connection.startLoad(dialect.copyIntoEmptyTable(table.qualified(), schema));
    load.send(Channels.newInputStream(file));
    load.finish();
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }
}
