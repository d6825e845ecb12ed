package io.combline.bridge.dialect;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.Finding;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Oracle, read through LogMiner. A transaction's mark is the SCN of its commit. None of this
 * class's SQL has run on an Oracle server.
 */
public final class OracleDialect implements BridgeDialect {
  private static final Pattern URL_WITH_PDB =
      Pattern.compile("(jdbc:oracle:thin:@[^?]+)(?:\\?pdb=([A-Za-z][\\w$#]*))?");

  /** LogMiner skips a table that has a longer name, or a column with one. */
  private static final int LONGEST_NAME = 30;

  private static final int MICROSECOND_DIGITS = 6;
  private static final int DIGITS_OF_INT = 9;
  private static final int DIGITS_OF_BIGINT = 18;
  private static final Duration WAIT_FOR_TRANSACTIONS = Duration.ofMinutes(1);

  /** The connector cannot give every change or every value of these types. */
  private static final Set<String> SNAPSHOT_TYPES = Set.of("CLOB", "NCLOB", "BLOB");

  private final String url;
  private final Optional<String> pdb;

  public OracleDialect(SourceSettings settings) {
    Matcher parts = URL_WITH_PDB.matcher(settings.url());
    if (!parts.matches()) {
      throw ComblineException.user(
          "Invalid url for source %s: Oracle's log needs a thin URL with no login, and no option but pdb.\nWrite it like jdbc:oracle:thin:@erp1:1521/ORCLCDB?pdb=ERP"
              .formatted(settings.name()));
    }
    this.url = parts.group(1);
    this.pdb = Optional.ofNullable(parts.group(2)).map(name -> name.toUpperCase(Locale.ROOT));
  }

  @Override
  public String jdbcUrl() {
    return url;
  }

  @Override
  public List<String> setUp() {
    return pdb.map(name -> "ALTER SESSION SET CONTAINER = " + quote(name)).stream().toList();
  }

  /** Opening a database with RESETLOGS begins another history of SCNs. */
  @Override
  public String serverId(Connection connection) throws SQLException {
    return TextQueries.value(
            connection,
            "SELECT 'dbid ' || dbid || ' since SCN ' || resetlogs_change# FROM v$database")
        + pdb.map(name -> ", PDB " + name).orElse("");
  }

  @Override
  public List<Finding> check(Connection connection) throws SQLException {
    return OraclePrerequisites.read(connection, pdb.isPresent()).findings();
  }

  @Override
  public String tablesQuery() {
    return """
        SELECT t.owner AS table_schema, t.table_name, NVL(t.num_rows, 0) AS row_count,
          NVL(t.num_rows * t.avg_row_len, 0) AS byte_count
        FROM all_tables t JOIN all_users u ON u.username = t.owner
        WHERE u.oracle_maintained = 'N' AND t.temporary = 'N' AND t.nested = 'NO'
          AND t.secondary = 'N' AND t.dropped = 'NO' AND NVL(t.iot_type, 'IOT') = 'IOT'
        """;
  }

  /**
   * A key that is deferred or not enforced may have equal rows for a while, so it counts as none.
   */
  @Override
  public String keyQuery() {
    return """
        SELECT k.column_name FROM all_constraints c
        JOIN all_cons_columns k ON k.owner = c.owner AND k.constraint_name = c.constraint_name
        WHERE c.constraint_type = 'P' AND c.status = 'ENABLED' AND c.validated = 'VALIDATED'
          AND c.deferrable = 'NOT DEFERRABLE' AND c.owner = ? AND c.table_name = ?
        ORDER BY k.position
        """;
  }

  @Override
  public boolean isConnectors(TableName table) {
    return table.table().equals("LOG_MINING_FLUSH");
  }

  @Override
  public Optional<ColumnType> type(JdbcType type) {
    return Optional.ofNullable(
        switch (type.name()) {
          case "NUMBER" -> number(type);
          case "BINARY_FLOAT" -> ColumnType.of(Kind.FLOAT);
          case "BINARY_DOUBLE" -> ColumnType.of(Kind.DOUBLE);
          case "FLOAT", "CHAR", "NCHAR", "VARCHAR2", "NVARCHAR2", "CLOB", "NCLOB" ->
              ColumnType.of(Kind.STRING);
          case "RAW", "BLOB" -> ColumnType.of(Kind.BINARY);
          // Oracle's DATE has a time of day.
          case "DATE" -> ColumnType.of(Kind.TIMESTAMP);
          case "TIMESTAMP" ->
              type.scale() <= MICROSECOND_DIGITS ? ColumnType.of(Kind.TIMESTAMP) : null;
          default -> null;
        });
  }

  private static ColumnType number(JdbcType type) {
    if (type.scale() != 0 || type.precision() <= 0 || type.precision() > DIGITS_OF_BIGINT) {
      return BridgeDialect.decimal(type);
    }
    return ColumnType.of(type.precision() <= DIGITS_OF_INT ? Kind.INT : Kind.BIGINT);
  }

  @Override
  public Optional<String> unlogged(Connection connection, TableSchema table) throws SQLException {
    if (Stream.concat(Stream.of(table.name().table()), table.columns().stream().map(Column::name))
        .anyMatch(name -> name.length() > LONGEST_NAME)) {
      return Optional.of("LogMiner skips tables with a name of over 30 characters");
    }
    Object[] name = {table.name().schema(), table.name().table()};
    // Oracle keeps a string of over 4,000 bytes as a LOB.
    if (table.columns().stream().anyMatch(column -> SNAPSHOT_TYPES.contains(column.sourceType()))
        || exists(
            connection,
            """
            all_tab_cols WHERE owner = ? AND table_name = ? AND hidden_column = 'NO'
              AND (virtual_column = 'YES' OR data_length > 4000)
            """,
            name)) {
      return Optional.of("the log lacks values of its LOBs, long strings or virtual columns");
    }
    if (exists(connection, "all_external_tables WHERE owner = ? AND table_name = ?", name)) {
      return Optional.of("it is an external table");
    }
    // Without this, the connector gives NULL for the columns that an update has left alone.
    if (!exists(connection, "v$database WHERE supplemental_log_data_all = 'YES'")
        && !exists(
            connection,
            "all_log_groups WHERE owner = ? AND table_name = ? AND log_group_type = 'ALL COLUMN LOGGING'",
            name)) {
      return Optional.of(
          "its log lacks whole rows until you run ALTER TABLE %s ADD SUPPLEMENTAL LOG DATA (ALL) COLUMNS"
              .formatted(quote(table.name())));
    }
    return Optional.empty();
  }

  private static boolean exists(Connection connection, String from, Object... parameters)
      throws SQLException {
    return !TextQueries.rows(connection, "SELECT 1 FROM " + from, parameters).isEmpty();
  }

  /** An idle log gets there too, because the connector keeps committing to its own table. */
  @Override
  public long end(Connection connection) throws SQLException {
    return Long.parseLong(TextQueries.value(connection, "SELECT current_scn FROM v$database")) + 1;
  }

  @Override
  public Frozen freeze(Connection reader, Connection helper, TableName table) throws SQLException {
    long mark = end(reader);
    return new Frozen(mark, " AS OF SCN " + (mark - 1));
  }

  @Override
  public Map<String, String> connectorSettings(Connection connection) throws SQLException {
    return connectorSettings(TextQueries.value(connection, "SELECT name FROM v$database"));
  }

  public Map<String, String> connectorSettings(String database) {
    Map<String, String> settings = new HashMap<>();
    settings.put("connector.class", "io.debezium.connector.oracle.OracleConnector");
    settings.put("database.url", url);
    settings.put("database.dbname", database);
    pdb.ifPresent(name -> settings.put("database.pdb.name", name));
    // This strategy can read rows from before a schema change, and writes no dictionary to the log.
    settings.put("log.mining.strategy", "hybrid");
    return settings;
  }

  /**
   * The connector misses the earlier changes of a transaction that was open when it first started.
   * Once those have ended, every copy includes them.
   */
  @Override
  public void beginLog(Connection connection, long mark) throws SQLException {
    long deadline = System.nanoTime() + WAIT_FOR_TRANSACTIONS.toNanos();
    while (exists(connection, "gv$transaction WHERE start_scn <= ?", mark)) {
      if (System.nanoTime() - deadline > 0 || Thread.currentThread().isInterrupted()) {
        throw new SQLException(
            "a transaction from before SCN %d is still open, and the log can begin only when it has ended"
                .formatted(mark));
      }
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
    }
  }

  @Override
  public boolean hasLog(Connection connection, Map<String, ?> offset) throws SQLException {
    long scn = Long.parseLong(String.valueOf(offset.get("scn")));
    return exists(
        connection,
        """
        (SELECT first_change#, next_change# FROM v$log WHERE status <> 'UNUSED'
          UNION ALL SELECT first_change#, next_change# FROM v$archived_log WHERE status = 'A')
        WHERE first_change# <= ? AND (next_change# IS NULL OR next_change# > ?)
        """,
        scn,
        scn);
  }

  /**
   * The offset's {@code scn} is where mining resumes. Its {@code commit_scn} has the last commit of
   * each redo thread, as {@code scn:thread:transactions}, joined by commas.
   */
  @Override
  public long mark(Map<String, ?> offset) {
    return Stream.of(offset.get("scn"), offset.get("commit_scn"))
        .filter(Objects::nonNull)
        .flatMap(value -> Stream.of(String.valueOf(value).split(",")))
        .mapToLong(thread -> Long.parseLong(thread.split(":", 2)[0]))
        .max()
        .orElseThrow();
  }
}
