package io.combline.hdfs;

import static io.combline.hdfs.Examples.file;
import static io.combline.hdfs.Examples.state;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.PublishedMark;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.CommitWriter;
import io.combline.core.spi.DeposedException;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.manifest.ManifestLog;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManifestWriterTest {
  @TempDir Path root;
  private Storage storage;
  private SourceFolder folder;

  @BeforeEach
  void open() {
    storage = Storage.open(root.toUri().toString());
    folder = storage.source("main");
  }

  @AfterEach
  void close() {
    storage.close();
  }

  private CommitWriter newWriter() {
    return new FolderStorage(folder).newCommitWriter();
  }

  private Path staged(long commit) {
    return root.resolve("main/tables/1/v1/staging/segment=1/block-" + commit + ".csv");
  }

  @Test
  void ofTwoOwnersOnlyTheFirstCommits() {
    CommitWriter first = newWriter();
    first.commit(state(1), Map.of());
    CommitWriter second = newWriter();
    second.recover(() -> {});
    second.commit(state(2), file("winner"));

    assertThatThrownBy(() -> first.commit(state(2), file("loser")))
        .isInstanceOf(DeposedException.class);
    assertThat(staged(2)).content().endsWith("winner\n");
    new ManifestLog(folder).deleteAttemptsThrough(2);
    assertThat(root.resolve("main/pending")).isEmptyDirectory();
  }

  @Test
  void anOwnerThatSleptPastACheckpointIsStillFenced() {
    CommitWriter sleeper = newWriter();
    sleeper.commit(state(1), Map.of());
    CommitWriter awake = newWriter();
    awake.recover(() -> {});
    for (long commit = 2; commit <= 105; commit++) {
      awake.commit(state(commit), Map.of());
    }
    ManifestLog log = new ManifestLog(folder);
    assertThat(log.at(100)).contains(state(100));
    log.expireBefore(104);
    assertThat(log.at(100)).isEmpty();

    assertThatThrownBy(() -> sleeper.commit(state(2), file("late")))
        .isInstanceOf(DeposedException.class);
    assertThat(staged(2)).doesNotExist();
    assertThat(log.latest()).contains(state(105));
  }

  @Test
  void startUpMovesTheFilesOfTheLastCommit() throws IOException {
    Path obstacle =
        Files.createFile(Files.createDirectories(root.resolve("main")).resolve("tables"));
    assertThatThrownBy(() -> newWriter().commit(state(1), file("kept")))
        .hasMessageContaining("Cannot write");
    Files.delete(obstacle);

    assertThat(newWriter().recover(() -> {}).state()).contains(state(1));
    assertThat(staged(1)).content().endsWith("kept\n");
  }

  @Test
  void refusesANewerFormat() throws IOException {
    Files.writeString(
        Files.createDirectories(root.resolve("main/commits")).resolve("1.json"), "{\"format\":3}");
    assertThatThrownBy(() -> newWriter().recover(() -> {}))
        .hasMessageContainingAll("storage format 3", "Upgrade Combline");
  }

  @Test
  void refusesATailWithAHole() throws IOException {
    CommitWriter writer = newWriter();
    for (long commit = 1; commit <= 3; commit++) {
      writer.commit(state(commit), Map.of());
    }
    lose(2);
    assertThatThrownBy(() -> new ManifestLog(folder).latest())
        .hasMessageContaining("2.json is lost or damaged");
  }

  @Test
  void noticesThatPublishedCommitsAreGone() throws IOException {
    CommitWriter writer = newWriter();
    writer.commit(state(1), Map.of());
    writer.commit(state(2), Map.of());
    new MarkFiles(folder).savePublished(new PublishedMark(2, 0));
    lose(2);

    CommitLog.Head head = new ManifestLog(folder).head();
    assertThat(head.state()).contains(state(1));
    assertThat(head.commit()).isEqualTo(2);
    assertThat(head.damage().orElseThrow()).contains("2.json is lost");
  }

  @Test
  void aLostCommitsFileIsNotTakenForItsSuccessors() throws IOException {
    newWriter().commit(state(1), file("lost"));
    lose(1);

    newWriter().commit(state(1), file("next"));
    assertThat(staged(1)).content().endsWith("next\n");
  }

  @Test
  void aManifestsBackupStandsInForIt() throws IOException {
    CommitWriter writer = newWriter();
    for (long commit = 1; commit <= 3; commit++) {
      writer.commit(state(commit), Map.of());
    }
    Files.writeString(root.resolve("main/commits/1.json"), "{");
    Files.delete(root.resolve("main/commits/3.json"));
    ManifestLog log = new ManifestLog(folder);
    assertThat(log.latest()).contains(state(3));
    assertThat(log.isIntact(3)).isFalse();

    writer.requestCheckpoint();
    writer.commit(state(4), Map.of());
    assertThat(log.isIntact(4)).isTrue();
  }

  private void lose(long commit) throws IOException {
    Files.delete(root.resolve("main/commits/" + commit + ".json"));
    Files.delete(root.resolve("main/backups/" + commit + ".json"));
  }
}
