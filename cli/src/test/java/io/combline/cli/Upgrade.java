package io.combline.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.combline.core.model.SourceState;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * An installation that the old release starts and this one takes over, with a source of its own.
 */
final class Upgrade implements AutoCloseable {
  static final Path RESOURCES = Path.of("src/test/resources/upgrade");
  static final String SOURCE = "old";

  /** A target records where its storage is, and each test has that somewhere else. */
  static final String STORAGE_IN_DUMP = "${STORAGE}";

  /** The steps before the upgrade. The old release syncs after each but the last. */
  static final List<String> OLD_STEPS =
      List.of("1-copied", "2-merged", "3-staged", "4-undelivered", "5-unread");

  private static final String HASH_KEY = "the-key-of-the-upgrade-test";
  private static final String CONFIG =
      """
      sources:
        %s:
          url: %sshop
          user: root
          columns: {shop.customers: {exclude: [notes], hash: [email]}}
          hash_key: %s
      targets: {pg: {%s}}
      storage: %s
      %s
      """;

  final Path folder;
  final boolean withHive;
  final String storage;
  final Database server;
  final Mart target;

  private final Path serverFolder = TestServers.newFolder("mariadb");
  private final Schema shop;

  Upgrade(Path folder, boolean withHive) throws IOException {
    this.folder = folder;
    this.withHive = withHive;
    storage =
        withHive
            ? TestServers.cluster().hdfsUri() + "/tests/" + Project.uniqueName("storage")
            : "file:" + folder.resolve("storage");
    Mart shared = Mart.postgres();
    String database = Project.uniqueName("upgrade");
    shared.execute("CREATE DATABASE " + database);
    target =
        new Mart(
            shared.name(),
            shared.dialect(),
            shared.server(),
            database,
            shared.port(),
            shared.user());
    server = Database.mariaDb(serverFolder, "--server-id=1", "--userstat");
    shop = new Schema(server, "shop");
    new Schema(server, "").execute("CREATE SCHEMA shop");
    String hive =
        withHive
            ? "hive: {url: '%s'}\nhistory: true".formatted(TestServers.cluster().hiveUrl())
            : "hive: none";
    Files.writeString(
        config(),
        CONFIG.formatted(SOURCE, server.jdbcUrl(), HASH_KEY, target.keys(), storage, hive));
  }

  Path config() {
    return folder.resolve("combline.yaml");
  }

  Path fixture() {
    return RESOURCES.resolve(withHive ? "with-hive.zip" : "without-hive.zip");
  }

  /** Where the source has its log. */
  Path dataFolder() {
    return serverFolder.resolve("mariadb-data");
  }

  /** Changes the source, and keeps what the copies should then hold. */
  void step(String name) {
    server.runScript(shop.name(), RESOURCES.resolve(name + ".sql"));
    Schema expected = expected(name);
    unlogged("CREATE SCHEMA " + expected.name());
    for (String table : shop.tables()) {
      unlogged("CREATE TABLE %s.%s AS SELECT * FROM %2$s".formatted(expected.name(), table));
    }
    String customers = expected.name() + ".customers";
    unlogged("ALTER TABLE " + customers + " DROP IF EXISTS notes, DROP IF EXISTS remarks");
    for (List<String> row : shop.query("SELECT id, email FROM customers WHERE email <> ''")) {
      unlogged(
          "UPDATE %s SET email = '%s' WHERE id = %s"
              .formatted(
                  customers,
                  Hashing.hmacSha256(HASH_KEY.getBytes(UTF_8)).hashString(row.get(1), UTF_8),
                  row.get(0)));
    }
  }

  private void unlogged(String statement) {
    shop.execute("SET sql_log_bin = 0", statement);
  }

  private Schema expected(String step) {
    return new Schema(server, "after_" + step.replace('-', '_'));
  }

  /** Each table as it stood after a step, with its copy in a database of Hive or the target. */
  List<Copies.Pair> pairs(String step, String database) {
    Schema expected = expected(step);
    return expected.tables().stream()
        .map(table -> new Copies.Pair(expected, table, database + "." + table))
        .toList();
  }

  /** Runs a command of this release, and gives the tables whose rows it read. */
  List<String> run(String... args) {
    shop.execute("FLUSH LOCAL TABLE_STATISTICS");
    List<String> all =
        Stream.concat(Stream.of(args), Stream.of("-c", config().toString())).toList();
    new Running(all, "", Map.of()).await().expect(0);
    return shop
        .query(
            "SELECT table_name FROM information_schema.TABLE_STATISTICS WHERE table_schema = 'shop' AND rows_read > 0")
        .stream()
        .map(row -> row.get(0))
        .toList();
  }

  SourceState state() {
    try (Storage opened = Storage.open(storage)) {
      return new ManifestLog(opened.source(SOURCE)).latest().orElseThrow();
    }
  }

  void assertTargetEquals(String step) {
    List<Copies.Pair> pairs = pairs(step, SOURCE + "_shop");
    target.assertEqual(pairs);
    assertThat(target.tables(SOURCE)).hasSameSizeAs(pairs);
  }

  @Override
  public void close() {
    server.close();
  }
}
