package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.combline.core.model.History;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.sandbox.TestServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Files are lost, cut and altered behind Combline's back. The storage is on the local disk. */
class DamageIT {
  /** What happens to a file. */
  enum Harm {
    LOST,
    CUT,
    ALTERED;

    void to(Path file) throws IOException {
      byte[] bytes = Files.readAllBytes(file);
      Files.delete(file);
      if (this == CUT) {
        Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
      } else if (this == ALTERED) {
        bytes[file.toString().endsWith(".csv") ? bytes.length - 2 : bytes.length / 4] ^= 1;
        Files.write(file, bytes);
      }
    }
  }

  @TempDir Path folder;

  private Project project;
  private Schema shop;
  private String source;

  private void start(Project configured, String... tables) {
    project = configured;
    shop = Schema.create(TestServers.mariaDb(), "damage");
    for (String table : tables) {
      shop.execute(
          "CREATE TABLE %s (id INT PRIMARY KEY, n INT)".formatted(table),
          "INSERT INTO %s SELECT seq, seq FROM seq_1_to_100".formatted(table));
    }
    source = project.source(shop);
    project.run("sync");
  }

  private Project withHive() {
    return new Project(
        folder, TestServers.cluster().hiveUrl(), "file:", folder.resolve("storage").toString());
  }

  private void addRows(int from) {
    shop.tables()
        .forEach(
            table ->
                shop.execute(
                    "INSERT INTO %s SELECT seq, seq FROM seq_%d_to_%d"
                        .formatted(table, from, from + 9)));
  }

  private Table table(String name) {
    return project.table(source, name);
  }

  private Path stored(String path) {
    return folder.resolve("storage").resolve(source).resolve(path);
  }

  private Path file(long id, String ending) throws IOException {
    try (Stream<Path> files = Files.walk(stored("tables/" + id))) {
      return files
          .filter(file -> Files.isRegularFile(file) && file.toString().matches(".*" + ending))
          .max(Comparator.naturalOrder())
          .orElseThrow();
    }
  }

  private List<String> copiedAgain() {
    return project.state(source).sourceTables().stream()
        .filter(table -> table.lastVersion() > 1)
        .map(table -> table.name().table())
        .toList();
  }

  @Test
  void noMergeTakesInADamagedFileAndTheViewFailsUntilTheNewCopy() throws IOException {
    List<String> harmed = List.of("lost_csv", "altered_csv", "cut_parquet", "altered_parquet");
    start(withHive(), "lost_csv", "altered_csv", "cut_parquet", "altered_parquet", "sound");
    addRows(101);
    project.run("sync");
    for (String name : harmed) {
      String[] words = name.split("_");
      Harm.valueOf(words[0].toUpperCase(Locale.ROOT)).to(file(table(name).id(), words[1]));
    }

    String err = project.attempt("merge").expect(1).err();
    project.attempt("status").expect(1);
    for (String name : harmed) {
      assertThat(err).contains("Cannot merge " + shop.name() + "." + name);
      assertThat(project.status(name).get("state").asText()).isEqualTo("stale");
    }
    assertThatThrownBy(() -> Hive.once("SELECT count(*) FROM " + project.view("lost_csv")))
        .hasMessageContaining("SELECT");
    assertThat(project.status("sound").get("unmerged").asLong()).isZero();

    project.run("sync");
    assertThat(copiedAgain()).containsExactlyInAnyOrderElementsOf(harmed);
    project.assertViewsEqualSources();
  }

  @Test
  void noTargetTakesInADamagedFile() throws IOException {
    Mart mart = Mart.postgres();
    try (Relay relay = new Relay(mart.port())) {
      start(
          Project.withoutHive(folder).target(mart.through(relay)),
          "lost",
          "cut",
          "altered",
          "sound");
      relay.down();
      addRows(101);
      project.attempt("sync").expect(3);
      for (Harm harm : Harm.values()) {
        harm.to(file(table(harm.name().toLowerCase(Locale.ROOT)).id(), "csv"));
      }
      relay.up();
      project.run("sync");
      assertThat(copiedAgain()).containsExactlyInAnyOrder("lost", "cut", "altered");

      // A target that comes late reads the Parquet files.
      Harm.ALTERED.to(file(table("sound").id(), "parquet"));
      project.target(Mart.singleStore()).run("sync");
      assertThat(copiedAgain()).contains("sound");
      Mart.both().forEach(project::assertEqualsSources);
    }
  }

  @Test
  void manifestsThatAreLostWithTheirBackupsCostANewCopyAndNoRow() throws IOException {
    Mart mart = Mart.postgres();
    start(withHive().target(mart), "t");
    long kept = project.state(source).commit();
    addRows(101);
    shop.execute(
        "CREATE TABLE later (id INT PRIMARY KEY, n INT)", "INSERT INTO later VALUES (1, 1)");
    project.run("sync");
    for (long commit = project.state(source).commit(); commit > kept; commit--) {
      Harm.LOST.to(stored("commits/" + commit + ".json"));
      Harm.LOST.to(stored("backups/" + commit + ".json"));
    }
    assertThat(project.attempt("status").expect(1).err()).contains("is lost or damaged");
    assertThat(project.attempt("merge").expect(1).err()).contains("is lost or damaged");

    addRows(111);
    project.run("sync");
    project.assertViewsEqualSources();
    project.assertEqualsSources(mart);
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedManifestGivesWayToItsBackup(Harm harm) throws IOException {
    Mart mart = Mart.postgres();
    start(Project.withoutHive(folder).target(mart), "t");
    addRows(101);
    long newest = project.state(source).commit();
    harm.to(stored("commits/1.json"));
    harm.to(stored("commits/" + newest + ".json"));

    project.run("sync");
    project.assertEqualsSources(mart);
    assertThat(copiedAgain()).isEmpty();
    try (Storage storage = Storage.open(project.storage())) {
      assertThat(new ManifestLog(storage.source(source)).isIntact(project.state(source).commit()))
          .isTrue();
    }
  }

  @Test
  void runNoticesByItself() throws Exception {
    Mart mart = Mart.postgres();
    start(
        Project.withoutHive(folder).target(mart, "interval: 1s").set("monitor", "{enabled: false}"),
        "t",
        "sound");
    try (Spawned run = project.spawn("256m", "run")) {
      run.awaitLog("following the source");
      project.run("sync");
      Harm.CUT.to(file(table("t").id(), "parquet"));
      Harm.LOST.to(stored("commits/1.json"));
      Harm.LOST.to(stored("backups/1.json"));
      await()
          .atMost(Duration.ofMinutes(2))
          .ignoreExceptions()
          .untilAsserted(() -> assertThat(copiedAgain()).containsExactly("t"));
      project.run("sync");
    }
    project.assertEqualsSources(mart);
  }

  @Test
  void aHistoryTakesInNoDamagedFileAndSaysWhatItLacks() throws IOException {
    start(withHive().set("history", "true"), "fed", "kept");
    project.run("merge");
    long before = project.state(source).seqno();
    addRows(101);
    project.run("sync");
    long lost = project.state(source).seqno();
    Harm.ALTERED.to(file(table("fed").id(), "csv"));
    project.attempt("merge").expect(1);
    project.run("sync");

    String into = Project.uniqueName("asof");
    assertThat(project.attempt("as-of", "" + lost, "--into", into).expect(2).err())
        .contains("fed has no history", "is altered");
    project.run("as-of", "" + before, "--into", into);
    assertThat(Hive.once("SELECT count(*) FROM " + into + ".fed")).containsExactly(List.of("100"));

    History kept =
        project.state(source).histories().values().stream()
            .filter(one -> one.tableId() == table("kept").id())
            .findFirst()
            .orElseThrow();
    Harm.LOST.to(file(kept.id(), "part=" + kept.stored().parts().get(0).id() + "/[^.].*"));
    Harm.LOST.to(file(SourceState.TRANSACTIONS, "csv"));
    addRows(111);
    project.run("sync");
    assertThat(project.attempt("as-of", "" + before, "--into", into).err()).contains("is lost");
    assertThat(project.attempt("as-of", "2020-01-01", "--into", into).expect(2).err())
        .contains("commit times");
    assertThat(
            Hive.once(
                "SELECT count(*) FROM "
                    + project.view("kept")
                    + "__history UNION ALL SELECT count(*) FROM "
                    + project.view("fed")
                    + "__history WHERE id = 1"))
        .containsExactlyInAnyOrder(List.of("120"), List.of("2"));
  }
}
