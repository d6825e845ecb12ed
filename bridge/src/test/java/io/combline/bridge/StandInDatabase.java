package io.combline.bridge;

import static org.awaitility.Awaitility.await;

import io.combline.bridge.dialect.TextQueries;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.spi.Source;
import io.combline.extractor.query.QueryConnector;
import io.combline.extractor.testing.TestDatabase;
import io.combline.sandbox.Database;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** An empty database on a real server, which the bridge reads through Debezium's connector. */
final class StandInDatabase implements TestDatabase {
  private static final AtomicInteger COUNT = new AtomicInteger();

  final String name = "bridged" + COUNT.incrementAndGet();
  final Database server;
  private final Connection connection;

  StandInDatabase(Database server) throws SQLException {
    this.server = server;
    try (Connection admin = connect(server.isPostgres() ? "postgres" : "");
        Statement statement = admin.createStatement()) {
      statement.execute("CREATE DATABASE " + name);
    }
    this.connection = connect(name);
  }

  Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(
        server.jdbcUrl() + database, server.user(), server.password());
  }

  void run(String... statements) throws SQLException {
    QueryConnector.setUp(connection, List.of(statements));
  }

  String url() {
    return server.jdbcUrl().replace("jdbc:", "jdbc:debezium:") + name;
  }

  String schema() {
    return server.isPostgres() ? "public" : name;
  }

  @Override
  public Connection connection() {
    return connection;
  }

  @Override
  public TableName name(String table) {
    return new TableName(schema(), table);
  }

  @Override
  public Source source(String... excluded) {
    TableFilter filter =
        TableFilter.of(
            List.of(schema() + ".*"),
            Stream.of(excluded).map(table -> schema() + "." + table).toList());
    return new BridgeAddOn()
        .open(new SourceSettings(name, url(), server.user(), server.password(), filter));
  }

  @Override
  public void logWholeRows(String table) throws SQLException {
    if (server.isPostgres()) {
      run("ALTER TABLE " + table + " REPLICA IDENTITY FULL");
    }
  }

  @Override
  public boolean reportsDdl() {
    return !server.isPostgres();
  }

  @Override
  public String changeToText(String table, String column) {
    return (server.isPostgres()
            ? "ALTER TABLE %s ALTER %s TYPE text"
            : "ALTER TABLE %s MODIFY %s TEXT")
        .formatted(table, column);
  }

  @Override
  public String changedColumnsText(TableName table) {
    return "its columns changed";
  }

  @Override
  public void discardLog() throws SQLException {
    if (!server.isPostgres()) {
      run("RESET BINARY LOGS AND GTIDS TO " + 1000 * COUNT.get());
      return;
    }
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptionsInstanceOf(SQLException.class)
        .until(
            () ->
                TextQueries.rows(
                        connection,
                        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = ?",
                        name)
                    .isEmpty());
  }

  @Override
  public void close() throws SQLException {
    if (server.isPostgres()) {
      discardLog();
    }
    connection.close();
  }
}
