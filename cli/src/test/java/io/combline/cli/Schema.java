package io.combline.cli;

import io.combline.sandbox.Database;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A schema of a test's own on a source server, read with none of Combline's code. */
record Schema(Database server, String name) {
  interface Opener {
    Connection open() throws SQLException;
  }

  static Schema create(Database server, String prefix, String... statements) {
    Schema schema = new Schema(server, Project.uniqueName(prefix + "_"));
    new Schema(server, "").execute("CREATE SCHEMA " + schema.name());
    schema.execute(statements);
    return schema;
  }

  String serverUrl() {
    return server.jdbcUrl() + (server.isPostgres() ? "postgres" : "");
  }

  Connection connect() throws SQLException {
    if (server.isPostgres()) {
      return DriverManager.getConnection(
          serverUrl() + (name.isEmpty() ? "" : "?currentSchema=" + name),
          server.user(),
          server.password());
    }
    return DriverManager.getConnection(
        "jdbc:mariadb://127.0.0.1:" + server.port() + "/" + name + "?allowPublicKeyRetrieval=true",
        server.user(),
        server.password());
  }

  /** Runs the statements in one connection. */
  void execute(String... statements) {
    execute(this::connect, statements);
  }

  static void execute(Opener opener, String... statements) {
    try (Connection connection = opener.open();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  void transact(List<String> statements) {
    execute(
        Stream.of(List.of("BEGIN"), statements, List.of("COMMIT"))
            .flatMap(List::stream)
            .toArray(String[]::new));
  }

  /** The rows as text, with times in UTC. */
  List<List<String>> query(String sql) {
    return query(this::connect, server, sql);
  }

  static List<List<String>> query(Opener opener, Database server, String sql) {
    try (Connection connection = opener.open();
        Statement statement = connection.createStatement()) {
      statement.execute(
          server.isPostgres() ? PostgresTables.USUAL_STYLES : "SET time_zone = '+00:00'");
      ResultSet results = statement.executeQuery(sql);
      List<List<String>> rows = new ArrayList<>();
      while (results.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= results.getMetaData().getColumnCount(); i++) {
          row.add(results.getString(i));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** A table expression with the numbers from 1 to {@code count} in a column {@code n}. */
  static String numbers(int count) {
    String digits =
        "(SELECT 0 d" + " UNION ALL SELECT %d".repeat(9).formatted(1, 2, 3, 4, 5, 6, 7, 8, 9) + ")";
    StringBuilder sum = new StringBuilder("1");
    List<String> tables = new ArrayList<>();
    for (int unit = 1; unit < count || unit == 1; unit *= 10) {
      sum.append(" + %d * t%d.d".formatted(unit, unit));
      tables.add(digits + " t" + unit);
    }
    return "(SELECT n FROM (SELECT %s AS n FROM %s) every WHERE n <= %d) numbers"
        .formatted(sum, String.join(", ", tables), count);
  }

  List<String> tables() {
    return query(
            server.isPostgres()
                ? PostgresTables.NAMES
                : "SHOW FULL TABLES WHERE table_type NOT IN ('VIEW', 'SEQUENCE')")
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  /** Each column's name and type, invisible ones included. */
  List<List<String>> columns(String table) {
    if (server.isPostgres()) {
      return PostgresTables.columns(this, table);
    }
    return query("SHOW COLUMNS FROM " + quote(table)).stream()
        .map(row -> row.subList(0, 2))
        .toList();
  }

  /** The whole table, each value spelled as {@link Copies} has Hive spell it. */
  List<List<String>> rows(String table) {
    if (server.isPostgres()) {
      return PostgresTables.rows(this, table);
    }
    List<String> values =
        columns(table).stream().map(column -> spell(quote(column.get(0)), column.get(1))).toList();
    return query("SELECT " + String.join(", ", values) + " FROM " + quote(table));
  }

  private static String spell(String column, String type) {
    return switch (type.replaceAll("(?s)\\W.*", "")) {
      case "tinyint", "smallint", "mediumint", "int", "bigint", "year", "bit" ->
          "CAST(CAST(" + column + " + 0 AS DECIMAL(20)) AS CHAR)";
      case "float", "double" -> "CAST(CAST(" + column + " AS DOUBLE) AS CHAR)";
      case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob" ->
          "HEX(" + column + ")";
      case "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geometrycollection",
          "geomcollection" ->
          "HEX(" + column + ")";
      // MySQL's CONVERT TO may leave labels that it cannot cast.
      case "enum", "set" -> column;
      default -> "CAST(" + column + " AS CHAR CHARACTER SET utf8mb4)";
    };
  }

  static String quote(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  @Override
  public String toString() {
    return server + ":" + name;
  }
}
