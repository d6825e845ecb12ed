package io.combline.extractor.mysql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Finds the TIMESTAMP columns of a query whose exact instants survive when MySQL materializes the
 * query as a subquery. MySQL copies a table's own column byte for byte. Expressions and the buffers
 * of window functions go through local time, which is ambiguous when the clocks go back, and a view
 * may hide either of them.
 */
final class ExactInstants {
  private static final int NO_MERGE_VERSION = 8;
  private static final Pattern LOSSY =
      Pattern.compile("(?i)\\b(OVER|ROLLUP|CUBE|UNION|INTERSECT|EXCEPT)\\b");

  private ExactInstants() {}

  /**
   * Returns the numbers of those columns, and sets the session up to keep their instants. The
   * user's query is prepared but not run.
   */
  static Set<Integer> prepare(Connection connection, String sql) throws SQLException {
    if (connection.getMetaData().getDatabaseMajorVersion() < NO_MERGE_VERSION
        || LOSSY.matcher(sql).find()
        || namesView(connection, sql)) {
      return Set.of();
    }
    try (PreparedStatement query = connection.prepareStatement(sql);
        Statement setting = connection.createStatement()) {
      ResultSetMetaData columns = query.getMetaData();
      Set<Integer> exact = new HashSet<>();
      for (int i = 1; columns != null && i <= columns.getColumnCount(); i++) {
        if (columns.getColumnTypeName(i).equals("TIMESTAMP")
            && isTable(connection, columns.getCatalogName(i), columns.getTableName(i))) {
          exact.add(i);
        }
      }
      // The setting below cannot be changed within a transaction.
      connection.rollback();
      // With this setting on, MySQL checks each copied TIMESTAMP as local time. Turning it off has
      // no other effect on a SELECT.
      setting.execute("SET SESSION explicit_defaults_for_timestamp = OFF");
      return exact;
    } catch (SQLException e) {
      // Before 8.0.18 the setting needs a privilege. If the query itself is at fault, that shows
      // when it runs.
      System.getLogger(ExactInstants.class.getName())
          .log(System.Logger.Level.DEBUG, "No TIMESTAMP is known to be exact", e);
      return Set.of();
    }
  }

  /**
   * Returns whether the query may read a view. The result's metadata cannot tell: under a subquery,
   * a view's column reports the table that it first came from.
   */
  private static boolean namesView(Connection connection, String sql) throws SQLException {
    String text = unquoted(sql);
    try (Statement statement = connection.createStatement();
        ResultSet views =
            statement.executeQuery(
                "SELECT table_name FROM information_schema.tables WHERE table_type = 'VIEW' AND table_schema <> 'sys'")) {
      while (views.next()) {
        String word = "(?iu)(?<!\\w)" + Pattern.quote(unquoted(views.getString(1))) + "(?!\\w)";
        if (Pattern.compile(word).matcher(text).find()) {
          return true;
        }
      }
      return false;
    }
  }

  private static String unquoted(String text) {
    return text.replaceAll("[`\"]+", " ");
  }

  private static boolean isTable(Connection connection, String database, String name)
      throws SQLException {
    try (PreparedStatement lookup =
        connection.prepareStatement(
            "SELECT 1 FROM information_schema.tables WHERE table_schema = ? AND table_name = ? AND engine = 'InnoDB'")) {
      lookup.setString(1, database);
      lookup.setString(2, name);
      try (ResultSet row = lookup.executeQuery()) {
        return row.next();
      }
    }
  }
}
