package io.combline.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.bridge.dialect.TextQueries;
import io.combline.extractor.query.QueryConnector;
import io.combline.sandbox.TestServers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the commands with the add-on in its own class loader, and kills them while the source
 * changes.
 */
@Tag("long")
class BridgeKillIT {
  private static final int KILLS = 3;

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void killsLoseAndRepeatNothing(boolean postgres) throws Exception {
    try (StandInDatabase source =
            new StandInDatabase(postgres ? TestServers.newPostgres() : TestServers.mysql());
        StandInDatabase target = new StandInDatabase(TestServers.oldPostgres())) {
      source.run("CREATE TABLE item (id INT PRIMARY KEY, n INT)", "CREATE TABLE bag (n INT)");
      source.logWholeRows("bag");
      install(source, target);
      AtomicBoolean writing = new AtomicBoolean(true);
      CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> write(source, writing));
      try {
        succeed("sync");
        for (int kill = 0; kill < KILLS; kill++) {
          killOnceItHasDelivered(target, source);
          if (kill == 0 && !postgres) {
            source.run("ALTER TABLE item ADD extra INT DEFAULT 7");
          }
        }
      } finally {
        writing.set(false);
        writer.join();
      }
      assertThat(succeed("sync")).doesNotContain("again");
      assertEqual(source, target);
      succeed("verify");
      assertThat(succeed("recopy", "bag") + succeed("sync")).contains("bag");
      assertEqual(source, target);
    }
  }

  private void killOnceItHasDelivered(StandInDatabase target, StandInDatabase source)
      throws Exception {
    int before = copied(source, target, "bag").size();
    Process run = start("run");
    try {
      await()
          .atMost(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(300))
          .until(() -> !run.isAlive() || copied(source, target, "bag").size() > before);
      assertThat(run.isAlive()).as(output()).isTrue();
    } finally {
      run.destroyForcibly().waitFor();
    }
    assertThat(output()).as("a new copy would hide a lost change").doesNotContain("again");
  }

  /** A transaction that is lost or repeated shows in the table without a key. */
  private static void write(StandInDatabase source, AtomicBoolean writing) {
    try (Connection connection = source.connect(source.name)) {
      connection.setAutoCommit(false);
      for (int n = 0; writing.get(); n++) {
        QueryConnector.setUp(
            connection,
            List.of(
                "INSERT INTO bag VALUES (%d), (%1$d)".formatted(n),
                "INSERT INTO item (id, n) VALUES (%d, 0)".formatted(n),
                "UPDATE item SET n = n + 1 WHERE id > " + (n - 3),
                "DELETE FROM item WHERE id % 2 = 0 AND id = " + (n - 5)));
        connection.commit();
        TimeUnit.MILLISECONDS.sleep(50);
      }
    } catch (SQLException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }

  private static List<List<String>> copied(
      StandInDatabase source, StandInDatabase target, String table) throws SQLException {
    return TextQueries.rows(
        target.connection(),
        "SELECT * FROM %s_%s.%s ORDER BY 1".formatted(source.name, source.schema(), table));
  }

  private static void assertEqual(StandInDatabase source, StandInDatabase target)
      throws SQLException {
    for (String table : List.of("item", "bag")) {
      assertThat(copied(source, target, table))
          .isNotEmpty()
          .isEqualTo(
              TextQueries.rows(source.connection(), "SELECT * FROM " + table + " ORDER BY 1"));
    }
  }

  private void install(StandInDatabase source, StandInDatabase target) throws IOException {
    Path addOn = Files.createDirectory(folder.resolve("addon"));
    int count = 0;
    for (String entry : classPath().toList()) {
      Files.createSymbolicLink(
          addOn.resolve("%03d".formatted(count++)), Path.of(entry).toAbsolutePath());
    }
    Files.writeString(
        folder.resolve("combline.yaml"),
        """
        sources:
          %s: {url: '%s', user: %s, tables: ['%s.*']}
        targets:
          dwh: {url: '%s', user: %s, interval: 1s}
        hive: none
        block: {interval: 1s}
        monitor: {enabled: false}
        """
            .formatted(
                source.name,
                source.url(),
                source.server.user(),
                source.schema(),
                target.server.jdbcUrl() + target.name,
                target.server.user()));
  }

  private static Stream<String> classPath() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator));
  }

  private Process start(String... arguments) throws IOException {
    String withoutAddOn =
        classPath()
            .filter(
                entry ->
                    !entry.matches(
                        ".*(/io/debezium/|/org/apache/kafka/|/bridge/target/[\\w-]*classes).*"))
            .collect(Collectors.joining(File.pathSeparator));
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(
        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Dcombline.addon=addon"));
    command.addAll(List.of("-cp", withoutAddOn, "io.combline.cli.Main"));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command)
        .directory(folder.toFile())
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("output").toFile())
        .start();
  }

  private String succeed(String... arguments) throws Exception {
    Process process = start(arguments);
    try {
      assertThat(process.waitFor(2, TimeUnit.MINUTES) && process.exitValue() == 0)
          .as(output())
          .isTrue();
      return output();
    } finally {
      process.destroyForcibly();
    }
  }

  private String output() throws IOException {
    return Files.readString(folder.resolve("output"));
  }
}
