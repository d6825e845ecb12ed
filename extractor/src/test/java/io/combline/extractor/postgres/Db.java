package io.combline.extractor.postgres;

import static org.awaitility.Awaitility.await;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.Password;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TablePattern;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.extractor.Sources;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.sandbox.Database;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A database of a test's own, read with none of Combline's code. */
final class Db implements AutoCloseable {
  final Database server;
  final String name;
  final String slot;
  Connection connection;

  Db(Database server, String... statements) throws SQLException {
    this(server, "", List.of(statements));
  }

  private Db(Database server, String options, List<String> statements) throws SQLException {
    this("t" + UUID.randomUUID().toString().substring(0, 8), server);
    try (Connection admin = connect("postgres")) {
      admin.createStatement().execute("CREATE DATABASE " + name + options);
    }
    reconnect();
    run(statements.toArray(String[]::new));
  }

  static Db inEncoding(Database server, String encoding) throws SQLException {
    return new Db(server, " TEMPLATE template0 LOCALE 'C' ENCODING " + encoding, List.of());
  }

  private Db(String name, Database server) {
    this.server = server;
    this.name = name;
    this.slot = "combline_" + name;
  }

  /** The same database on a server that was made from a copy of this one. */
  Db on(Database clone) throws SQLException {
    Db there = new Db(name, clone);
    there.reconnect();
    return there;
  }

  void reconnect() throws SQLException {
    connection = connect(name);
  }

  void awaitSlot(String condition) {
    String sql = "SELECT %s FROM pg_replication_slots WHERE slot_name = '%s'";
    await().until(() -> value(sql.formatted(condition, slot)).equals("t"));
  }

  private Connection connect(String database) throws SQLException {
    return DriverManager.getConnection(server.jdbcUrl() + database, server.user(), "");
  }

  /** Another connection, which has run these statements. */
  Connection open(String... statements) throws SQLException {
    Connection other = connect(name);
    for (String sql : statements) {
      other.createStatement().execute(sql);
    }
    return other;
  }

  void run(String... statements) throws SQLException {
    for (String sql : statements) {
      try (Statement statement = connection.createStatement()) {
        statement.execute(sql);
      }
    }
  }

  List<List<String>> query(String sql) throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      ResultSet result = statement.executeQuery(sql);
      while (result.next()) {
        String[] row = new String[result.getMetaData().getColumnCount()];
        for (int i = 0; i < row.length; i++) {
          row[i] = result.getString(i + 1);
        }
        rows.add(Arrays.asList(row));
      }
    }
    return rows;
  }

  String value(String sql) throws SQLException {
    return query(sql).get(0).get(0);
  }

  boolean isNew() throws SQLException {
    return connection.getMetaData().getDatabaseMajorVersion() >= 18;
  }

  Source source(String... exclude) {
    return sourceAs(server.user(), "", exclude);
  }

  Source selecting(List<String> include, String... exclude) {
    return Sources.open(
        new SourceSettings(
            name,
            server.jdbcUrl() + name,
            server.user(),
            "",
            TableFilter.of(include, List.of(exclude))));
  }

  /** A source with these patterns under append_only. */
  Source appending(String options, String... appendOnly) {
    return Sources.open(
        new SourceSettings(
            name,
            server.jdbcUrl() + name + options,
            server.user(),
            Password.NONE,
            TableFilter.ALL,
            Stream.of(appendOnly).map(TablePattern::parse).toList(),
            List.of(),
            false,
            List.of()));
  }

  Source sourceAs(String user, String options, String... exclude) {
    return Sources.open(settings(user, options, exclude));
  }

  SourceSettings settings(String user, String options, String... exclude) {
    return new SourceSettings(
        name,
        server.jdbcUrl() + name + options,
        user,
        "",
        TableFilter.of(List.of(), List.of(exclude)));
  }

  /** The table's rows, each value spelled as {@code Spelling} does. */
  List<List<String>> rows(TableSchema table) throws SQLException {
    run(
        "SET timezone = 'UTC'",
        "SET intervalstyle = postgres",
        "SET bytea_output = hex",
        "SET extra_float_digits = 1");
    String from = SqlSession.quote(table.name());
    String only =
        value("SELECT relkind FROM pg_class WHERE oid = " + SqlSession.literal(from) + "::regclass")
                .equals("r")
            ? "ONLY "
            : "";
    List<List<String>> rows =
        query(
            table.columns().stream()
                .map(Db::spell)
                .collect(Collectors.joining(", ", "SELECT ", " FROM " + only + from)));
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        Kind kind = table.columns().get(i).type().kind();
        if (row.get(i) != null && (kind == Kind.FLOAT || kind == Kind.DOUBLE)) {
          row.set(
              i,
              kind == Kind.FLOAT
                  ? Float.valueOf(row.get(i)).toString()
                  : Double.valueOf(row.get(i)).toString());
        }
      }
    }
    run("RESET ALL");
    return rows;
  }

  private static String spell(Column column) {
    String time =
        "CASE WHEN extract(year FROM %1$s) BETWEEN 1 AND 9999 THEN to_char(%1$s::timestamp, '_') ELSE 'raw ' || %1$s END";
    String spelled =
        switch (column.type().kind()) {
          case BOOLEAN -> "%1$s::int::text";
          case BINARY -> "encode(%1$s, 'hex')";
          case DECIMAL -> "replace(%1$s::text, 'NaN', 'raw NaN')";
          case DATE -> time.replace("'_'", "'FMYYYY FMMM FMDD'");
          case TIMESTAMP ->
              time.replace(
                  "'_')",
                  "'FMYYYY FMMM FMDD FMHH24 FMMI FMSS ') || to_char(%1$s::timestamp, 'US')::int");
          default -> "concat(%1$s)";
        };
    return ("CASE WHEN num_nulls(%1$s) = 0 THEN " + spelled + " END")
        .formatted(SqlSession.quote(column.name()));
  }

  @Override
  public void close() throws SQLException {
    connection.close();
    try (Source source = source()) {
      source.release();
    }
  }
}
