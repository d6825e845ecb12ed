package io.combline.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import io.combline.warehouse.WarehouseDefinition;
import io.combline.warehouse.model.WarehouseSettings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.SoftAssertions;

/**
 * A SQL warehouse on a real server, read with none of Combline's code.
 *
 * @param port the server's, or a relay's to it
 */
record Mart(String name, String dialect, Database server, String database, int port, String user)
    implements TestTarget {
  static Mart postgres() {
    return new Mart("pg", "postgresql", TestServers.warehouses().get(0), "postgres");
  }

  static Mart mariaDb() {
    return new Mart("maria", "mariadb", TestServers.warehouses().get(1), "");
  }

  /** Combline is configured for SingleStore, and finds MariaDB. */
  static Mart singleStore() {
    return new Mart("maria", "singlestore", TestServers.warehouses().get(1), "");
  }

  static Mart greenplum() {
    Database server = postgres().server();
    String database = Project.uniqueName("gp");
    postgres().execute("CREATE DATABASE " + database);
    return new Mart("gp", "greenplum", server, database);
  }

  /** Returns one warehouse whose DDL is part of a transaction, and one whose DDL is not. */
  static List<Mart> both() {
    return List.of(postgres(), singleStore());
  }

  private Mart(String name, String dialect, Database server, String database) {
    this(name, dialect, server, database, server.port(), server.user());
  }

  /** Combline logs in as this user, and the test stays the administrator. */
  Mart fedBy(String other) {
    return new Mart(name, dialect, server, database, port, other);
  }

  @Override
  public Mart through(Relay relay) {
    return new Mart(name, dialect, server, database, relay.port(), user);
  }

  @Override
  public String keys() {
    return "url: '%s', dialect: %s, user: %s"
        .formatted(
            server.jdbcUrl().replace(":" + server.port(), ":" + port) + database, dialect, user);
  }

  Connection connect() throws SQLException {
    return DriverManager.getConnection(
        server.jdbcUrl() + database, server.user(), server.password());
  }

  void execute(String... statements) {
    Schema.execute(this::connect, statements);
  }

  List<List<String>> query(String sql) {
    return Schema.query(this::connect, server, sql);
  }

  String value(String sql) {
    return query(sql).get(0).get(0);
  }

  /** The first value of a query that one of PostgreSQL's roles runs. */
  String valueAs(String role, String sql) throws SQLException {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.execute("SET ROLE " + role);
      return value(connection, sql);
    }
  }

  static String value(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      assertThat(row.next()).as(sql).isTrue();
      return row.getString(1);
    }
  }

  @Override
  public int serverPort() {
    return server.port();
  }

  @Override
  public boolean isInMidBatch(String sent) {
    return sent.contains("TEMPORARY TABLE");
  }

  @Override
  public List<String> column(String table, String column) {
    return query("SELECT " + column + " FROM " + table).stream().map(row -> row.get(0)).toList();
  }

  @Override
  public BankReader readBank(String schema) throws SQLException {
    Connection connection = connect();
    return new BankReader() {
      @Override
      public List<String> sums() throws SQLException {
        try (Statement statement = connection.createStatement();
            ResultSet row = statement.executeQuery(Bank.sumQuery(table -> schema + "." + table))) {
          row.next();
          return List.of(row.getString(1), row.getString(2));
        }
      }

      @Override
      public void close() throws IOException {
        try {
          connection.close();
        } catch (SQLException e) {
          throw new IOException(e);
        }
      }
    };
  }

  @Override
  public List<List<String>> conflicts(String schema) {
    return query("SELECT * FROM " + schema + ".combline_conflicts");
  }

  @Override
  public String identityOf(String table) {
    return value(
        server.isPostgres()
            ? "SELECT '%s'::regclass::oid".formatted(table)
            : "SELECT table_id FROM information_schema.innodb_sys_tables WHERE name = '%s'"
                .formatted(table.replace('.', '/')));
  }

  /** Leaves out Combline's own tables and the dropped tables that are kept. */
  @Override
  public List<String> tables(String source) {
    return allTables(source).stream().filter(name -> !isKept(name)).toList();
  }

  List<String> keptTables(String source) {
    return allTables(source).stream().filter(Mart::isKept).toList();
  }

  private static boolean isKept(String table) {
    return table.matches("[^.]*__(dropped|hidden).\\..*");
  }

  private List<String> allTables(String source) {
    return query(
            "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type = 'BASE TABLE' AND table_schema LIKE '"
                + source
                + "%'")
        .stream()
        .filter(row -> !row.get(1).matches("combline_(position|tables|conflicts)"))
        .map(row -> quote(row.get(0)) + "." + quote(row.get(1)))
        .toList();
  }

  private String quote(String identifier) {
    return server.isPostgres() ? '"' + identifier + '"' : Schema.quote(identifier);
  }

  @Override
  public void assertEqual(List<Copies.Pair> pairs) {
    assertThat(pairs).isNotEmpty();
    SoftAssertions softly = new SoftAssertions();
    pairs.forEach(
        pair -> softly.assertThat(differences(pair)).as("%s in %s", pair, name).isEmpty());
    softly.assertAll();
  }

  private List<String> differences(Copies.Pair pair) {
    String[] place = pair.view().replaceAll("[\"`]", "").split("\\.");
    List<List<String>> columns =
        query(
            "SELECT column_name, %s FROM information_schema.columns WHERE table_schema = '%s' AND table_name = '%s' ORDER BY ordinal_position"
                .formatted(server.isPostgres() ? "udt_name" : "column_type", place[0], place[1]));
    List<List<String>> declared = pair.schema().columns(pair.table());
    int width = declared.size();
    List<String> names = columns.stream().map(column -> column.get(0)).toList();
    List<String> types = columns.stream().map(column -> kind(column.get(1))).toList();
    assertThat(names.subList(width, names.size()))
        .as("%s", pair)
        .allMatch(raw -> raw.endsWith("__raw"));
    Copies.assertNamed(pair, declared, names);
    String select =
        IntStream.range(0, names.size())
            .mapToObj(i -> spell(quote(names.get(i)), types.get(i)))
            .collect(joining(", "));
    List<List<String>> rows = query("SELECT " + select + " FROM " + pair.view());
    for (int i = width; i < names.size(); i++) {
      int owner = names.indexOf(names.get(i).replaceFirst("__raw$", ""));
      for (List<String> row : rows) {
        String raw = row.get(i);
        if (raw != null) {
          row.set(
              owner,
              types.get(i).equals("binary")
                  ? new String(HexFormat.of().parseHex(raw), StandardCharsets.UTF_8)
                  : raw);
        }
      }
    }
    return Copies.differencesOfRows(
        new Copies.Shape(pair, names, types, List.of()),
        rows.stream().map(row -> row.subList(0, width)).toList());
  }

  /** Names a type as Hive would, where that matters to the comparison. */
  private static String kind(String type) {
    return switch (type.equals("tinyint(1)") ? "bool" : type.replaceAll("\\(.*", "")) {
      case "bool" -> "boolean";
      case "float4", "float" -> "float";
      case "float8", "double" -> "double";
      case "numeric", "decimal" -> "decimal";
      case "timestamp", "datetime" -> "timestamp";
      case "bytea", "longblob" -> "binary";
      default -> "string";
    };
  }

  private String spell(String column, String kind) {
    if (server.isPostgres()) {
      return kind.equals("binary") ? "upper(encode(" + column + ", 'hex'))" : column + "::text";
    }
    return switch (kind) {
      case "binary" -> "HEX(" + column + ")";
      case "boolean" -> "ELT(" + column + " + 1, 'false', 'true')";
      case "float" -> "CAST(CAST(" + column + " AS DOUBLE) AS CHAR)";
      default -> "CAST(" + column + " AS CHAR)";
    };
  }

  @Override
  public String toString() {
    return dialect;
  }

  /** Returns the settings of a project's first target, which is a warehouse. */
  static WarehouseSettings settings(Project project) {
    return ((WarehouseDefinition) AbstractTargetIT.definition(project)).warehouse();
  }
}
