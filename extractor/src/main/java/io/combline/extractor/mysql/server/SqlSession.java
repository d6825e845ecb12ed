package io.combline.extractor.mysql.server;

import static java.util.stream.Collectors.joining;

import io.combline.core.model.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One SQL connection, set up so that no server default changes what it reads. */
public final class SqlSession implements AutoCloseable {
  private static final String VARIABLES =
      """
      SHOW GLOBAL VARIABLES WHERE Variable_name IN ('version', 'server_id', 'server_uuid',
        'gtid_mode', 'log_bin', 'lower_case_table_names', 'max_execution_time', 'server_uid',
        'basedir', 'aurora_version', 'cloudsql_iam_authentication', 'aad_auth_only',
        'hostname', 'port', 'max_allowed_packet', 'log_replica_updates', 'log_slave_updates',
        'max_statement_time', 'information_schema_stats_expiry',
        'show_gipk_in_create_table_and_information_schema')""";
  private static final String SETTINGS =
      """
      SET SESSION sql_mode = 'ALLOW_INVALID_DATES', time_zone = '+00:00', autocommit = 1,
        character_set_results = utf8mb4, sql_select_limit = 18446744073709551615,
        sql_big_selects = 1, sql_auto_is_null = 0, sql_quote_show_create = 1,
        lock_wait_timeout = 30, net_write_timeout = 3600, wait_timeout = 28800""";
  private static final Map<String, String> SETTINGS_IF_KNOWN =
      Map.of(
          "max_execution_time", "0",
          "max_statement_time", "0",
          "show_gipk_in_create_table_and_information_schema", "1");
  private static final int SCAN_MILLIS = 3_600_000;
  private static final Pattern VERSION = Pattern.compile("(\\d+)\\.(\\d+)\\.(\\d+)");

  /** One row of a small result. */
  public record Row(List<String> names, List<@Nullable String> values) {
    /** Returns "" for NULL. */
    public String text(int index) {
      return Objects.requireNonNullElse(values.get(index), "");
    }

    public String text(String name) {
      return text(names.indexOf(name));
    }

    public long number(int index) {
      return text(index).isEmpty() ? 0 : Long.parseLong(text(index));
    }
  }

  private final Connection connection;
  private final Map<String, String> variables = new HashMap<>();

  SqlSession(Connection connection) throws SQLException {
    this.connection = connection;
    try {
      variables.putAll(pairs(VARIABLES));
      execute(
          SETTINGS
              + SETTINGS_IF_KNOWN.entrySet().stream()
                  .filter(setting -> variables.containsKey(setting.getKey()))
                  .map(setting -> ", " + setting.getKey() + " = " + setting.getValue())
                  .collect(joining()));
      execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    } catch (SQLException e) {
      close();
      throw e;
    }
  }

  public static String quote(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  public static String quote(TableName name) {
    return quote(name.schema()) + "." + quote(name.table());
  }

  /**
   * Returns one of the few global variables that were read on connecting, or "" if the server lacks
   * it.
   */
  public String variable(String name) {
    return variables.getOrDefault(name, "");
  }

  public boolean logIsOn() {
    return variable("log_bin").equals("ON");
  }

  /** Returns the present value of a global status variable. */
  public String status(String name) throws SQLException {
    return query("SHOW GLOBAL STATUS LIKE '" + name + "'").get(0).text(1);
  }

  /** Returns when the server started, in seconds since 1970. */
  public long startedSeconds() throws SQLException {
    // The clock is read before the uptime, so a delay between the two gives no later start.
    long now = Long.parseLong(value("SELECT UNIX_TIMESTAMP()"));
    return now - Long.parseLong(status("Uptime"));
  }

  public boolean isMariaDb() {
    return variable("version").contains("MariaDB");
  }

  /** Returns the version as versioned comments spell it: 80402 for 8.4.2. */
  public int version() {
    return versionNumber(variable("version"));
  }

  public static int versionNumber(String text) {
    Matcher parts = VERSION.matcher(text);
    if (!parts.lookingAt()) {
      return 0;
    }
    return Integer.parseInt(parts.group(1)) * 10_000
        + Integer.parseInt(parts.group(2)) * 100
        + Integer.parseInt(parts.group(3));
  }

  /** Returns the id that tells this server from its replicas. */
  public String identity() {
    return variable(isMariaDb() ? "server_id" : "server_uuid");
  }

  public void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  public List<Row> query(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      return rows(statement.executeQuery(sql));
    }
  }

  /** Runs a query whose two parameters are a table's schema and name. */
  public List<Row> query(String sql, TableName table) throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setString(1, table.schema());
      statement.setString(2, table.table());
      return rows(statement.executeQuery());
    }
  }

  /** Returns the first value of a query that has one row. */
  public String value(String sql) throws SQLException {
    return query(sql).get(0).text(0);
  }

  /** Runs SHOW VARIABLES or SHOW STATUS, and returns the values by their names in lower case. */
  public Map<String, String> pairs(String sql) throws SQLException {
    Map<String, String> pairs = new HashMap<>();
    query(sql).forEach(row -> pairs.put(row.text(0).toLowerCase(Locale.ROOT), row.text(1)));
    return pairs;
  }

  /** Starts a query that may be slow, and whose result need not fit in memory. */
  public ResultSet scan(String sql, int rowsInMemory) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, SCAN_MILLIS);
    Statement statement = connection.createStatement();
    statement.setEscapeProcessing(false);
    statement.setFetchSize(rowsInMemory);
    return statement.executeQuery(sql);
  }

  /** Runs a query that may be slow, and passes on each row's packet in the text protocol. */
  public void scanPackets(String sql, Consumer<byte[]> rows) throws SQLException {
    connection.setNetworkTimeout(Runnable::run, SCAN_MILLIS);
    queryPackets(sql, rows);
  }

  /** Does the same for a quick statement, which may have any number of results. */
  public void queryPackets(String sql, Consumer<byte[]> rows) throws SQLException {
    connection
        .unwrap(org.mariadb.jdbc.Connection.class)
        .getClient()
        .execute(new RowPackets(sql, rows), false);
  }

  private static List<Row> rows(ResultSet result) throws SQLException {
    List<String> names = new ArrayList<>();
    for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
      names.add(result.getMetaData().getColumnLabel(i));
    }
    List<Row> rows = new ArrayList<>();
    while (result.next()) {
      List<@Nullable String> values = new ArrayList<>();
      for (int i = 1; i <= names.size(); i++) {
        values.add(result.getString(i));
      }
      rows.add(new Row(names, values));
    }
    return rows;
  }

  /** Closes the connection without waiting for the rest of a result. Any thread may call it. */
  @Override
  public void close() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException alreadyBroken) {
      // The socket is closed either way.
    }
  }
}
