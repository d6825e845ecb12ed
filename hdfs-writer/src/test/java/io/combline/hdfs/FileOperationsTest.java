package io.combline.hdfs;

import static io.combline.hdfs.Examples.SEGMENT;
import static io.combline.hdfs.Examples.file;
import static io.combline.hdfs.Examples.state;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.core.spi.CommitWriter;
import io.combline.core.spi.DeposedException;
import io.combline.core.spi.SourceStorage;
import io.combline.core.spi.StagingFile;
import io.combline.core.util.Clock;
import io.combline.hdfs.io.HadoopFileIO;
import io.combline.hdfs.io.SourceFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Counts the file operations of the frequent jobs, and tests the fence that saves a listing. */
class FileOperationsTest {
  @TempDir Path root;
  private RecordingFileIO files;
  private SourceFolder folder;
  private SourceStorage storage;

  @BeforeEach
  void open() throws IOException {
    FileSystem disk = FileSystem.getLocal(new Configuration()).getRaw();
    files =
        new RecordingFileIO(new HadoopFileIO(disk, new org.apache.hadoop.fs.Path(root.toUri())));
    folder = new SourceFolder(files, Clock.SYSTEM);
    storage = new FolderStorage(folder);
  }

  /** Returns a new owner that has made these commits. The last is a checkpoint. */
  private CommitWriter ownerOf(long first, long last) {
    CommitWriter writer = storage.newCommitWriter();
    writer.recover(() -> {});
    LongStream.range(first, last).forEach(commit -> writer.commit(state(commit), Map.of()));
    writer.requestCheckpoint();
    writer.commit(state(last), Map.of());
    return writer;
  }

  private void assertFenced(CommitWriter writer, long commit) {
    assertThatThrownBy(() -> writer.commit(state(commit), file("late")))
        .isInstanceOf(DeposedException.class);
    assertThat(folder.names(SEGMENT.path())).isEmpty();
  }

  @Test
  void aCommitListsNothing() {
    CommitWriter writer = ownerOf(1, 2);
    files.operations.clear();
    writer.commit(state(3), file("row"));

    assertThat(files.operations)
        .map(operation -> operation.replaceFirst("3-[0-9a-f-]+", "3"))
        .containsExactly(
            "write pending/3/0",
            "write pending/3/backup",
            "put commits/3.json",
            "open commits/2.json",
            "status commits/4.json",
            "move tables/1/v1/staging/segment=1/block-3.csv",
            "move backups/3.json",
            "delete pending/3");
  }

  @Test
  void aPutWhoseOutcomeIsUnknownCountsWhenItIsRepeated() {
    CommitWriter writer = ownerOf(1, 1);
    files.failures.add("put commits/2.json");
    Map<Folder, StagingFile> block = file("row");
    assertThatThrownBy(() -> writer.commit(state(2), block)).hasMessageContaining("timed out");
    writer.commit(state(2), block);

    assertThat(storage.commits().latest()).contains(state(2));
    assertThat(folder.names(SEGMENT.path())).containsExactly("block-2.csv");
  }

  @Test
  void anUnreadablePreviousManifestStopsNoCommit() {
    CommitWriter writer = ownerOf(1, 1);
    files.failures.add("open commits/1.json");
    writer.commit(state(2), Map.of());

    assertThat(files.failures).isEmpty();
    assertThat(storage.commits().latest()).contains(state(2));
  }

  @Test
  void aSleeperIsFencedWhereverCleanUpHasStopped() {
    for (int lastDeleted = 1; lastDeleted <= 4; lastDeleted++) {
      storage.pauseFlag().deleteSource();
      CommitWriter sleeper = ownerOf(1, 2);
      ownerOf(3, 5);
      files.failures.add("delete commits/" + lastDeleted + ".json");
      assertThatThrownBy(() -> storage.commits().expireBefore(5)).hasMessageContaining("timed out");

      assertFenced(sleeper, 3);
    }
  }

  @Test
  void cleanUpDeletesTheOldestManifestFirst() {
    ownerOf(1, 12);
    storage.commits().expireBefore(12);

    assertThat(files.operationsLike("delete commits/"))
        .isEqualTo(LongStream.range(1, 12).mapToObj("delete commits/%d.json"::formatted).toList());
  }

  @Test
  void anotherSleepersManifestIsNotTakenForOurOwn() {
    CommitWriter first = ownerOf(1, 1);
    CommitWriter second = ownerOf(2, 2);
    ownerOf(3, 5);
    storage.commits().expireBefore(5);

    assertFenced(first, 2);
    assertFenced(second, 3);
  }

  @Test
  void aManifestThatItsWriterHasPutAgainProvesNothing() {
    CommitWriter first = ownerOf(1, 1);
    files.failures.add("put commits/2.json");
    assertThatThrownBy(() -> first.commit(state(2), Map.of())).hasMessageContaining("timed out");
    CommitWriter second = storage.newCommitWriter();
    assertThat(second.recover(() -> {}).commit()).isEqualTo(2);
    ownerOf(3, 5);
    storage.commits().expireBefore(5);

    assertFenced(first, 2);
    assertFenced(second, 3);
  }

  @Test
  void aSleeperIsFencedIfItsNumberWasFreedByAccident() {
    CommitWriter sleeper = ownerOf(1, 2);
    ownerOf(3, 4);
    folder.delete("commits/3.json");

    assertFenced(sleeper, 3);
  }

  @Test
  void anAuditAsksOnceAboutEachLaterCommit() {
    CommitWriter writer = ownerOf(1, 1);
    writer.commit(state(2), file("second"));
    writer.commit(state(3), file("third"));
    files.operations.clear();
    SourceState audited = Examples.stateWithEmptySegment(1);

    assertThat(storage.files().compareListings(audited)).isEmpty();
    assertThat(files.operations)
        .containsExactly(
            "list " + SEGMENT.path(), "status commits/2.json", "status commits/3.json");

    folder.delete("commits/2.json");
    assertThat(storage.files().compareListings(audited)).isEmpty();

    folder.write(SEGMENT.path() + "/block-4.csv", out -> {});
    assertThat(storage.files().compareListings(audited))
        .singleElement()
        .satisfies(fault -> assertThat(fault.cause()).endsWith("block-4.csv belongs to no commit"));
  }

  @Test
  void aStartReplaysTheManifestsOnceAndStillNoticesDamage() throws IOException {
    CommitWriter writer = ownerOf(1, 1);
    LongStream.rangeClosed(2, 4).forEach(commit -> writer.commit(state(commit), Map.of()));
    files.operations.clear();

    assertThat(storage.commits().latest()).contains(state(4));
    assertThat(storage.commits().latest()).contains(state(4));
    assertThat(storage.newCommitWriter().recover(() -> {}).state()).contains(state(4));
    assertThat(files.operationsLike("open commits/2.json")).hasSize(1);

    Files.writeString(root.resolve("commits/2.json"), "{");
    assertThat(storage.commits().latest()).contains(state(4));
    Files.delete(root.resolve("backups/2.json"));
    assertThat(storage.commits().head().state()).contains(state(1));
  }
}
