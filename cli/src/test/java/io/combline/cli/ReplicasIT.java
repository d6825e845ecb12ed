package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.sandbox.Database;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands on a MariaDB replica. */
@Tag("long")
class ReplicasIT {
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final String INSERT = "INSERT INTO orders VALUES (NULL)";

  @TempDir Path folder;

  @Test
  void oneThatIsBehindIsHeldAndOneThatKeepsUpIsCurrent() throws Exception {
    try (Database primary = Database.mariaDb(folder.resolve("a"));
        Database standby = Database.mariaDb(folder.resolve("b"), "--log-slave-updates=ON")) {
      Schema shop =
          Schema.create(
              primary, "shop", "CREATE TABLE orders (id INT AUTO_INCREMENT PRIMARY KEY)", INSERT);
      Schema onStandby = new Schema(standby, "");
      onStandby.execute(
          "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %d, MASTER_USER = 'root', MASTER_USE_GTID = slave_pos, MASTER_SSL = 0"
              .formatted(primary.port()),
          "START REPLICA");
      awaitCaughtUp(onStandby, shop);
      onStandby.execute("STOP REPLICA");
      shop.execute(INSERT);
      Mart mart = Mart.postgres();
      Project project =
          Project.withoutHive(Files.createDirectory(folder.resolve("p"))).target(mart);
      String source = project.source(shop);
      project.run("sync");

      project.set(source, "url", "'" + onStandby.serverUrl() + "'");
      assertThat(project.attempt("sync").expect(1).err())
          .contains(":" + primary.port(), ":" + standby.port(), "may yet catch up");
      project.run("accept", source);
      assertThat(mart.query("SELECT id FROM %s_%s.orders".formatted(source, shop.name())))
          .containsExactly(List.of("1"));

      onStandby.execute("START REPLICA");
      awaitCaughtUp(onStandby, shop);
      syncAndWait(project);
      project.assertEqualsSources(mart);
      try (Load writer = Load.of(shop, random -> List.of(INSERT))) {
        // A busy machine may make the replica lag at some of the tries.
        await().atMost(PATIENCE).untilAsserted(() -> syncAndWait(project));
      }
    }
  }

  private static void awaitCaughtUp(Schema standby, Schema primary) {
    String position = primary.query("SELECT @@gtid_binlog_pos").get(0).get(0);
    assertThat(standby.query("SELECT MASTER_GTID_WAIT('" + position + "', 50)"))
        .containsExactly(List.of("0"));
  }

  private static void syncAndWait(Project project) {
    String before = Instant.ofEpochMilli(System.currentTimeMillis()).toString();
    project.run("sync");
    project.run("wait", "--until", before, "--timeout", "1s");
  }
}
