package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.Request;
import io.combline.engine.status.Status;
import io.combline.sandbox.TestServers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One table's or source's trouble stops neither {@code run} nor any other table. */
class IsolationIT {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @TempDir Path folder;

  private final Mart mart = Mart.postgres();
  private final Schema shop =
      Schema.create(
          TestServers.mariaDb(),
          "shop",
          "CREATE TABLE t (id INT PRIMARY KEY, note LONGTEXT)",
          "CREATE TABLE other (id INT PRIMARY KEY)");
  private Project project;
  private String source;

  private void configure(Project bare) {
    project = bare.set("block", "{interval: 200ms}").set("monitor", "{enabled: false}");
    source = project.source(shop);
  }

  private void configureWithTarget() {
    configure(Project.withoutHive(folder).target(mart, "interval: 200ms"));
  }

  private void assertArrives(int id) {
    shop.execute("INSERT INTO other VALUES (" + id + ")");
    String query =
        "SELECT count(*) FROM %s_%s.other WHERE id = %d".formatted(source, shop.name(), id);
    await().atMost(PATIENCE).ignoreExceptions().until(() -> mart.value(query).equals("1"));
  }

  @Test
  void aWrongPasswordAndAnUnreadableRequest() throws Exception {
    configureWithTarget();
    String locked =
        project.source(Schema.create(TestServers.mysql(), "shop", "CREATE TABLE t (id INT)"));
    Schema people =
        Schema.create(TestServers.mariaDb(), "people", "CREATE TABLE t (id INT, ssn TEXT)");
    String misspelt = project.source(people);
    project.set(misspelt, "columns", "{'" + people.name() + ".*': {exclude: [snn]}}");
    int port = Monitored.freePort();
    project.set(locked, "password", "wrong").set("monitor", "{port: " + port + "}");
    try (Running run = project.start("run")) {
      assertArrives(1);
      Monitored.awaitHealth(port, 503, "password");
      Monitored.awaitHealth(port, 503, "names snn");
      Path stored = folder.resolve("storage").resolve(misspelt);
      await().atMost(PATIENCE).until(() -> Files.exists(stored));
      assertThat(stored.toFile().list()).as("only the error, for status").containsExactly("errors");

      Path requests =
          Files.createDirectories(folder.resolve("storage").resolve(source).resolve("requests"));
      Map.of(
              "cut",
              "{\"format\":2,\"ki",
              "newer",
              "{\"format\":3}",
              "unknown",
              "{\"kind\":\"DANCE\",\"selection\":\"\"}")
          .forEach(
              (name, text) -> {
                assertThatCode(() -> Files.writeString(requests.resolve(name + ".json"), text))
                    .doesNotThrowAnyException();
                await()
                    .atMost(PATIENCE)
                    .until(() -> Files.exists(requests.resolve(name + ".answer")));
              });
      assertArrives(2);
    }
  }

  @Test
  void fullStorage() throws Exception {
    configureWithTarget();
    try (Spawned run = project.spawn("256m", "run")) {
      assertArrives(1);
      run.limitFileSize("500000");
      shop.execute("INSERT INTO t VALUES (1, REPEAT('x', 1000000))");
      run.awaitLog("committing failed; trying again");
      run.limitFileSize("unlimited");
      assertArrives(2);
      run.signal("TERM");
      assertThat(run.awaitEnd().expect(0).err()).doesNotContain("fault of its own");
    }
    project.assertEqualsSources(mart);
  }

  @Test
  void slowSnapshotsAndALockedTable() throws Exception {
    configureWithTarget();
    shop.execute("CREATE TABLE keyless (n INT)", "INSERT INTO keyless VALUES (1)");
    String slow =
        "{source: %s, query: \"SELECT GET_LOCK('%1$s', 600) AS n\", every: 1h}".formatted(source);
    project.set("snapshots", "{a: " + slow + "}").set("copy", "{connections: 1}");
    try (Connection holder = shop.connect();
        Statement statement = holder.createStatement()) {
      statement.execute("DO GET_LOCK('" + source + "', 0)");
      statement.execute("LOCK TABLES keyless WRITE");
      try (Running run = project.start("run")) {
        assertArrives(1);
        project.awaitState("a", "copying");
        shop.execute("ALTER TABLE other MODIFY id SMALLINT");
        assertArrives(2);
        assertThat(project.status("a").get("state").asText()).isEqualTo("copying");

        holder.close();
        project.awaitState("a", "snapshot");
        project.awaitState("keyless", "current");
      }
    }
  }

  @Test
  void aLongMerge() throws Exception {
    configure(new Project(folder).set("merge", "{rows: 2}"));
    try (Relay hive = Relay.toHive(TestServers.cluster())) {
      project.set("hive", "{url: 'jdbc:hive2://127.0.0.1:" + hive.port() + "/'}").run("sync");
      long slow = project.table(source, "t").id();
      CompletableFuture<Boolean> begun = new CompletableFuture<>();
      CompletableFuture<Boolean> released = new CompletableFuture<>();
      hive.observe(
          sent -> {
            if (sent.matches("(?s).*INSERT OVERWRITE TABLE \\S*t" + slow + "_v.*")) {
              begun.complete(true);
              released.join();
            }
          });
      try (Running run = project.start("run")) {
        shop.execute("INSERT INTO t (id) VALUES (1), (2)");
        begun.get(2, TimeUnit.MINUTES);
        shop.execute("INSERT INTO other VALUES (1), (2)");
        await().atMost(PATIENCE).until(() -> mergedTables().equals(List.of("other")));
        released.complete(true);
        await().atMost(PATIENCE).until(() -> mergedTables().size() == 2);
      } finally {
        released.complete(true);
      }
    }
  }

  private List<String> mergedTables() {
    return project.state(source).sourceTables().stream()
        .filter(table -> table.served().mergedSegment() > 0)
        .map(table -> table.name().table())
        .toList();
  }

  @Test
  void aBugOfOursIsReportedAsOursAndIsNoOutage() throws InterruptedException {
    configureWithTarget();
    AtomicInteger batches = new AtomicInteger();

    shop.execute("DROP TABLE t");
    try (Intercepted owner =
        new Intercepted(
            project,
            method -> {
              if ((method.equals("deliver") && batches.incrementAndGet() > 0)
                  || method.matches("split|snapshot")) {
                throw new IllegalStateException("a bug");
              }
            })) {
      owner.pipeline.perform(Request.of(Request.Kind.SYNC, List.of()));

      Status status = owner.pipeline.status();
      assertThat(status.tables().get(0).reason()).contains("a fault of its own", "a bug");
      assertThat(status.targets().get("pg").ownFault()).isTrue();
      assertThat(batches).hasValue(1);
      assertThat(owner.pipeline.context().metrics().failures()).isEmpty();
    }
  }
}
