package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each mistake gets a few lines with its cause and fix, its exit code, and nothing written. */
class BadInputIT {
  private static final String PASSWORD = "n0t-to-be-seen";

  @TempDir Path folder;
  private Project project;

  @BeforeEach
  void configure() {
    project = new Project(folder);
  }

  private String source(Database server) {
    return project.source(Schema.create(server, "bad", "CREATE TABLE t (id INT PRIMARY KEY)"));
  }

  private void assertRefused(int exitCode, String... phrases) throws IOException {
    for (String command : List.of("check", "sync", "run")) {
      Outcome outcome = project.attempt(command).expect(exitCode);
      assertThat(outcome.out() + outcome.err())
          .contains(phrases)
          .doesNotContain(PASSWORD, "\tat ", "Exception");
      assertThat(outcome.err().lines()).hasSizeBetween(1, 10);
    }
    assertThat(Hdfs.exists(project.storageFolder())).isFalse();
    assertThat(folder.resolve(".combline")).doesNotExist();
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.sandbox.TestServers#databases")
  void wrongPassword(Database server) throws IOException {
    project.set(source(server), "password", PASSWORD).set("storage", null).set("hive", null);
    assertRefused(2, "password");
  }

  @ParameterizedTest(autoCloseArguments = false)
  @MethodSource("io.combline.sandbox.TestServers#databases")
  void missingPrivilege(Database server) throws IOException {
    Schema schema = Schema.create(server, "bad", "CREATE TABLE t (id INT PRIMARY KEY)");
    String user = Project.uniqueName("u");
    schema.execute(
        "CREATE USER %s IDENTIFIED BY '%s'".formatted(user, PASSWORD),
        "GRANT SELECT ON %s.* TO %s".formatted(schema.name(), user));
    String source = project.source(schema);
    project.set(source, "user", user).set(source, "password", PASSWORD);
    assertRefused(1, "GRANT", "REPLICATION SLAVE");
  }

  @Test
  void unreachableHost() throws IOException {
    int port = Monitored.freePort();
    project.set(
        source(TestServers.mariaDb()),
        "url",
        "jdbc:mysql://127.0.0.1:" + port + "/?password=" + PASSWORD);
    assertRefused(3, "127.0.0.1:" + port);
  }

  @Test
  void filterThatMatchesNothing() throws IOException {
    project.set(source(TestServers.mariaDb()), "tables", "[no_such_schema.*]");
    assertRefused(2, "no_such_schema.*");
  }

  @Test
  void logThatCannotBeUsed(@TempDir Path data) throws IOException {
    try (Database server =
        Database.mariaDb(data, "--binlog-format=MIXED", "--binlog-row-metadata=MINIMAL")) {
      source(server);
      assertRefused(1, "binlog_format", "binlog_row_metadata", "FULL");
    }
  }

  @Test
  void unreachableHive() throws IOException {
    source(TestServers.mariaDb());
    int port = Monitored.freePort();
    project.set(
        "hive", "{url: 'jdbc:hive2://127.0.0.1:%d/;password=%s'}".formatted(port, PASSWORD));
    assertRefused(3, "127.0.0.1:" + port);
  }

  @Test
  void unreachableStorage() throws IOException {
    source(TestServers.mariaDb());
    int port = Monitored.freePort();
    project.set("storage", "hdfs://127.0.0.1:" + port + "/combline");
    assertRefused(3, "127.0.0.1:" + port);
  }

  @Test
  void storageInANewerFormatIsLeftUntouched() throws IOException {
    String commit =
        project.storageFolder() + "/" + source(TestServers.mariaDb()) + "/commits/1.json";
    Hdfs.write(commit, "{\"format\": 3}");
    for (String command : List.of("sync", "run", "merge", "status", "verify")) {
      assertThat(project.attempt(command).expect(2).err()).contains("format 3", "Upgrade");
    }
    assertThat(Hdfs.files(project.storageFolder())).containsExactly(commit);
  }
}
