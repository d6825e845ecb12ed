package io.combline.extractor.mysql.copy;

import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Snapshot;
import io.combline.extractor.mysql.partition.MisplacedRows;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.schema.TableTraits;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A table as it was at one exact log position. The position is taken under a read lock, during
 * which the table's visible changes are exactly those in the log.
 */
public final class TableSnapshot implements Snapshot {
  /**
   * The table's writers queue behind a lock request that waits, so the request gives up quickly.
   */
  private static final String LOCK_SETTINGS =
      "SET SESSION lock_wait_timeout = 3, innodb_lock_wait_timeout = 3, autocommit = 0";

  private final SourceServer server;
  private final SqlSession session;
  private final TableSchema schema;
  private final Position position;

  private TableSnapshot(
      SourceServer server, SqlSession session, TableSchema schema, Position position) {
    this.server = server;
    this.session = session;
    this.schema = schema;
    this.position = position;
  }

  public static Optional<Snapshot> open(
      SourceServer server,
      TableSelection selection,
      TableName table,
      BinlogPosition notBefore,
      MisplacedRows misplaced) {
    List<SqlSession> toClose = new ArrayList<>();
    try {
      SqlSession locker = server.connect();
      toClose.add(locker);
      SqlSession reader = server.connect();
      toClose.add(reader);
      if (!reader.identity().equals(locker.identity())) {
        throw new SQLException("the address leads to more than one server", "08000");
      }
      new LogStatus(locker).visible(Optional.of(notBefore));
      SourceCatalog catalog = new SourceCatalog(locker, selection);
      Optional<TableSchema> described = catalog.describe(table);
      if (described.isEmpty()) {
        return Optional.empty();
      }
      // Changes from the log are never applied to such a table, so it needs no exact position and
      // no lock.
      if (described.get().unlogged().isPresent()) {
        Position now = new LogStatus(locker).end().toPosition();
        toClose.remove(reader);
        return Optional.of(new TableSnapshot(server, reader, described.get(), now));
      }
      // With autocommit off, LOCK TABLES also takes InnoDB's own lock, and so waits for prepared XA
      // transactions.
      locker.execute(LOCK_SETTINGS);
      reader.execute(LOCK_SETTINGS);
      locker.execute("LOCK TABLES " + SqlSession.quote(table) + " READ");
      TableSchema schema =
          catalog.describe(table).orElseThrow(() -> new SQLException("it is no longer a table"));
      Position position = new LogStatus(locker).end().toPosition();
      // An engine without transactions has no snapshots, so its table is read under the lock.
      SqlSession holder = locker;
      if (TableTraits.of(schema).transactional()) {
        reader.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY");
        reader.query("SELECT 1 FROM " + SqlSession.quote(table) + " LIMIT 0");
        // This fails if the lock was lost on the way.
        locker.execute("UNLOCK TABLES");
        holder = reader;
      }
      toClose.remove(holder);
      return Optional.of(
          new TableSnapshot(server, holder, misplaced.notedInCopy(schema), position));
    } catch (SQLException e) {
      throw server.failures().of("take a snapshot of " + table, e);
    } finally {
      toClose.forEach(SqlSession::close);
    }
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
    RowReader rows = new RowReader(schema);
    try (session) {
      rows.read(session, "TRUE", sink);
    } catch (SQLException e) {
      throw rows.failure(server, "read " + schema.name(), "TRUE", e);
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
