package io.combline.hdfs.manifest;

import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.CommitWriter;
import io.combline.core.spi.DeposedException;
import io.combline.core.spi.StagingFile;
import io.combline.hdfs.data.DataFiles;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.format.Manifest;
import io.combline.hdfs.io.SourceFolder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One owner's block commits. Creating {@code commits/<n>.json} is the commit point, and fences any
 * other owner. When the outcome of a commit is unknown, nothing is cleaned up and the same commit
 * is tried again.
 */
public final class ManifestWriter implements CommitWriter {
  private static final String PENDING = "pending";
  private static final Pattern PENDING_NAME = Pattern.compile("\\d{1,18}-.*");
  private static final int ATTEMPT_LENGTH = 13;

  /** A manifest whose pending files are complete, and the step that commits it. */
  private record Prepared(Manifest manifest, BooleanSupplier putIfAbsent) {}

  private final SourceFolder folder;
  private final ManifestLog log;
  private final String attempt;
  private final AtomicBoolean checkpointWanted = new AtomicBoolean();

  /** The state that the next manifest may be a patch of. */
  private @Nullable SourceState committed;

  private long base;

  /** The manifest whose pending files are complete, and which may already be in force. */
  private @Nullable Prepared prepared;

  public ManifestWriter(SourceFolder folder) {
    this.folder = folder;
    this.log = new ManifestLog(folder);
    this.attempt = folder.uniqueName().substring(0, ATTEMPT_LENGTH);
  }

  @Override
  public CommitLog.Head recover(Runnable keepAlive) {
    CommitLog.Head head = log.head();
    if (head.state().isEmpty()) {
      return head;
    }
    SourceState state = head.state().get();
    Manifest manifest =
        log.manifest(state.commit()).orElseThrow(() -> new DeposedException(folder.location()));
    if (head.damage().isEmpty()) {
      finish(manifest);
    }
    if (manifest.format() < Document.FORMAT) {
      SourceState upgraded = new FormatUpgrade(folder, keepAlive).describeFiles(state);
      return new CommitLog.Head(Optional.of(upgraded), head.commit(), head.damage());
    }
    committed = head.damage().isEmpty() ? state : null;
    base = manifest.base();
    return head;
  }

  @Override
  public void requestCheckpoint() {
    checkpointWanted.set(true);
  }

  @Override
  public void commit(SourceState state, Map<Folder, StagingFile> files) {
    long commit = state.commit();
    if (prepared == null || prepared.manifest().commit() != commit) {
      prepared = prepare(state, List.copyOf(files.entrySet()));
    }
    Manifest manifest = prepared.manifest();
    boolean ours =
        prepared.putIfAbsent().getAsBoolean() || log.attemptOf(commit).equals(Optional.of(attempt));
    // The name may have been free only because a later owner's commit had been cleaned up.
    if (!ours || log.last() > commit) {
      throw new DeposedException(folder.location());
    }
    finish(manifest);
    committed = state;
    base = manifest.base();
  }

  private Prepared prepare(SourceState state, List<Map.Entry<Folder, StagingFile>> files) {
    String pending = pendingFolder(state.commit(), attempt);

    List<Manifest.StagedFile> staged = new ArrayList<>();
    for (Map.Entry<Folder, StagingFile> entry : files) {
      DataFile file = entry.getValue().describe(state.commit());
      staged.add(new Manifest.StagedFile(entry.getKey(), file.name(), file));
    }
    if (checkpointWanted.getAndSet(false)) {
      committed = null;
    }
    Manifest manifest =
        committed == null || state.commit() - base >= Manifest.CHECKPOINT_EVERY
            ? Manifest.checkpoint(attempt, staged, state)
            : Manifest.patch(attempt, staged, base, committed, state);
    byte[] bytes = manifest.write(state);
    AtomicReference<BooleanSupplier> put = new AtomicReference<>();
    List<Runnable> writes = new ArrayList<>();
    for (Map.Entry<Folder, StagingFile> entry : files) {
      String path = pending + "/" + writes.size();
      writes.add(() -> folder.write(path, entry.getValue()::writeTo));
    }
    String path = ManifestLog.path(state.commit());
    writes.add(() -> put.set(folder.preparePut(path, bytes, pending + "/manifest")));
    writes.add(() -> folder.write(pending + "/backup", out -> out.write(bytes)));
    folder.parallelForEach(writes, Runnable::run);
    return new Prepared(manifest, Objects.requireNonNull(put.get()));
  }

  /**
   * Moves a commit's files into staging. Any number of processes may do so, at any time. A file
   * that is in neither place is left to the audit of the files.
   */
  private void finish(Manifest manifest) {
    String pending = pendingFolder(manifest.commit(), manifest.attempt());
    folder.parallelForEach(
        IntStream.range(0, manifest.files().size()).boxed().toList(),
        i -> moveIn(pending + "/" + i, manifest.files().get(i)));
    folder.moveIfAbsent(pending + "/backup", ManifestLog.backupPath(manifest.commit()));
    folder.delete(pending);
  }

  private void moveIn(String pending, Manifest.StagedFile staged) {
    DataFile file = staged.file();
    // A commit of this number whose manifest was lost may have left another file in its place.
    if (!folder.moveIfAbsent(pending, staged.path())
        && file != null
        && folder.status(pending).isPresent()
        && !new DataFiles(folder).isIntact(staged.segment(), file)) {
      folder.delete(staged.path());
      folder.moveIfAbsent(pending, staged.path());
    }
  }

  /** Deletes the attempts that lost to another, which all before a finished commit did. */
  public static void deleteAttemptsThrough(SourceFolder folder, long finishedCommit) {
    for (String name : folder.names(PENDING)) {
      if (PENDING_NAME.matcher(name).matches()
          && Long.parseLong(name.substring(0, name.indexOf('-'))) <= finishedCommit) {
        folder.delete(PENDING + "/" + name);
      }
    }
  }

  private static String pendingFolder(long commit, String attempt) {
    return PENDING + "/" + commit + "-" + attempt;
  }
}
