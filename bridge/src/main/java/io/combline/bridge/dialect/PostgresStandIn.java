package io.combline.bridge.dialect;

import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.query.QueryConnector;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** PostgreSQL through Debezium. A mark is an LSN. */
public final class PostgresStandIn extends StandIn {
  private final String slot;

  public PostgresStandIn(SourceSettings settings) {
    super(settings);
    this.slot = "bridge_" + settings.name();
  }

  @Override
  public String serverId(Connection connection) throws SQLException {
    return TextQueries.value(connection, "SELECT system_identifier FROM pg_control_system()");
  }

  @Override
  public String tablesQuery() {
    return "SELECT schemaname AS table_schema, relname AS table_name, n_live_tup, 0 FROM pg_stat_user_tables";
  }

  @Override
  public Optional<ColumnType> type(JdbcType type) {
    return Optional.ofNullable(
        switch (type.name()) {
          case "INT2", "INT4" -> ColumnType.of(Kind.INT);
          case "INT8" -> ColumnType.of(Kind.BIGINT);
          case "NUMERIC" -> BridgeDialect.decimal(type);
          case "FLOAT4" -> ColumnType.of(Kind.FLOAT);
          case "FLOAT8" -> ColumnType.of(Kind.DOUBLE);
          case "TEXT", "VARCHAR", "BPCHAR" -> ColumnType.of(Kind.STRING);
          case "BYTEA" -> ColumnType.of(Kind.BINARY);
          case "TIMESTAMP" -> ColumnType.of(Kind.TIMESTAMP);
          default -> null;
        });
  }

  @Override
  public Optional<String> unlogged(Connection connection, TableSchema table) throws SQLException {
    String identity =
        TextQueries.value(
            connection,
            "SELECT relreplident FROM pg_class WHERE oid = ?::regclass",
            quote(table.name()));
    return table.key().isEmpty() && !identity.equals("f")
        ? Optional.of("it has neither a key nor REPLICA IDENTITY FULL")
        : Optional.empty();
  }

  /** The message is a transaction that the connector reports even if no table changes. */
  @Override
  public long end(Connection connection) throws SQLException {
    return Long.parseLong(
        TextQueries.value(
            connection, "SELECT pg_logical_emit_message(true, 'bridge', '') - '0/0'"));
  }

  @Override
  List<String> lock(TableName table) {
    return List.of("BEGIN", "LOCK TABLE " + quote(table) + " IN SHARE MODE");
  }

  @Override
  public Map<String, String> connectorSettings(Connection connection) throws SQLException {
    return settings(
        "io.debezium.connector.postgresql.PostgresConnector",
        Map.of(
            "database.dbname",
            connection.getCatalog(),
            "plugin.name",
            "pgoutput",
            "driver.options",
            "-c bytea_output=hex -c extra_float_digits=3",
            "slot.name",
            slot,
            "slot.retry.delay.ms",
            "500",
            "publication.name",
            slot,
            "heartbeat.interval.ms",
            "0"));
  }

  @Override
  public boolean logsDdl() {
    return false;
  }

  @Override
  public void beginLog(Connection connection, long mark) throws SQLException {
    QueryConnector.setUp(
        connection,
        List.of(
            "DROP PUBLICATION IF EXISTS " + quote(slot),
            "CREATE PUBLICATION " + quote(slot) + " FOR ALL TABLES"));
    TextQueries.rows(
        connection,
        "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE slot_name = ?",
        slot);
    TextQueries.rows(connection, "SELECT pg_create_logical_replication_slot(?, 'pgoutput')", slot);
  }

  @Override
  public boolean hasLog(Connection connection, Map<String, ?> offset) throws SQLException {
    return TextQueries.column(connection, "SELECT slot_name FROM pg_replication_slots")
        .contains(slot);
  }

  @Override
  public long mark(Map<String, ?> offset) {
    return Long.parseLong(String.valueOf(offset.get("lsn")));
  }

  /**
   * With these two, the connector searches for the last record that it gave. It may take a row of a
   * later transaction for that, and then skips that transaction's beginning. Without them it begins
   * after the commit, but never moves the slot.
   */
  @Override
  public boolean keeps(String offsetKey) {
    return !offsetKey.equals("lsn_proc") && !offsetKey.equals("lsn_commit");
  }
}
