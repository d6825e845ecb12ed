package io.combline.extractor.mysql.server;

import java.sql.Connection;
import java.sql.SQLException;
import org.mariadb.jdbc.Driver;

/**
 * Opens a connection for a user's query. It logs in as capture does, but keeps the server's default
 * settings.
 */
public final class QueryLogin {
  private QueryLogin() {}

  public static Connection connect(SourceServer server) throws SQLException {
    // The first connection finds out whether the server has TLS.
    server.connect().close();
    return Driver.connect(server.configuration());
  }
}
