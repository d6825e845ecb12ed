package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import io.combline.core.model.Folder;
import io.combline.core.model.History;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The status, the page and the log say what is so, in good times and bad. */
class StatusIT {
  private static final String PASSWORD = "n0t-to-be-seen";

  @TempDir Path folder;
  private Project project;
  private int port;

  private String configure(Project configured, Schema schema) throws Exception {
    port = Monitored.freePort();
    project = configured.set("block.interval", "200ms").set("monitor.port", "" + port);
    return project.source(schema);
  }

  private JsonNode awaitState(String state) {
    return await()
        .atMost(Duration.ofMinutes(4))
        .pollInterval(Duration.ofMillis(300))
        .until(
            () -> project.status().get("sources").get(0),
            source -> source.get("state").asText().equals(state));
  }

  /** Renders the page once the monitor has caught up with something. */
  private String page(String awaitedJson) throws Exception {
    Monitored.awaitAnswer(port, "status.json", 200, awaitedJson);
    return Browser.render("http://127.0.0.1:" + port + "/", folder);
  }

  private static String badge(String state) {
    return "<span id=\"health\" class=\"badge %1$s\" role=\"status\">%1$s</span>".formatted(state);
  }

  @Test
  void thePageAndTheStatusShowAHealthyAStaleAHeldAndAFailedSource() throws Exception {
    String user = Project.uniqueName("u");
    String[] login = {
      "CREATE USER %s IDENTIFIED BY '%s'".formatted(user, PASSWORD), "GRANT ALL ON *.* TO " + user
    };
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE big (id INT PRIMARY KEY)",
            "INSERT INTO big VALUES (1), (2), (3)");
    shop.execute(login);
    String source = configure(Project.withoutHive(folder), shop);
    project.set(source, "user", user).set(source, "password", PASSWORD);
    project.set("recopy.max_size", "1").target(Mart.postgres(), "interval: 200ms");
    String big = shop.name() + ".big";

    String log;
    try (Spawned run = project.spawn("256m", "run")) {
      run.awaitLog(big + " is copied (3 rows).");
      shop.execute(
          "INSERT INTO big VALUES (4)",
          "ALTER TABLE big ADD note TEXT",
          "CREATE TABLE brief (id INT PRIMARY KEY)");
      run.awaitLog(shop.name() + ".brief is new.");
      assertThat(page("\"table\":\"brief\""))
          .contains(badge("healthy"), "badge active", ">pg</td>", ">merge in ");
      JsonNode following = awaitState("active");
      assertThat(following.get("owner").asText()).matches("pid \\d+ on \\S+");
      assertThat(following.get("position").asText()).matches("\\S+\\.\\d+:\\d+");
      assertThat(project.run("status"))
          .containsPattern("big +- +current +\\d+s +3 +1 +[\\d.]+ (Ki)?B +merge in [45]\\dm");

      project.set("block.rows", "many").config();
      Monitored.awaitAnswer(port, "status.json", 200, "the previous config stays in use");
      project.set("block.rows", null).config();

      shop.execute(
          "DROP TABLE brief", "SET binlog_format = STATEMENT", "DELETE FROM big WHERE id = 1");
      assertThat(page("copy on request"))
          .contains(badge("degraded"), "badge stale", big + " is stale", "copy on request");
      Monitored.awaitHealth(port, 200, "UP");

      Schema other = new Schema(TestServers.mysql(), "");
      other.execute(login);
      other.execute(
          "CREATE SCHEMA " + shop.name(), "CREATE TABLE " + big + " (id INT PRIMARY KEY)");
      project.set(source, "url", other.serverUrl() + "?allowPublicKeyRetrieval=true");
      awaitState("held");
      assertThat(page("\"state\":\"held\""))
          .contains(badge("unhealthy"), "badge held", "combline accept");
      project.attempt("status", "--max-lag", "1h").expect(1);

      project.set(source, "url", shop.serverUrl());
      assertThat(awaitState("active").at("/errors/0/ongoing").asBoolean(true)).isFalse();
      shop.execute(
          "ALTER USER %s IDENTIFIED BY 'other'".formatted(user), "KILL CONNECTION USER " + user);
      assertThat(awaitState("failed").get("owner").isNull()).isTrue();
      assertThat(page("\"state\":\"failed\""))
          .contains(badge("unhealthy"), "badge failed", "badge waiting", "Access denied for user")
          .doesNotContain(PASSWORD);
      assertThat(project.attempt("status").expect(1).out())
          .contains("has been failing since", "Access denied for user");
      Monitored.awaitAnswer(port, "live", 200, "UP");

      run.signal("TERM");
      log = run.awaitEnd().expect(0).err();
    }
    assertThat(awaitState("stopped").at("/errors/0/message").asText()).contains("Access denied");
    project.attempt("run").expect(2);
    // The table is still stale, which the exit code reports.
    assertThat(project.attempt("status").expect(1).out())
        .containsSubsequence(
            "stopped", "the check of " + source + " last failed at", "Access denied")
        .doesNotContain(PASSWORD);
    assertThat(log)
        .containsSubsequence(
            big + " is new, and will be copied.",
            big + " is copied",
            big + " is altered: it has a new column note.",
            ".brief is no longer copied");
  }

  @Test
  @Tag("long")
  void aFrozenServerShowsAsAnErrorUntilItAnswersAgain() throws Exception {
    Schema shop =
        Schema.create(TestServers.oldPostgres(), "shop", "CREATE TABLE t (id INT PRIMARY KEY)");
    String source = configure(Project.withoutHive(folder), shop);
    project.target(Mart.postgres(), "interval: 1h");
    try (Relay relay = new Relay(shop.server().port())) {
      project.set(
          source,
          "url",
          "postgres://127.0.0.1:%d/postgres?socketTimeout=5".formatted(relay.port()));
      try (Running run = project.start("run")) {
        // The target does not wait an interval for its first rows.
        Monitored.awaitHealth(port, 200, "UP");
        assertThat(project.status().at("/targets/0/tables/0/state").asText()).isEqualTo("current");
        relay.freeze();
        assertThat(awaitState("retrying").at("/errors/0/job").asText())
            .isEqualTo("reading the source");
        assertThat(page("timed out")).contains(badge("degraded"), "badge retrying", "timed out");
        relay.up();
        awaitState("active");
      }
      project.run("remove", source, "--yes");
    }
  }

  @Test
  @Tag("long")
  void aFailingHistoryJobShowsWithItsCause() throws Exception {
    Schema shop =
        Schema.create(
            TestServers.mariaDb(),
            "shop",
            "CREATE TABLE t (id INT PRIMARY KEY)",
            "INSERT INTO t VALUES (1)");
    String source = configure(new Project(folder).set("history", "true"), shop);
    project.run("sync");
    History history = project.state(source).histories().values().iterator().next();
    Folder version = Folder.version(history.id(), history.stored().newest().number());
    String obstacle = "%s/%s/%s/base".formatted(project.storageFolder(), source, version.path());
    Hdfs.delete(obstacle);
    Hdfs.write(obstacle, "");
    try (Running run = project.start("run")) {
      JsonNode error = awaitState("retrying").at("/errors/0");
      assertThat(error.get("job").asText())
          .isEqualTo("rewriting the history of " + shop.name() + ".t");
      assertThat(error.get("message").asText()).contains("base");
    }
  }

  @Test
  @Tag("long")
  void shardsThatDisagreeShowAsAnErrorUntilTheyAgree() throws Exception {
    String table = "CREATE TABLE t (id INT PRIMARY KEY)";
    Schema east = Schema.create(TestServers.mariaDb(), "east", table);
    Schema west = Schema.create(TestServers.mariaDb(), "west", table);
    String eastSource = configure(new Project(folder), east);
    project.set(
        "shards",
        "{%s: [%s.%s, %s.%s]}"
            .formatted(
                Project.uniqueName("all"),
                eastSource,
                east.name(),
                project.source(west),
                west.name()));
    project.run("sync");
    try (Running run = project.start("run")) {
      east.execute("ALTER TABLE t ADD extra INT");
      assertThat(awaitState("retrying").at("/errors/0/message").asText())
          .contains("the column extra");
      west.execute("ALTER TABLE t ADD extra INT");
      awaitState("active");
    }
  }
}
