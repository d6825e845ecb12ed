package io.combline.hdfs.manifest;

import io.combline.core.model.SourceState;
import io.combline.core.spi.CommitLog;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.format.Manifest;
import io.combline.hdfs.io.FileInfo;
import io.combline.hdfs.io.SourceFolder;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a source's committed states from {@code commits/}. Any process may do so.
 *
 * <p>A manifest is either a checkpoint, which holds the whole state, or a patch of the state before
 * it. Each has a backup, because no new copy of the source could bring back the histories and the
 * former names of private columns that it records.
 */
public final class ManifestLog implements CommitLog {
  private static final Logger LOG = LoggerFactory.getLogger(ManifestLog.class);
  private static final String COMMITS = "commits";
  private static final String BACKUPS = "backups";

  /** The manifests and their backups as they were listed, by commit. */
  private record ListedManifests(
      NavigableMap<Long, FileInfo> backups, NavigableMap<Long, FileInfo> originals) {
    NavigableSet<Long> commits() {
      NavigableSet<Long> commits = new TreeSet<>(backups.keySet());
      commits.addAll(originals.keySet());
      return commits;
    }

    long newest() {
      return Math.max(highest(backups), highest(originals));
    }

    ListedManifests from(long commit) {
      return new ListedManifests(
          new TreeMap<>(backups.tailMap(commit, true)),
          new TreeMap<>(originals.tailMap(commit, true)));
    }
  }

  /**
   * A state that was replayed, and what it was replayed from.
   *
   * @param attempt the attempt that wrote its last manifest
   */
  private record Replay(String attempt, ListedManifests files, SourceState state) {}

  private final SourceFolder folder;
  private volatile @Nullable Replay lastReplay;

  public ManifestLog(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public Head head() {
    while (true) {
      // A published commit that the listing lacks is lost. That holds only if the mark is read
      // first.
      long published = new MarkFiles(folder).published().commit();
      ListedManifests listed = list();
      long last = listed.newest();
      Optional<SourceState> state = manifest(last).flatMap(found -> replayNewest(found, listed));
      if (last >= published && (last == 0 || state.isPresent())) {
        return new Head(state, last, Optional.empty());
      }
      // If there are newer commits, clean-up may have deleted what we read, so we look again.
      if (list().newest() == last) {
        return damaged(Math.max(last, published));
      }
    }
  }

  /**
   * A command asks for the newest state several times as it starts, and each replay reads up to 100
   * files. The last result is used again while none of those files has changed its length or time.
   * {@link #isIntact} always reads them.
   */
  private Optional<SourceState> replayNewest(Manifest last, ListedManifests listed) {
    ListedManifests files = listed.from(last.base());
    Replay known = lastReplay;
    if (known != null && known.attempt().equals(last.attempt()) && known.files().equals(files)) {
      return Optional.of(known.state());
    }
    Optional<SourceState> state = chain(last, this::manifest).flatMap(Manifest::replay);
    lastReplay = state.map(found -> new Replay(last.attempt(), files, found)).orElse(null);
    return state;
  }

  /** Finds the newest state that is intact, and the manifest that keeps us from a newer one. */
  private Head damaged(long newest) {
    Map<Long, Optional<Manifest>> read = new ConcurrentHashMap<>();
    Optional<SourceState> intact =
        list().commits().descendingSet().stream()
            .flatMap(
                commit ->
                    at(commit, number -> read.computeIfAbsent(number, this::manifest)).stream())
            .findFirst();
    long unreadable = newest;
    while (unreadable > 1 && read.getOrDefault(unreadable, Optional.empty()).isPresent()) {
      unreadable--;
    }
    return new Head(
        intact,
        newest,
        Optional.of("the manifest %s is lost or damaged".formatted(describe(unreadable))));
  }

  @Override
  public void requireKnownFormat() {
    manifest(last());
  }

  @Override
  public Optional<SourceState> at(long commit) {
    return at(commit, this::manifest);
  }

  private Optional<SourceState> at(long commit, LongFunction<Optional<Manifest>> manifests) {
    return manifests
        .apply(commit)
        .flatMap(last -> chain(last, manifests))
        .flatMap(Manifest::replay);
  }

  @Override
  public boolean isIntact(long commit) {
    LongFunction<Optional<Manifest>> originals = number -> read(path(number), number);
    return originals.apply(commit).flatMap(last -> chain(last, originals)).isPresent();
  }

  /** Returns a manifest after all those that it builds on, or nothing if one is unreadable. */
  private Optional<List<Manifest>> chain(
      Manifest last, LongFunction<Optional<Manifest>> manifests) {
    List<Optional<Manifest>> earlier =
        folder.parallelMap(
            LongStream.range(last.base(), last.commit()).boxed().toList(), manifests::apply);
    return earlier.stream().allMatch(Optional::isPresent)
        ? Optional.of(
            Stream.concat(earlier.stream().map(Optional::orElseThrow), Stream.of(last)).toList())
        : Optional.empty();
  }

  @Override
  public void expireBefore(long commit) {
    NavigableSet<Long> numbers = list().commits();
    long checkpoint =
        Optional.ofNullable(numbers.ceiling(commit))
            .flatMap(this::manifest)
            .map(Manifest::base)
            .orElse(0L);
    // The oldest goes first. ManifestWriter's fence depends on that order.
    for (long number : numbers.headSet(checkpoint)) {
      // A backup without its manifest would look like damage to a reader, so it is deleted first.
      folder.delete(backupPath(number));
      folder.delete(path(number));
    }
  }

  @Override
  public Optional<String> attemptOf(long commit) {
    return manifest(commit).map(Manifest::attempt);
  }

  @Override
  public Optional<Long> writtenAtMillis(long commit) {
    return folder.status(path(commit)).map(FileInfo::modifiedAtMillis);
  }

  @Override
  public long last() {
    return highest(folder.numberedFiles(COMMITS));
  }

  @Override
  public void deleteAttemptsThrough(long finishedCommit) {
    ManifestWriter.deleteAttemptsThrough(folder, finishedCommit);
  }

  /** The result is empty if both the manifest and its backup are missing or damaged. */
  public Optional<Manifest> manifest(long commit) {
    Optional<Manifest> original = read(path(commit), commit);
    if (original.isPresent()) {
      return original;
    }
    Optional<Manifest> backup = read(backupPath(commit), commit);
    // The commit may have been made between the two reads, and then nothing is wrong.
    if (backup.isPresent() && read(path(commit), commit).isEmpty()) {
      LOG.warn("The manifest {} is lost or damaged, so its backup is read.", describe(commit));
    }
    return backup;
  }

  private Optional<Manifest> read(String path, long commit) {
    return commit < 1
        ? Optional.empty()
        : folder.read(path).flatMap(bytes -> Manifest.read(bytes, commit, folder.address(path)));
  }

  private ListedManifests list() {
    return new ListedManifests(folder.numberedFiles(BACKUPS), folder.numberedFiles(COMMITS));
  }

  private static long highest(NavigableMap<Long, FileInfo> files) {
    return files.isEmpty() ? 0 : files.lastKey();
  }

  static String backupPath(long commit) {
    return BACKUPS + "/" + commit + ".json";
  }

  static String path(long commit) {
    return COMMITS + "/" + commit + ".json";
  }

  private String describe(long commit) {
    return folder.address(path(commit));
  }
}
