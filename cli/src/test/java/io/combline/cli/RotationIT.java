package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A password in a file changes under a running process, which logs JSON. */
class RotationIT {
  private static final String OLD = "0ld-n0t-to-be-seen";
  private static final String NEW = "n3w-n0t-to-be-seen";

  @TempDir Path folder;

  private static List<JsonNode> events(String log) throws IOException {
    List<JsonNode> events = new ArrayList<>();
    for (String line : log.lines().toList()) {
      JsonNode event = new ObjectMapper().readTree(line);
      assertThat(Instant.parse(event.get("time").asText())).isInThePast();
      events.add(event);
    }
    return events;
  }

  @Test
  void aSourceAndATargetLogInWithTheNewPassword() throws Exception {
    String user = Project.uniqueName("u");
    String[] create = {
      "CREATE USER %s IDENTIFIED BY '%s'".formatted(user, OLD), "GRANT ALL ON *.* TO " + user
    };
    String[] rotate = {
      "ALTER USER %s IDENTIFIED BY '%s'".formatted(user, NEW), "KILL CONNECTION USER " + user
    };
    Schema shop =
        Schema.create(TestServers.mariaDb(), "shop", "CREATE TABLE t (id INT PRIMARY KEY)");
    Mart mart = Mart.mariaDb().fedBy(user);
    shop.execute(create);
    mart.execute(create);
    Path secret = Files.writeString(folder.resolve("secret"), OLD + "\n");
    Project project =
        Project.withoutHive(folder)
            .set("block.interval", "200ms")
            .set("monitor.enabled", "false")
            .target(mart, "interval: 200ms", "password: '${file:secret}'");
    String source = project.source(shop);
    project.set(source, "url", "mysql://%s@127.0.0.1:%d".formatted(user, shop.server().port()));
    project.set(source, "user", null).set(source, "password", "${file:secret}");
    String copy = "%s_%s.t".formatted(source, shop.name());

    String log;
    try (Spawned run = project.spawn("256m", "run", "--verbose", "--log-format", "json")) {
      shop.execute("INSERT INTO t VALUES (1)");
      awaitRows(mart, copy, "1");
      Files.writeString(secret, NEW + "\r\n");
      shop.execute(rotate);
      mart.execute(rotate);
      shop.execute("INSERT INTO t VALUES (2)");
      awaitRows(mart, copy, "1", "2");
      run.signal("TERM");
      log = run.awaitEnd().expect(0).err();
    }

    assertThat(log).doesNotContain(OLD, NEW, "its config has changed");
    assertThat(events(log))
        .anyMatch(event -> event.path("stack").asText().contains("\n\tat "))
        .anyMatch(
            event ->
                event.get("level").asText().equals("INFO")
                    && event.get("message").asText().equals(source + ": following the source.")
                    && event.get("source").asText().equals(source));
    try (Stream<Path> stored = Files.walk(Path.of(project.storageFolder()))) {
      for (Path file : stored.filter(Files::isRegularFile).toList()) {
        assertThat(file).content().doesNotContain(OLD, NEW);
      }
    }
    assertThat(project.attempt("recopy", shop.name() + ".tt").expect(2).err())
        .contains("Did you mean " + shop.name() + ".t?");
  }

  private static void awaitRows(Mart mart, String table, String... ids) {
    await()
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(mart.column(table, "id")).containsExactlyInAnyOrder(ids));
  }

  @Test
  void theErrorThatEndsACommandIsJsonToo() throws Exception {
    Project project = Project.withoutHive(folder);
    project.environment.put("COMBLINE_LOG_FORMAT", "JSON");
    try (Spawned run = project.spawn("64m", "run")) {
      assertThat(events(run.awaitEnd().expect(2).err()))
          .singleElement()
          .satisfies(
              event -> assertThat(event.get("level").asText()).isEqualTo("ERROR"),
              event -> assertThat(event.get("message").asText()).contains("no sources.\nAdd one"));
    }
  }
}
