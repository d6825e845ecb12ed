package io.combline.bridge.table;

import io.combline.bridge.dialect.BridgeDialect;
import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Snapshot;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;

/** A table as it stood at a mark of the log. */
public final class MarkedSnapshot implements Snapshot {
  private final TableQuery query;
  private final String clause;
  private final Position position;

  private MarkedSnapshot(TableQuery query, String clause, Position position) {
    this.query = query;
    this.clause = clause;
    this.position = position;
  }

  /** The result is empty if the table does not exist. */
  public static Optional<Snapshot> open(
      BridgedServer server, BridgeCatalog catalog, TableName table, LongFunction<Position> ofMark) {
    Connection reader = null;
    try (Connection helper = server.connect()) {
      if (!catalog.exists(helper, table)) {
        return Optional.empty();
      }
      reader = server.connect();
      BridgeDialect.Frozen frozen = server.dialect().freeze(reader, helper, table);
      // DDL between the mark and this is in the log after the mark, which then copies it again.
      Optional<TableSchema> schema = catalog.describe(reader, table);
      if (schema.isEmpty()) {
        return Optional.empty();
      }
      Optional<String> obstacle = BridgeCatalog.obstacle(schema.get());
      if (obstacle.isPresent()) {
        throw ComblineException.check(
            "Cannot copy %s: %s.\n%s".formatted(table, obstacle.get(), BridgeCatalog.FIX));
      }
      TableQuery query = new TableQuery(server, catalog, reader, schema.get());
      reader = null;
      return Optional.of(new MarkedSnapshot(query, frozen.clause(), ofMark.apply(frozen.mark())));
    } catch (SQLException e) {
      throw server.failure(e);
    } finally {
      if (reader != null) {
        BridgedServer.abort(reader);
      }
    }
  }

  @Override
  public TableSchema schema() {
    return query.table();
  }

  @Override
  public Position position() {
    return position;
  }

  @Override
  public void read(RowSink sink) {
    query.read(clause, List.of(), sink);
  }

  @Override
  public void close() {
    BridgedServer.abort(query.connection());
  }
}
