package io.combline.hdfs.manifest;

import io.combline.core.model.SourceState;
import io.combline.core.spi.CommitLog;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.format.Manifest;
import io.combline.hdfs.io.FileInfo;
import io.combline.hdfs.io.SourceFolder;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A source's committed states. Anyone may read them. Each manifest has a backup, since no new copy
 * could bring back the histories and the former names of private columns that it records.
 */
public final class ManifestLog implements CommitLog {
  private static final Logger LOG = LoggerFactory.getLogger(ManifestLog.class);
  private static final String BACKUPS = "backups";

  private final SourceFolder folder;

  public ManifestLog(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public Head head() {
    while (true) {
      // Only a commit that was made is published, so the mark is read before the listing.
      long published = new MarkFiles(folder).published().commit();
      long last = newest();
      Optional<SourceState> state = at(last);
      if (last >= published && (last == 0 || state.isPresent())) {
        return new Head(state, last, Optional.empty());
      }
      // A very slow reader can lose the race with clean-up, and then looks again.
      if (newest() == last) {
        return damaged(Math.max(last, published));
      }
    }
  }

  private Head damaged(long newest) {
    Map<Long, Optional<Manifest>> read = new ConcurrentHashMap<>();
    Optional<SourceState> intact =
        numbersWithBackups().descendingSet().stream()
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

  /** The manifests from a checkpoint up to one that builds on it. */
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
    NavigableSet<Long> numbers = numbersWithBackups();
    long checkpoint =
        Optional.ofNullable(numbers.ceiling(commit))
            .flatMap(this::manifest)
            .map(Manifest::base)
            .orElse(0L);
    for (long number : numbers.headSet(checkpoint)) {
      // In this order, no reader takes the manifest for a lost one.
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
    List<Long> numbers = numbers();
    return numbers.isEmpty() ? 0 : numbers.get(numbers.size() - 1);
  }

  @Override
  public void deleteAttemptsThrough(long finishedCommit) {
    ManifestWriter.deleteAttemptsThrough(folder, finishedCommit);
  }

  /** Empty if both it and its backup are missing or damaged. */
  public Optional<Manifest> manifest(long commit) {
    Optional<Manifest> original = read(path(commit), commit);
    if (original.isPresent()) {
      return original;
    }
    Optional<Manifest> backup = read(backupPath(commit), commit);
    // It may just have been committed, between the two reads.
    if (backup.isPresent() && read(path(commit), commit).isEmpty()) {
      LOG.warn("The manifest {} is lost or damaged, so its backup is read.", describe(commit));
    }
    return backup;
  }

  private Optional<Manifest> read(String path, long commit) {
    return commit < 1
        ? Optional.empty()
        : folder
            .read(path)
            .flatMap(bytes -> Manifest.read(bytes, commit, folder.location() + "/" + path));
  }

  private long newest() {
    NavigableSet<Long> numbers = numbersWithBackups();
    return numbers.isEmpty() ? 0 : numbers.last();
  }

  private NavigableSet<Long> numbersWithBackups() {
    NavigableSet<Long> numbers = new TreeSet<>(folder.numbered(BACKUPS));
    numbers.addAll(numbers());
    return numbers;
  }

  static String backupPath(long commit) {
    return BACKUPS + "/" + commit + ".json";
  }

  static String path(long commit) {
    return "commits/" + commit + ".json";
  }

  private String describe(long commit) {
    return folder.location() + "/" + path(commit);
  }

  private List<Long> numbers() {
    return folder.numbered("commits");
  }
}
