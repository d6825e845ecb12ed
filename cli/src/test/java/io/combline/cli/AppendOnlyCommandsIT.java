package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The source key {@code append_only}, from the config to a target. */
class AppendOnlyCommandsIT {
  @TempDir Path folder;

  private final Mart mart = Mart.postgres();

  private static Schema shop(Database server) {
    return Schema.create(
        server,
        "shop",
        "CREATE TABLE item (id int PRIMARY KEY)",
        "CREATE TABLE events (page text)",
        "INSERT INTO events VALUES ('home')");
  }

  @Test
  void aSnapshotTableBecomesLiveAndSyncNoticesAnUpdate() {
    Schema shop = shop(TestServers.oldPostgres());
    Project project = Project.withoutHive(folder).target(mart);
    String source = project.source(shop);
    project.run("sync");
    shop.execute("INSERT INTO item VALUES (1)");

    project.set(source, "append_only", "[%s.events, %1$s.evnets]".formatted(shop.name()));
    assertThat(project.run("check"))
        .contains("inserts and truncates of", "evnets under append_only matches no table");
    project.run("sync");
    assertThat(project.status("events").get("state").asText()).isEqualTo("current");

    int recopies = project.status("events").get("recopies").asInt();
    shop.execute("INSERT INTO events VALUES ('home'), ('cart')");
    project.run("sync");
    assertThat(project.status("events").get("recopies").asInt()).isEqualTo(recopies);
    project.assertEqualsSources(mart);

    shop.execute("UPDATE events SET page = 'exit' WHERE page = 'cart'");
    project.run("sync");
    assertThat(project.status("events").get("recopies").asInt()).isEqualTo(recopies + 1);
    assertThat(project.status("events").at("/last_recopy/cause").asText())
        .contains("statistics show an update or delete");
    project.assertEqualsSources(mart);
    assertThat(project.copiedAgain(source)).containsExactly(shop.name() + ".events");

    project.run("remove", source, "--yes");
    assertThat(shop.query("SELECT pubname FROM pg_publication WHERE pubname ~ '" + source + "'"))
        .isEmpty();
  }

  @Tag("long")
  @Test
  void runTakesUpTheListAndASyncThroughItNoticesADelete() {
    Schema shop = shop(TestServers.newPostgres());
    Project project = Project.withoutHive(folder).target(mart).set("block", "{interval: 300ms}");
    String source = project.source(shop);
    try (Running run = project.start("run")) {
      project.awaitState("events", "snapshot");
      project.set(source, "append_only", shop.name() + ".events").config();
      project.awaitState("events", "current");
      shop.execute("INSERT INTO events VALUES ('cart')", "DELETE FROM events WHERE page = 'home'");
      project.run("sync");
      project.assertEqualsSources(mart);
      assertThat(project.run("verify")).contains("events in " + mart.name() + " is equal");
    }
    project.run("remove", source, "--yes");
  }
}
