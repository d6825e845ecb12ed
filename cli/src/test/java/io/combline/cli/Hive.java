package io.combline.cli;

import io.combline.sandbox.TestServers;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** An analyst's plain JDBC connection to the shared Hive. */
final class Hive implements Copies.Engine, AutoCloseable {
  private final Connection connection;

  Hive() {
    this(TestServers.cluster().hiveUrl());
  }

  Hive(String url) {
    try {
      connection = DriverManager.getConnection(url, "analyst", "");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  static List<List<String>> once(String sql) {
    try (Hive hive = new Hive()) {
      return hive.query(sql);
    }
  }

  /** No rows for a statement without a result. */
  @Override
  public List<List<String>> query(String sql) {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      if (statement.execute(sql)) {
        ResultSet results = statement.getResultSet();
        while (results.next()) {
          List<String> row = new ArrayList<>();
          for (int i = 1; i <= results.getMetaData().getColumnCount(); i++) {
            row.add(results.getString(i));
          }
          rows.add(row);
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(sql, e);
    }
    return rows;
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
