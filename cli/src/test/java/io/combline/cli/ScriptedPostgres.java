package io.combline.cli;

import io.combline.cli.config.ConfigTemplate;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A PostgreSQL that {@link PostgresLoader} feeds, as a target of the type {@code script}. */
record ScriptedPostgres(Mart mart) implements TestTarget {
  @Override
  public String name() {
    return "own";
  }

  @Override
  public String keys() {
    return Stream.of(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            PostgresLoader.class.getName(),
            "jdbc:postgresql://127.0.0.1:" + mart.port() + "/" + mart.database(),
            mart.user())
        .map(ConfigTemplate::quoted)
        .collect(Collectors.joining(", ", "type: script, command: [", "]"));
  }

  @Override
  public boolean isScript() {
    return true;
  }

  @Override
  public int serverPort() {
    return mart.serverPort();
  }

  @Override
  public TestTarget through(Relay relay) {
    return new ScriptedPostgres(mart.through(relay));
  }

  @Override
  public boolean isInMidBatch(String sent) {
    return sent.contains("pg_advisory_xact_lock");
  }

  @Override
  public List<String> column(String table, String column) {
    return mart.column(table, column);
  }

  @Override
  public BankReader readBank(String schema) throws SQLException {
    return mart.readBank(schema);
  }

  @Override
  public String identityOf(String table) {
    return mart.identityOf(table);
  }

  /** The script records none. */
  @Override
  public List<List<String>> conflicts(String schema) {
    return List.of();
  }

  @Override
  public List<String> tables(String source) {
    return mart
        .query(
            "SELECT schemaname || '.' || tablename FROM pg_tables WHERE schemaname ~ '^%s_' AND schemaname <> '%1$s_loader'"
                .formatted(source))
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  @Override
  public void assertEqual(List<Copies.Pair> pairs) {
    mart.assertEqual(pairs);
  }
}
