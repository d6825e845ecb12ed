package io.combline.extractor.postgres;

import io.combline.core.model.Position;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Snapshot;
import java.sql.SQLException;

/** A table in one transaction, which stays open until it is read. */
record TableSnapshot(
    Server server, Session session, String rowsOf, TableSchema schema, Position position)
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
