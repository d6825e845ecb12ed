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
 * Finds the TIMESTAMP columns whose instants MySQL keeps in a subquery that is not merged. It
 * copies a table's own column byte for byte. Expressions and the buffers of window functions go
 * through local time, and a view may hide either.
 */
final class ExactInstants {
  private static final int NO_MERGE_VERSION = 8;
  private static final Pattern LOSSY =
      Pattern.compile("(?i)\\b(OVER|ROLLUP|CUBE|UNION|INTERSECT|EXCEPT)\\b");

  private ExactInstants() {}

  /** Gives those columns' numbers, and sets the session up to keep them. It runs no query. */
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
      // The setting cannot change within a transaction.
      connection.rollback();
      // With this setting on, each copy is checked as local time. It changes no SELECT otherwise.
      setting.execute("SET SESSION explicit_defaults_for_timestamp = OFF");
      return exact;
    } catch (SQLException e) {
      // Before 8.0.18 the setting needs a privilege. A fault of the query shows when it runs.
      System.getLogger(ExactInstants.class.getName())
          .log(System.Logger.Level.DEBUG, "No TIMESTAMP is known to be exact", e);
      return Set.of();
    }
  }

  /** Under a subquery, a view's column reports the table that it first came from. */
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
