package io.combline.extractor.postgres.copy;

import io.combline.core.model.Position;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Snapshot;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;

/** Reads a table in one transaction, which stays open until the snapshot is closed. */
record TableSnapshot(
    SourceServer server, SqlSession session, String rowsOf, TableSchema schema, Position position)
    implements Snapshot {
  @Override
  public void read(RowSink sink) {
    try {
      CopyRows.read(session, schema, rowsOf, sink);
    } catch (SQLException e) {
      throw server.failure("read " + schema.name(), e);
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
