package io.combline.warehouse.driver;

import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;

/** The load of one table. The connection can run nothing else until it is finished. */
public interface BulkLoad {
  /** Sends some rows, and returns how many the server has confirmed since the last call. */
  long send(InputStream rows) throws SQLException, IOException, ReflectiveOperationException;

  /** Ends the load, and returns how many rows the server has confirmed since the last call. */
  default long finish() throws ReflectiveOperationException {
    return 0;
  }
}
