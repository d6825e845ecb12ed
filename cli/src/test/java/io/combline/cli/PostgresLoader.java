package io.combline.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.postgresql.PGConnection;

/** A load script as a user would write it, from the docs alone. It takes a URL, user and folder. */
record PostgresLoader(Connection connection, Path folder) {
  public static void main(String[] args) throws Exception {
    try (Connection connection = DriverManager.getConnection(args[0], args[1], "")) {
      connection.setAutoCommit(false);
      Path folder = Path.of(args[2]);
      new PostgresLoader(connection, folder)
          .load(new ObjectMapper().readTree(folder.resolve("batch.json").toFile()));
      connection.commit();
    }
  }

  private void load(JsonNode batch) throws Exception {
    String source = batch.get("source").asText();
    execute("SELECT pg_advisory_xact_lock(hashtext('%s'))".formatted(source));
    if (!advance(source + "_loader", batch)) {
      return;
    }
    for (JsonNode table : batch.get("dropped")) {
      execute("DROP TABLE IF EXISTS " + name(table));
    }
    for (JsonNode table : batch.get("tables")) {
      loadTable(table);
    }
    // Readers are locked out only now, and in the order in which they lock the tables.
    for (JsonNode table : batch.get("tables")) {
      if (table.get("replace").asBoolean()) {
        execute("DROP TABLE IF EXISTS " + name(table));
        execute("ALTER TABLE %s RENAME TO \"%s\"".formatted(filled(table), text(table, "table")));
      }
    }
  }

  /** Returns false if the batch has been loaded before. */
  private boolean advance(String schema, JsonNode batch) throws SQLException {
    execute("CREATE SCHEMA IF NOT EXISTS " + schema);
    execute(
        "CREATE TABLE IF NOT EXISTS %s.combline_position (id text, storage text)"
            .formatted(schema));
    try (Statement statement = connection.createStatement();
        ResultSet last = statement.executeQuery("TABLE " + schema + ".combline_position")) {
      boolean found = last.next();
      if (found && !last.getString(2).equals(text(batch, "storage"))) {
        throw new IllegalStateException("This database is fed by a source in " + last.getString(2));
      }
      String id = found ? last.getString(1) : "";
      if (id.equals(text(batch, "id"))) {
        return false;
      }
      if (!batch.get("previous").isNull() && !id.equals(text(batch, "previous"))) {
        throw new IllegalStateException("The batch does not follow " + id);
      }
    }
    if (batch.get("previous").isNull()) {
      dropAllBut(batch.get("behind"), text(batch, "source"));
    }
    execute("DELETE FROM " + schema + ".combline_position");
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO " + schema + ".combline_position VALUES (?, ?)")) {
      insert.setString(1, text(batch, "id"));
      insert.setString(2, text(batch, "storage"));
      insert.execute();
    }
    return true;
  }

  private void dropAllBut(JsonNode kept, String source) throws SQLException {
    String names =
        kept.valueStream()
            .map(table -> text(table, "schema") + "." + text(table, "table"))
            .collect(Collectors.joining(","));
    execute(
        """
        DO $$ DECLARE name text; BEGIN
          FOR name IN SELECT quote_ident(schemaname) || '.' || quote_ident(tablename) FROM pg_tables
            WHERE schemaname ~ '^%1$s_' AND schemaname <> '%1$s_loader' AND schemaname || '.' || tablename <> ALL ('{%2$s}')
          LOOP EXECUTE 'DROP TABLE ' || name; END LOOP;
        END $$\
        """
            .formatted(source, names));
  }

  private void loadTable(JsonNode table) throws Exception {
    List<JsonNode> columns = table.get("columns").valueStream().toList();
    if (table.get("replace").asBoolean()) {
      execute("CREATE SCHEMA IF NOT EXISTS " + text(table, "schema"));
      execute(
          "CREATE TABLE %s (%s)"
              .formatted(filled(table), list(columns, one -> quoted(one) + " " + type(one))));
    }
    List<JsonNode> key =
        table
            .get("key")
            .valueStream()
            .flatMap(name -> columns.stream().filter(one -> one.get("name").equals(name)))
            .toList();
    for (JsonNode file : table.get("deletes")) {
      List<JsonNode> matched = key.isEmpty() ? columns : key;
      read(file, matched);
      execute(
          """
          DELETE FROM %1$s WHERE ctid IN (
            SELECT place FROM (
              SELECT place, copies, row_number() OVER (PARTITION BY line) AS copy
              FROM (SELECT ctid AS place, ROW(%2$s)::text AS line FROM %1$s) old
              JOIN (SELECT ROW(%3$s)::text AS line, count(*) AS copies FROM incoming GROUP BY 1) gone USING (line)) found
            WHERE copy <= copies)\
          """
              .formatted(
                  filled(table),
                  list(matched, PostgresLoader::quoted),
                  list(matched, PostgresLoader::typed)));
    }
    for (JsonNode file : table.get("inserts")) {
      read(file, columns);
      execute(
          "INSERT INTO %s SELECT %s FROM incoming"
              .formatted(filled(table), list(columns, PostgresLoader::typed)));
    }
  }

  private void read(JsonNode file, List<JsonNode> columns) throws Exception {
    execute("DROP TABLE IF EXISTS pg_temp.incoming");
    execute(
        "CREATE TEMPORARY TABLE incoming (%s)"
            .formatted(list(columns, one -> quoted(one) + " text")));
    try (InputStream in = Files.newInputStream(folder.resolve(file.asText()))) {
      connection
          .unwrap(PGConnection.class)
          .getCopyAPI()
          .copyIn("COPY incoming FROM STDIN (FORMAT csv, HEADER)", in);
    }
  }

  private static String type(JsonNode column) {
    return switch (text(column, "type")) {
      case "TINYINT" -> "smallint";
      case "FLOAT" -> "float4";
      case "DOUBLE" -> "float8";
      case "STRING" -> "text";
      case "BINARY" -> "bytea";
      default -> text(column, "type");
    };
  }

  private static String typed(JsonNode column) {
    return type(column).equals("bytea")
        ? "decode(" + quoted(column) + ", 'base64')"
        : quoted(column) + "::" + type(column);
  }

  /** PostgreSQL keeps some names, such as xmin, for itself. */
  private static String quoted(JsonNode column) {
    return '"' + text(column, "name").replaceFirst("^xmin$", "xmin_") + '"';
  }

  private static String name(JsonNode table) {
    return "%s.\"%s\"".formatted(text(table, "schema"), text(table, "table"));
  }

  private static String filled(JsonNode table) {
    return table.get("replace").asBoolean()
        ? name(table).replaceFirst("\"$", " new\"")
        : name(table);
  }

  private static String list(List<JsonNode> columns, Function<JsonNode, String> spelling) {
    return columns.stream().map(spelling).collect(joining(", "));
  }

  private static String text(JsonNode object, String key) {
    return object.get(key).asText();
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }
}
