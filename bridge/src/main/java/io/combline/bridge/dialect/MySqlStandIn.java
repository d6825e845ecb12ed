package io.combline.bridge.dialect;

import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import org.apache.kafka.connect.data.Struct;
import org.apache.kafka.connect.source.SourceRecord;

/** MySQL through Debezium. A mark is a binary log's number, followed by an offset in that file. */
public final class MySqlStandIn extends StandIn {
  private static final int OFFSET_BITS = 40;

  public MySqlStandIn(SourceSettings settings) {
    super(settings);
  }

  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public String serverId(Connection connection) throws SQLException {
    return TextQueries.value(connection, "SELECT @@server_uuid");
  }

  @Override
  public String tablesQuery() {
    return """
        SELECT table_schema, table_name, IFNULL(table_rows, 0), IFNULL(data_length, 0)
        FROM information_schema.tables
        WHERE engine = 'InnoDB' AND table_schema NOT IN ('mysql', 'sys')
        """;
  }

  @Override
  public Optional<ColumnType> type(JdbcType type) {
    return Optional.ofNullable(
        switch (type.name()) {
          case "INT" -> ColumnType.of(Kind.INT);
          case "BIGINT" -> ColumnType.of(Kind.BIGINT);
          case "DECIMAL" -> BridgeDialect.decimal(type);
          case "CHAR", "VARCHAR", "TEXT" -> ColumnType.of(Kind.STRING);
          default -> null;
        });
  }

  @Override
  public Optional<String> unlogged(Connection connection, TableSchema table) {
    return Optional.empty();
  }

  @Override
  public long end(Connection connection) throws SQLException {
    List<String> status = TextQueries.rows(connection, "SHOW BINARY LOG STATUS").get(0);
    return markAt(status.get(0), status.get(1));
  }

  @Override
  List<String> lock(TableName table) {
    return List.of("LOCK TABLES " + quote(table) + " READ");
  }

  /** The server's frequent heartbeats make the connector report its offset in an idle log. */
  @Override
  public Map<String, String> connectorSettings(Connection connection) {
    return settings(
        "io.debezium.connector.mysql.MySqlConnector",
        Map.of(
            "database.server.id",
            Integer.toString(new Random().nextInt(1000, Integer.MAX_VALUE)),
            "database.ssl.mode",
            "disabled",
            "gtid.ignore.on.recovery",
            "true",
            "connect.keep.alive",
            "false",
            "connect.keep.alive.interval.ms",
            "100",
            "use.nongraceful.disconnect",
            "true"));
  }

  @Override
  public boolean hasLog(Connection connection, Map<String, ?> offset) throws SQLException {
    return TextQueries.column(connection, "SHOW BINARY LOGS")
        .contains(String.valueOf(offset.get("file")));
  }

  @Override
  public long mark(Map<String, ?> offset) {
    return markAt(String.valueOf(offset.get("file")), String.valueOf(offset.get("pos")));
  }

  private static long markAt(String file, String offset) {
    return (Long.parseLong(file.substring(file.lastIndexOf('.') + 1)) << OFFSET_BITS)
        + Long.parseLong(offset);
  }

  /** The offset of DDL is its end, which is also the mark of a view that includes it. */
  @Override
  public long markOf(SourceRecord record) {
    return mark(record.sourceOffset()) - 1;
  }

  @Override
  public boolean keeps(String offsetKey) {
    return offsetKey.equals("file") || offsetKey.equals("pos");
  }

  @Override
  public Map<String, ?> offsetBefore(SourceRecord record) {
    if (record.value() instanceof Struct value && value.schema().field("source") != null) {
      Struct source = value.getStruct("source");
      return Map.of("file", source.get("file"), "pos", source.get("pos"));
    }
    return record.sourceOffset();
  }

  @Override
  public boolean resumesAtNextRecord() {
    return true;
  }
}
