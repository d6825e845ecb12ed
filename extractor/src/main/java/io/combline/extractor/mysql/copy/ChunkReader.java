package io.combline.extractor.mysql.copy;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.KeyRange;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TableReader;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Reads a table in ranges of its key, each in one statement and without locks. */
public final class ChunkReader implements TableReader {
  public static final int MAX_CHUNK_ROWS = 500_000;
  private static final long CHUNK_BYTES = 128 << 20;

  private final SourceServer server;
  private final TableSelection selection;
  private final TableSchema table;
  private final Supplier<Optional<BinlogPosition>> mustHave;
  private final int maxChunkRows;
  private final KeyOrder order;
  private final RowReader rows;

  /**
   * @param mustHave gives the position that a server must have applied before its rows may be
   *     copied
   */
  public ChunkReader(
      SourceServer server,
      TableSelection selection,
      TableSchema table,
      Supplier<Optional<BinlogPosition>> mustHave,
      int maxChunkRows) {
    this.server = server;
    this.selection = selection;
    this.table = table;
    this.mustHave = mustHave;
    this.maxChunkRows = maxChunkRows;
    this.order = new KeyOrder(table);
    this.rows = new RowReader(table);
  }

  /** Counts rows along the index, so that chunks are even however the keys are spread. */
  @Override
  public Optional<String> split(KeyRange range) {
    if (!order.canSplit()) {
      return Optional.empty();
    }
    return server.call(
        purpose(),
        session -> {
          long rowBytes = new SourceCatalog(session, selection).averageRowBytes(table.name());
          long chunkRows = Math.max(1, Math.min(maxChunkRows, CHUNK_BYTES / Math.max(1, rowBytes)));
          String sql =
              "SELECT %s FROM (SELECT %s FROM %s WHERE %s ORDER BY %2$s LIMIT 2 OFFSET %d) k ORDER BY %2$s"
                  .formatted(
                      order.bound(),
                      order.names(),
                      SqlSession.quote(table.name()),
                      order.within(range),
                      chunkRows - 1);
          ResultSet found = session.scan(sql, 2);
          String bound = found.next() ? found.getString(1) : null;
          boolean moreFollow = found.next();
          return Optional.ofNullable(bound).filter(b -> moreFollow && !b.equals(range.through()));
        });
  }

  @Override
  public void read(KeyRange range, RowSink sink) {
    read(order.within(range), sink);
  }

  @Override
  public void readKeys(List<List<String>> keys, RowSink sink) {
    read(KeyPredicate.anyOf(table.keyColumns(), keys), sink);
  }

  private void read(String condition, RowSink sink) {
    try (SqlSession session = server.connect()) {
      requireCaughtUp(session);
      // Inside a transaction, the first read keeps DDL away until the last is done.
      session.execute("START TRANSACTION READ ONLY");
      session.query("SELECT 1 FROM " + SqlSession.quote(table.name()) + " LIMIT 0");
      if (!shape(new SourceCatalog(session, selection).columns(table.name()))
          .equals(shape(table.columns()))) {
        throw new SQLException("its columns have changed");
      }
      rows.read(session, condition, sink);
    } catch (SQLException e) {
      throw rows.failure(server, purpose(), condition, e);
    }
  }

  /** Fails if a failover has led to a replica that lacks transactions which the copy relies on. */
  private void requireCaughtUp(SqlSession session) throws SQLException {
    Optional<BinlogPosition> floor =
        mustHave.get().filter(position -> !position.server().equals(session.identity()));
    if (floor.isPresent() && !new LogStatus(session).has(floor.get())) {
      throw new SQLException("the server is behind the one that the copy began on", "08000");
    }
  }

  private static List<Map.Entry<String, ColumnType>> shape(List<Column> columns) {
    return columns.stream()
        .map(column -> Map.entry(column.name().toLowerCase(Locale.ROOT), column.type()))
        .toList();
  }

  private String purpose() {
    return "read " + table.name();
  }
}
