package io.combline.cli;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TimeEncoding;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Goes on from the storage and the target that release 336b0f2 wrote. */
class UpgradeIT {
  private static final String LAST_STEP = "6-upgraded";
  private static final String CASCADES = "6-cascaded";

  @TempDir Path folder;

  @Test
  void viewsHistoryAndTargetGoOnWithoutReadingTheSource() throws IOException {
    try (Upgrade upgrade = new Upgrade(folder, true)) {
      Map<String, Long> seqnos = restore(upgrade);
      goOnWithHive(upgrade, seqnos, List.of());
    }
  }

  @Test
  void soDoesATargetWithoutHive() throws IOException {
    try (Upgrade upgrade = new Upgrade(folder, false)) {
      restore(upgrade);
      goOn(upgrade);
    }
  }

  @Test
  @Tag("long")
  void theDocumentedStepsUpgradeAndLeaveABackupInTheOldFormat() throws Exception {
    try (Upgrade upgrade = new Upgrade(folder, false);
        BackupPage operator = new BackupPage(upgrade.config(), upgrade.storage, Upgrade.SOURCE)) {
      restore(upgrade);
      SourceState old = upgrade.state();
      Files.writeString(upgrade.config(), read(upgrade.config()) + "monitor.enabled: false\n");
      operator.type(BackupPage.steps("Back up").get(0)).expect(0);
      upgrade.step(LAST_STEP);

      operator.follow(BackupPage.steps("Upgrade"));

      upgrade.assertTargetEquals(LAST_STEP);
      assertThat(versions(upgrade.state())).isEqualTo(versions(old));
      Path commits = folder.resolve("storage-backup/old-before-upgrade/commits");
      assertThat(commits.resolve(old.commit() + ".json")).exists();
      assertThat(commits.resolve(old.commit() + 1 + ".json")).doesNotExist();
    }
  }

  @Test
  void aTableWhoseFilesWereGivenUpIsCopiedAgainOnlyForATargetThatLacksIt() throws IOException {
    try (Upgrade upgrade = new Upgrade(folder, false)) {
      restore(upgrade);
      giveUpFilesOf(upgrade.state(), "tally");
      goOn(upgrade);
      assertThat(upgrade.run("merge")).isEmpty();
      assertThat(upgrade.run("sync")).isEmpty();
      SourceState merged = upgrade.state();
      assertThat(encodingsOfItems(merged)).containsExactly(TimeEncoding.TEXT);
      assertThat(merged.sourceTables())
          .allMatch(table -> table.served().segments().isEmpty())
          .filteredOn(table -> table.served().lacksRows() && table.served().parts().isEmpty())
          .map(table -> table.name().table())
          .containsExactly("tally");

      upgrade.target.execute("DROP TABLE old_shop.tally, old_shop.items");
      String config = read(upgrade.config());
      Files.writeString(upgrade.config(), config + "recopy: {max_size: 1}\n");
      Running sync = new Running(List.of("sync", "-c", upgrade.config().toString()), "", Map.of());
      assertThat(sync.await().expect(1).out()).contains("tally is stale in pg", "combline recopy");
      assertThat(upgrade.state().sourceTables()).allMatch(Table::current);
      Files.writeString(upgrade.config(), config);
      assertThat(upgrade.run("sync")).containsExactly("tally");
      upgrade.assertTargetEquals(LAST_STEP);
    }
  }

  @Test
  void aCascadeInTheFirstBacklogCopiesOnlyATableWhoseFilesWereGivenUp() throws IOException {
    try (Upgrade upgrade = new Upgrade(folder, false)) {
      restore(upgrade);
      giveUpFilesOf(upgrade.state(), "tally");
      upgrade.step(CASCADES);
      Outcome check =
          new Running(List.of("check", "-c", upgrade.config().toString()), "", Map.of()).await();

      List<String> read = upgrade.run("sync");

      upgrade.assertTargetEquals(CASCADES);
      assertThat(read).containsExactly("tally");
      assertThat(check.expect(0).out().lines().filter(line -> line.contains("cascade")))
          .anyMatch(line -> line.contains("shop.tally"))
          .noneMatch(line -> line.contains("shop.items"));
    }
  }

  /** Edits the last commit, as if the old release had found the table due for a merge. */
  private void giveUpFilesOf(SourceState state, String name) throws IOException {
    Table table =
        state.sourceTables().stream()
            .filter(one -> one.name().table().equals(name))
            .findFirst()
            .orElseThrow();
    File file = folder.resolve("storage/old/commits/" + state.commit() + ".json").toFile();
    JsonNode manifest = new ObjectMapper().readTree(file);
    ObjectNode served =
        manifest
            .withObject("/state/tables")
            .withObjectProperty("" + table.id())
            .withObjectProperty("served");
    served.put("mergedSegment", state.commit()).putArray("parts");
    served.putArray("segments");
    new ObjectMapper().writeValue(file, manifest);
  }

  @Test
  void aStagingFileThatWasCutBeforeTheUpgradeHasItsTableCopiedAgain() throws IOException {
    try (Upgrade upgrade = new Upgrade(folder, false)) {
      restore(upgrade);
      Map<String, Integer> expected = versions(upgrade.state());
      expected.merge("tally", 1, Integer::sum);
      Path file;
      try (Stream<Path> files = Files.walk(folder.resolve("storage"))) {
        file =
            files
                .filter(one -> one.toString().endsWith(".csv") && read(one).endsWith("later\n"))
                .findFirst()
                .orElseThrow();
      }
      // What is left are whole lines, so that only the length shows the loss.
      Files.writeString(file, read(file).replaceFirst(".*later\n", ""));
      assertThat(upgrade.run("sync")).containsExactly("tally");
      assertThat(versions(upgrade.state())).isEqualTo(expected);
      upgrade.assertTargetEquals("5-unread");
    }
  }

  /**
   * @param seqnos by step
   * @param further more views that must stay right
   */
  static void goOnWithHive(Upgrade upgrade, Map<String, Long> seqnos, List<Copies.Pair> further)
      throws IOException {
    goOn(upgrade);
    List<Copies.Pair> pairs = new ArrayList<>(further);
    pairs.addAll(upgrade.pairs(LAST_STEP, Upgrade.SOURCE + "_shop"));
    // The old release compacted the history of the first, and left that of the second in staging.
    for (String step : List.of("1-copied", "4-undelivered")) {
      String past = Project.uniqueName("past");
      upgrade.run("as-of", seqnos.get(step).toString(), "--into", past);
      pairs.addAll(upgrade.pairs(step, past));
    }
    try (Hive hive = new Hive()) {
      Copies.assertEqual(hive, pairs);
      assertThat(upgrade.run("merge")).isEmpty();
      assertThat(upgrade.state().sourceTables())
          .hasSize(3)
          .allMatch(table -> table.current() && table.served().segments().isEmpty());
      assertThat(encodingsOfItems(upgrade.state())).containsExactly(TimeEncoding.MICROS);
      Copies.assertEqual(hive, pairs);
    }
    upgrade.assertTargetEquals(LAST_STEP);
    String storage = URI.create(upgrade.storage).getPath();
    assertThat(Hdfs.filesWith(storage, "Graz")).isNotEmpty();
    assertThat(Hdfs.filesWith(storage, "private")).isEmpty();
  }

  private static void goOn(Upgrade upgrade) throws IOException {
    SourceState old = upgrade.state();
    assertThat(manifest(upgrade, old.commit()).get("format").asInt()).isEqualTo(1);
    String oldestRow = "SELECT min(xmin::text::bigint) FROM " + Upgrade.SOURCE + "_shop.items";
    String items = upgrade.target.value(oldestRow);
    String schema = Upgrade.SOURCE + "_shop";
    upgrade.target.execute(
        "INSERT INTO %s.combline_conflicts VALUES ('%s', 'items', 1, 'delete', '7', '2001-01-01')"
            .formatted(schema, Upgrade.SOURCE));
    upgrade.step(LAST_STEP);
    assertThat(upgrade.run("sync")).as("the tables that were read again").isEmpty();
    assertThat(upgrade.target.column(schema + ".combline_conflicts", "row_key"))
        .containsExactly("7");
    assertThat(upgrade.target.column(schema + ".combline_position", "complete_through"))
        .doesNotContainNull()
        .hasSize(1);
    SourceState now = upgrade.state();
    assertThat(versions(now)).isEqualTo(versions(old));
    assertThat(encodingsOfItems(old)).containsOnly(TimeEncoding.TEXT);
    assertThat(encodingsOfItems(now))
        .startsWith(TimeEncoding.TEXT)
        .endsWith(now.views().published() ? TimeEncoding.MICROS : TimeEncoding.TEXT);
    upgrade.assertTargetEquals(LAST_STEP);
    assertThat(upgrade.target.value(oldestRow))
        .as("the target's oldest row, which a new load would replace")
        .isEqualTo(items);
    JsonNode first = manifest(upgrade, old.commit() + 1);
    assertThat(first.get("format").asInt()).isEqualTo(2);
    assertThat(first.get("checkpoint").asBoolean()).isTrue();
    assertThat(manifest(upgrade, now.commit()).get("format").asInt()).isEqualTo(2);
  }

  /** Gives the version with which each table's files begin, which a new copy would change. */
  private static Map<String, Integer> versions(SourceState state) {
    return state.sourceTables().stream()
        .collect(toMap(table -> table.name().table(), table -> table.served().origin()));
  }

  /** The table has a DATE, which the old release stored as text. */
  private static List<TimeEncoding> encodingsOfItems(SourceState state) {
    return state.sourceTables().stream()
        .filter(table -> table.name().table().equals("items"))
        .flatMap(table -> table.served().versions().stream())
        .map(version -> version.layout().times())
        .toList();
  }

  private static JsonNode manifest(Upgrade upgrade, long commit) throws IOException {
    org.apache.hadoop.fs.Path file =
        new org.apache.hadoop.fs.Path(
            "%s/%s/commits/%d.json".formatted(upgrade.storage, Upgrade.SOURCE, commit));
    try (InputStream in = file.getFileSystem(new Configuration()).open(file)) {
      return new ObjectMapper().readTree(in);
    }
  }

  /** Puts the source, the storage and the target as they were, and gives each step's seqno. */
  private Map<String, Long> restore(Upgrade upgrade) throws IOException {
    Upgrade.OLD_STEPS.forEach(upgrade::step);
    try (FileSystem zip = FileSystems.newFileSystem(upgrade.fixture())) {
      upgrade.server.stop();
      copy(zip.getPath("binlog"), upgrade.dataFolder());
      upgrade.server.restart();
      Path storage = folder.resolve("storage");
      copy(zip.getPath("storage"), storage);
      if (upgrade.withHive) {
        Hdfs.fileSystem()
            .copyFromLocalFile(
                new org.apache.hadoop.fs.Path(storage.toUri()),
                new org.apache.hadoop.fs.Path(upgrade.storage));
      }
      upgrade.target.execute(
          read(zip.getPath("target.sql")).replace(Upgrade.STORAGE_IN_DUMP, upgrade.storage));
      return read(zip.getPath("seqnos.properties"))
          .lines()
          .map(line -> line.split("=", 2))
          .collect(toMap(pair -> pair[0], pair -> Long.valueOf(pair[1])));
    }
  }

  private static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> paths = Files.walk(from)) {
      for (Path path : paths.toList()) {
        Path copy = to.resolve(from.relativize(path).toString());
        if (Files.isDirectory(path)) {
          Files.createDirectories(copy);
        } else {
          Files.write(copy, Files.readAllBytes(path));
        }
      }
    }
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
