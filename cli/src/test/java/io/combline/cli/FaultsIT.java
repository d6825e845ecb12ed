package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.Part;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FaultsIT {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @TempDir Path folder;
  private Project project;

  @BeforeEach
  void configure() {
    project = new Project(folder).set("block", "{interval: 200ms}");
  }

  private static Schema notes(Database server) {
    return Schema.create(
        server, "faults", "CREATE TABLE notes (n INT)", "INSERT INTO notes VALUES (0)");
  }

  private void awaitSeqno(String source, long seqno) {
    await().atMost(PATIENCE).until(() -> project.state(source).seqno() == seqno);
  }

  @Test
  void runCarriesOnAfterEachServerWasDown(@TempDir Path data) throws Exception {
    try (Database server = Database.mariaDb(data);
        Relay hive = Relay.toHive(TestServers.cluster())) {
      Schema schema = notes(server);
      String source = project.source(schema);
      project.set("hive", "{url: 'jdbc:hive2://127.0.0.1:" + hive.port() + "/'}");
      try (Spawned run = project.spawn("256m", "run")) {
        project.awaitState("notes", "current");

        server.stop();
        run.awaitLog("reading the source failed; trying again");
        server.restart();
        schema.execute("INSERT INTO notes VALUES (1)");
        awaitSeqno(source, 1);

        hive.down();
        schema.execute("INSERT INTO notes VALUES (2)");
        run.awaitLog("publishing to Hive failed; trying again");
        schema.execute("INSERT INTO notes VALUES (3)");
        awaitSeqno(source, 3);
        hive.up();
        run.awaitLog("publishing to Hive works again");

        Hdfs.refuseWrites(true);
        try {
          schema.execute("INSERT INTO notes VALUES (4)");
          run.awaitLog("committing failed; trying again");
          schema.execute("INSERT INTO notes VALUES (5)");
        } finally {
          Hdfs.refuseWrites(false);
        }
        awaitSeqno(source, 5);

        String position = project.state(source).position().text();
        Schema.create(server, "unselected", "CREATE TABLE t (n INT)", "INSERT INTO t VALUES (1)");
        await()
            .atMost(PATIENCE)
            .until(() -> !project.state(source).position().text().equals(position));
        run.signal("TERM");
        run.awaitEnd().expect(0);
      }
      project.assertViewsEqualSources();
      assertThat(project.state(source).sourceTables().get(0).lastVersion()).isEqualTo(1);
    }
  }

  @Test
  void aPurgedOrResetLogIsNeverAGap(@TempDir Path data) throws Exception {
    try (Database server = Database.mariaDb(data)) {
      Schema schema = notes(server);
      project.source(schema);
      project.run("sync");
      schema.execute(
          "INSERT INTO notes VALUES (1)", "RESET MASTER", "INSERT INTO notes VALUES (2)");
      try (Spawned sync = project.spawn("256m", "sync")) {
        assertThat(sync.awaitEnd().expect(0).err()).contains("Every table will be copied again");
      }
      project.assertViewsEqualSources();

      schema.execute("DELETE FROM notes WHERE n = 1");
      server.restart();
      schema.execute(
          "SET GLOBAL slave_connections_needed_for_purge = 0",
          "PURGE BINARY LOGS BEFORE NOW() + INTERVAL 1 DAY");
      assertThat(schema.query("SHOW BINARY LOGS")).hasSize(1);
      project.run("sync");
      project.assertViewsEqualSources();
    }
  }

  @Test
  void aPausedOwnerThatWakesAfterATakeoverLosesNothing() throws Exception {
    Schema bank = Bank.create(TestServers.mariaDb());
    String source = project.source(bank);
    project.run("sync");
    try (Spawned sleeper = project.spawn("256m", "run")) {
      sleeper.awaitLog("following the source");
      try (Running standby = project.start("run")) {
        try (Load transfers = Load.of(bank, Bank::transfer)) {
          await().atMost(PATIENCE).until(() -> project.state(source).seqno() > 50);
          sleeper.signal("STOP");
          long commit = project.state(source).commit();
          await().atMost(PATIENCE).until(() -> project.state(source).commit() > commit + 5);
          sleeper.signal("CONT");
          sleeper.awaitLog("waiting as a standby");
        }
        project.run("sync");
        await().atMost(Duration.ofMinutes(1)).untilAsserted(project::assertViewsEqualSources);
        sleeper.signal("TERM");
        assertThat(sleeper.awaitEnd().expect(0).err()).contains("has taken over");
      }
    }
  }

  @Test
  void aNameThatHiveHasGivenAwayStopsNoTable() {
    Schema schema = notes(TestServers.mariaDb());
    String database = project.source(schema) + "_" + schema.name();
    Hive.once("CREATE DATABASE " + database);
    Hive.once("CREATE VIEW " + database + ".notes AS SELECT 'theirs' AS whose");

    project.run("sync");
    assertThat(project.view("notes")).matches(database + "\\.notes_\\w{6}");
    project.assertViewsEqualSources();
    assertThat(Hive.once("SELECT * FROM " + database + ".notes"))
        .containsExactly(List.of("theirs"));
  }

  @Test
  void anEmptiedMetastoreIsRebuiltFromStorage() {
    Schema schema = notes(TestServers.mariaDb());
    String source = project.source(schema);
    project.run("sync");
    schema.execute(
        "ALTER TABLE notes ADD COLUMN m INT DEFAULT 7", "INSERT INTO notes VALUES (1, 2)");
    project.run("sync");
    List<Part> parts = project.state(source).sourceTables().get(0).served().parts();
    Hive.once("DROP DATABASE " + source + "_" + schema.name() + " CASCADE");
    Hive.once("DROP DATABASE " + source + "__combline CASCADE");

    project.run("sync");
    project.assertViewsEqualSources();
    assertThat(project.state(source).sourceTables().get(0).served().parts()).isEqualTo(parts);
  }
}
