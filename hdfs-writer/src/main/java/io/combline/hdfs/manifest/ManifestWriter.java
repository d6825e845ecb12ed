package io.combline.hdfs.manifest;

import io.combline.core.ComblineException;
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
import java.util.Arrays;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes one owner's commits. A commit has three steps:
 *
 * <ol>
 *   <li>The staging files and the manifest's backup are written to a folder under {@code pending/}.
 *   <li>The manifest is put at {@code commits/<n>.json} if that is absent. This is the commit
 *       point. Only one owner can win it, which fences all others.
 *   <li>The pending files are moved into place. If the owner dies, the next one does that.
 * </ol>
 *
 * <p>After a failure the outcome is unknown, so nothing is cleaned up, and the caller tries the
 * same commit again. Each manifest names its writer's random <i>attempt</i>, by which a writer
 * knows its own.
 */
public final class ManifestWriter implements CommitWriter {
  private static final Logger LOG = LoggerFactory.getLogger(ManifestWriter.class);
  private static final String PENDING = "pending";
  private static final Pattern PENDING_NAME = Pattern.compile("\\d{1,18}-.*");
  private static final int ATTEMPT_LENGTH = 13;

  /** A manifest whose pending files are complete, and the step that commits it. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Prepared(Manifest manifest, byte[] bytes, BooleanSupplier putIfAbsent) {}

  private final SourceFolder folder;
  private final ManifestLog log;
  private final String attempt;
  private final AtomicBoolean checkpointWanted = new AtomicBoolean();

  /** The next manifest is a patch of this state. Null makes it a checkpoint. */
  private @Nullable SourceState committed;

  /** The number of the last checkpoint. */
  private long base;

  /** The commit that is being made. It may already be in force. */
  private @Nullable Prepared prepared;

  /** The last commit that this writer has made and finished. */
  private @Nullable Prepared previous;

  /**
   * @param log the folder's log, which may already know the newest state
   */
  public ManifestWriter(SourceFolder folder, ManifestLog log) {
    this.folder = folder;
    this.log = log;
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
    if (!ours || isOvertaken(commit)) {
      throw new DeposedException(folder.location());
    }
    finish(manifest);
    committed = state;
    base = manifest.base();
    previous = prepared;
  }

  /**
   * Says whether another owner has committed past a number whose put we have won. An owner that
   * slept can win a number that another has used, once clean-up has deleted that manifest.
   *
   * <p>A listing of {@code commits/} answers this, but the folder can hold many thousands of files.
   * Clean-up deletes the oldest manifest first. So if our own previous manifest is still there
   * after the put, clean-up had not reached this number, and only an accident can have freed it.
   * The next manifest would show that.
   */
  private boolean isOvertaken(long commit) {
    return isStillOurs(commit - 1)
        ? folder.status(ManifestLog.path(commit + 1)).isPresent()
        : log.last() > commit;
  }

  /**
   * It is not enough that the file exists, since another owner that slept may have put it there.
   * For the same reason, a manifest that we only read at start-up proves nothing.
   */
  private boolean isStillOurs(long commit) {
    Prepared written = previous;
    if (written == null || written.manifest().commit() != commit) {
      return false;
    }
    try {
      return folder
          .read(ManifestLog.path(commit))
          .filter(bytes -> Arrays.equals(bytes, written.bytes()))
          .isPresent();
    } catch (ComblineException e) {
      LOG.debug("The previous manifest cannot be read, so the commits are listed", e);
      return false;
    }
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
    return new Prepared(manifest, bytes, Objects.requireNonNull(put.get()));
  }

  /**
   * Moves a commit's files into staging. Any number of processes may do so, at any time. If a file
   * is in neither place, the next audit of the files reports it as lost.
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

  /** Deletes the pending folders up to a finished commit. Each belongs to an attempt that lost. */
  static void deleteAttemptsThrough(SourceFolder folder, long finishedCommit) {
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
