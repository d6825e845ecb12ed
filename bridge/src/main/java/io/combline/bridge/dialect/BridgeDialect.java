package io.combline.bridge.dialect;

import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.Finding;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.connect.source.SourceRecord;

/**
 * What the bridge must know of one kind of database and its connector. A mark is a number that
 * grows with the log, such as Oracle's SCN. A reader at a mark has every transaction below it.
 */
public interface BridgeDialect {
  /** A column's type as JDBC gives it, with the name in upper case. */
  record JdbcType(String name, int precision, int scale) {}

  /**
   * A view of one table that has exactly the transactions below a mark.
   *
   * @param clause follows the table's name in a query
   */
  record Frozen(long mark, String clause) {}

  String jdbcUrl();

  /** Returns the statements that prepare a new connection. */
  default List<String> setUp() {
    return List.of();
  }

  default String quote(String name) {
    return '"' + name.replace("\"", "\"\"") + '"';
  }

  default String quote(TableName table) {
    return quote(table.schema()) + "." + quote(table.table());
  }

  String serverId(Connection connection) throws SQLException;

  List<Finding> check(Connection connection) throws SQLException;

  /**
   * Returns a query for the users' tables, whose columns are {@code table_schema}, {@code
   * table_name}, the estimated rows and the estimated bytes.
   */
  String tablesQuery();

  /** Returns a query for the names in the primary key of a schema's table, in order. */
  default String keyQuery() {
    return """
        SELECT column_name FROM information_schema.table_constraints
        JOIN information_schema.key_column_usage USING (constraint_name, table_schema, table_name)
        WHERE constraint_type = 'PRIMARY KEY' AND table_schema = ? AND table_name = ?
        ORDER BY ordinal_position
        """;
  }

  /** Whether it is a table that the connector keeps for itself. */
  default boolean isConnectors(TableName table) {
    return false;
  }

  /** The result is empty if the bridge does not know the type. */
  Optional<ColumnType> type(JdbcType type);

  /** Returns why the connector cannot give all of a table's changes, if it cannot. */
  Optional<String> unlogged(Connection connection, TableSchema table) throws SQLException;

  /** Returns a mark that is above every committed transaction, and that the log will reach. */
  long end(Connection connection) throws SQLException;

  /**
   * Fixes what {@code reader} sees of a table. Both connections are new, and the caller closes
   * {@code helper} as soon as this returns.
   */
  Frozen freeze(Connection reader, Connection helper, TableName table) throws SQLException;

  /** Returns the connector's class and its own settings. */
  Map<String, String> connectorSettings(Connection connection) throws SQLException;

  /** Whether the connector reports DDL. It then also needs a schema history. */
  default boolean logsDdl() {
    return true;
  }

  /** Does what the server needs for a new log that begins at the mark. */
  default void beginLog(Connection connection, long mark) throws SQLException {}

  /** Whether the server still has its log from the offset on. */
  boolean hasLog(Connection connection, Map<String, ?> offset) throws SQLException;

  long mark(Map<String, ?> offset);

  /** Returns the mark of a record, which tells on which side of a {@link Frozen} view it is. */
  default long markOf(SourceRecord record) {
    return mark(record.sourceOffset());
  }

  /** Whether a key of an offset is stored. */
  default boolean keeps(String offsetKey) {
    return true;
  }

  /**
   * Whether a transaction's last record has an offset from before it. The {@link #offsetBefore} the
   * next record is then the one to resume from.
   */
  default boolean resumesAtNextRecord() {
    return false;
  }

  /** Returns the offset from which a connector gives this first record of a transaction again. */
  default Map<String, ?> offsetBefore(SourceRecord record) {
    return record.sourceOffset();
  }

  /** Returns the type of an exact number. One that no DECIMAL can hold is kept as text. */
  static ColumnType decimal(JdbcType type) {
    return type.precision() <= 0 || type.scale() < 0 || type.scale() > type.precision()
        ? ColumnType.of(Kind.STRING)
        : ColumnType.decimal(type.precision(), type.scale());
  }
}
