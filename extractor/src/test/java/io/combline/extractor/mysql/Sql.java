package io.combline.extractor.mysql;

import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.spi.Source;
import io.combline.extractor.Sources;
import io.combline.sandbox.Database;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A test's own connection to a server, as root and in one database. */
final class Sql implements AutoCloseable {
  private static final AtomicInteger DATABASES = new AtomicInteger();

  final Database server;
  final String database;
  final Connection connection;

  Sql(Database server, String database) {
    this.server = server;
    this.database = database;
    try {
      connection =
          new org.mariadb.jdbc.Driver()
              .connect(
                  "jdbc:mariadb://127.0.0.1:"
                      + server.port()
                      + "/"
                      + database
                      + "?user=root&allowLocalInfile=true&jdbcCompliantTruncation=false&maxAllowedPacket=1073741824",
                  new Properties());
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  /** Connects to a new database. */
  static Sql fresh(Database server) {
    return create(server, "t" + DATABASES.incrementAndGet());
  }

  static Sql create(Database server, String database) {
    try (Sql root = new Sql(server, "")) {
      root.run("CREATE DATABASE " + database);
    }
    return new Sql(server, database);
  }

  Sql another() {
    return new Sql(server, database);
  }

  boolean isMariaDb() {
    return server.toString().equals("MariaDB");
  }

  TableName name(String table) {
    return new TableName(database, table);
  }

  String url() {
    return server.jdbcUrl() + database;
  }

  /** Opens the database as a source, less some of its tables. */
  Source source(String... excluded) {
    List<String> patterns = Stream.of(excluded).map(table -> database + "." + table).toList();
    return Sources.open(
        new SourceSettings("main", url(), "root", "", TableFilter.of(List.of(), patterns)));
  }

  void run(String... statements) {
    for (String sql : statements) {
      try (Statement statement = connection.createStatement()) {
        statement.setEscapeProcessing(false);
        statement.execute(sql);
      } catch (SQLException e) {
        throw new AssertionError(sql, e);
      }
    }
  }

  /** Runs text through the command-line client. */
  void script(String text) {
    try {
      Path file = Files.writeString(Files.createTempFile("case", ".sql"), text);
      server.runScript(database, file);
      Files.delete(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  List<List<String>> query(String sql) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw new AssertionError(sql, e);
    }
  }

  String value(String sql) {
    return query(sql).get(0).get(0);
  }

  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }
}
