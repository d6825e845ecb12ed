package io.combline.bridge.dialect;

import io.combline.core.model.Finding;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableName;
import io.combline.extractor.query.QueryConnector;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A database that takes Oracle's place in the bridge's tests and benchmark, with a URL that starts
 * with {@code jdbc:debezium:}. The add-on lacks its connector, since the extractor reads it better.
 */
abstract class StandIn implements BridgeDialect {
  final URI address;

  StandIn(SourceSettings settings) {
    this.address = URI.create(settings.url().substring("jdbc:debezium:".length()));
  }

  @Override
  public String jdbcUrl() {
    return "jdbc:" + address;
  }

  @Override
  public List<Finding> check(Connection connection) {
    return List.of(
        Finding.warning(
            "A jdbc:debezium: url is only for testing the bridge, and misses some kinds of change.",
            "Remove debezium: from the url."));
  }

  abstract List<String> lock(TableName table);

  /** While the helper holds its lock, no transaction that has changed the table is open. */
  @Override
  public Frozen freeze(Connection reader, Connection helper, TableName table) throws SQLException {
    QueryConnector.setUp(helper, lock(table));
    long mark = end(reader);
    reader.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    reader.setAutoCommit(false);
    TextQueries.rows(reader, "SELECT 1 FROM " + quote(table) + " LIMIT 1");
    return new Frozen(mark, "");
  }

  Map<String, String> settings(String connector, Map<String, String> own) {
    Map<String, String> settings = new HashMap<>(own);
    settings.put("connector.class", connector);
    settings.put("database.hostname", address.getHost());
    settings.put("database.port", Integer.toString(address.getPort()));
    return settings;
  }
}
