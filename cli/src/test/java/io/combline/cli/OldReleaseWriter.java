package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Runs the release whose checkout {@code combline.old.release} names. It runs only when it is asked
 * for, as the README in {@link Upgrade#RESOURCES} shows.
 */
class OldReleaseWriter {
  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void writeFixtures(boolean withHive) throws Exception {
    try (Upgrade upgrade = new Upgrade(folder, withHive)) {
      Map<String, Long> seqnos = runOldSteps(upgrade);
      Path content = Files.createDirectory(folder.resolve("fixture"));
      Files.write(
          content.resolve("seqnos.properties"),
          seqnos.entrySet().stream().map(Object::toString).toList());
      org.apache.hadoop.fs.Path storage = new org.apache.hadoop.fs.Path(upgrade.storage);
      storage
          .getFileSystem(new Configuration())
          .copyToLocalFile(
              false, storage, new org.apache.hadoop.fs.Path(content + "/storage"), true);
      Files.write(content.resolve("target.sql"), dump(upgrade));
      upgrade.server.stop();
      Path log = Files.createDirectory(content.resolve("binlog"));
      for (String file : List.of("binlog.000001", "binlog.index", "binlog.state")) {
        Files.copy(upgrade.dataFolder().resolve(file), log.resolve(file));
      }
      String[] zip = {"-cMf", upgrade.fixture().toString(), "-C", content.toString(), "."};
      assertThat(ToolProvider.findFirst("jar").orElseThrow().run(System.out, System.err, zip))
          .isZero();
    }
  }

  /** The fixtures lack Hive's objects, so this is the only test that upgrades over the old ones. */
  @Test
  void upgradeLive() throws Exception {
    try (Upgrade upgrade = new Upgrade(folder, true)) {
      Map<String, Long> seqnos = runOldSteps(upgrade);
      old(upgrade, 0, "as-of", seqnos.get("3-staged").toString(), "--into", "made_by_old");
      UpgradeIT.goOnWithHive(upgrade, seqnos, upgrade.pairs("3-staged", "made_by_old"));
    }
  }

  /** Gives the seqno after each step that was synced. */
  private Map<String, Long> runOldSteps(Upgrade upgrade) throws Exception {
    Map<String, Long> seqnos = new LinkedHashMap<>();
    String connections = "ALTER DATABASE " + upgrade.target.database() + " ALLOW_CONNECTIONS ";
    for (String step : Upgrade.OLD_STEPS) {
      upgrade.step(step);
      if (!step.equals("5-unread")) {
        boolean delivers = !step.equals("4-undelivered");
        Mart.postgres().execute(connections + delivers);
        old(upgrade, delivers ? 0 : 3, "sync");
        seqnos.put(step, seqno(upgrade));
      }
      if (step.equals("2-merged") && upgrade.withHive) {
        old(upgrade, 0, "merge");
      }
    }
    Mart.postgres().execute(connections + true);
    return seqnos;
  }

  private long seqno(Upgrade upgrade) throws Exception {
    Path status = folder.resolve("status.json");
    new ProcessBuilder(command(upgrade, "status", "--json"))
        .redirectOutput(status.toFile())
        .start()
        .waitFor();
    return new ObjectMapper().readTree(status.toFile()).requiredAt("/sources/0/seqno").asLong();
  }

  private void old(Upgrade upgrade, int exitCode, String... args) throws Exception {
    execute(exitCode, command(upgrade, args));
  }

  private static List<String> command(Upgrade upgrade, String... args) {
    String checkout =
        Objects.requireNonNull(
            System.getProperty("combline.old.release"), "Set -Dcombline.old.release");
    List<String> command = new ArrayList<>(List.of(checkout + "/combline"));
    command.addAll(List.of(args));
    command.addAll(List.of("-c", upgrade.config().toString()));
    return command;
  }

  /** Without what only psql, or only a server as new as pg_dump, would take. */
  private List<String> dump(Upgrade upgrade) throws Exception {
    Mart target = upgrade.target;
    String url = target.server().jdbcUrl().replace("jdbc:", "") + target.database();
    String program = TestServers.postgresHome().resolve("bin/pg_dump").toString();
    return execute(
            0, List.of(program, "--inserts", "--no-owner", "-U", target.server().user(), url))
        .filter(line -> !line.matches("|--.*|\\\\(un)?restrict .*|SET transaction_timeout.*"))
        .map(line -> line.replace(upgrade.storage, Upgrade.STORAGE_IN_DUMP))
        .toList();
  }

  private Stream<String> execute(int exitCode, List<String> command)
      throws IOException, InterruptedException {
    Path output = folder.resolve("output.log");
    Process process =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(output.toFile())
            .start();
    new Outcome(process.waitFor(), Files.readString(output), "").expect(exitCode);
    return Files.readAllLines(output).stream();
  }
}
