package io.combline.hdfs;

import io.combline.core.ComblineException;
import io.combline.core.SourceState;
import io.combline.hdfs.format.Manifest;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;

/** A source's committed states. Anyone may read them. */
public final class CommitLog {

  /**
   * The newest state that can be read.
   *
   * @param state empty before the first commit, or if no state is intact
   * @param commit the newest that there is evidence of
   * @param damage why that commit cannot be read, if it cannot. The state is then an older one
   */
  public record Head(Optional<SourceState> state, long commit, Optional<String> damage) {}

  private final SourceFolder folder;

  public CommitLog(SourceFolder folder) {
    this.folder = folder;
  }

  public Head head() {
    while (true) {
      // Only a commit that was made is published, so the mark is read before the listing.
      long published = PublishedMark.read(folder).map(PublishedMark::commit).orElse(0L);
      long last = last();
      Optional<SourceState> state = at(last);
      if (last >= published && (last == 0 || state.isPresent())) {
        return new Head(state, last, Optional.empty());
      }
      // A very slow reader can lose the race with clean-up, and then looks again.
      if (last() == last) {
        return damaged(Math.max(last, published));
      }
    }
  }

  private Head damaged(long newest) {
    Map<Long, Optional<Manifest>> read = new ConcurrentHashMap<>();
    Optional<SourceState> intact =
        numbers().stream()
            .sorted(Comparator.reverseOrder())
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

  /** Empty before the first commit. Throws if the newest state cannot be read. */
  public Optional<SourceState> latest() {
    Head head = head();
    if (head.damage().isPresent()) {
      throw ComblineException.check(
          "Cannot read the newest state: %s.\nRestore it, or run `combline sync`, which copies every table again."
              .formatted(head.damage().get()));
    }
    return head.state();
  }

  /** Throws if the newest commit is in a format that this version does not know. */
  public void requireKnownFormat() {
    manifest(last());
  }

  /** Empty if that commit is no longer kept, or cannot be read. */
  public Optional<SourceState> at(long commit) {
    return at(commit, this::manifest);
  }

  private static Optional<SourceState> at(long commit, LongFunction<Optional<Manifest>> manifests) {
    return manifests
        .apply(commit)
        .flatMap(last -> chain(last, manifests))
        .flatMap(Manifest::replay);
  }

  /** Whether every manifest that the state at a commit needs is there and unaltered. */
  public boolean isIntact(long commit) {
    return manifest(commit).flatMap(last -> chain(last, this::manifest)).isPresent();
  }

  /** The manifests from a checkpoint up to one that builds on it. */
  private static Optional<List<Manifest>> chain(
      Manifest last, LongFunction<Optional<Manifest>> manifests) {
    List<Optional<Manifest>> earlier =
        Together.map((int) (last.commit() - last.base()), i -> manifests.apply(last.base() + i));
    return earlier.stream().allMatch(Optional::isPresent)
        ? Optional.of(
            Stream.concat(earlier.stream().map(Optional::orElseThrow), Stream.of(last)).toList())
        : Optional.empty();
  }

  /** Deletes the commits that no state from this one on needs. */
  public void expireBefore(long commit) {
    List<Long> numbers = numbers();
    long checkpoint =
        numbers.stream()
            .filter(number -> number >= commit)
            .findFirst()
            .flatMap(this::manifest)
            .map(Manifest::base)
            .orElse(0L);
    numbers.stream()
        .filter(number -> number < checkpoint)
        .forEach(number -> folder.delete(path(number)));
  }

  /** Tells a commit from one of the same number in a restored storage. Empty if it is not kept. */
  public Optional<String> attemptOf(long commit) {
    return manifest(commit).map(Manifest::attempt);
  }

  /** Empty if there is no such commit yet, or any more. */
  public Optional<Long> writtenAtMillis(long commit) {
    return folder.status(path(commit)).map(FileStatus::getModificationTime);
  }

  /** Zero before the first commit. */
  public long last() {
    List<Long> numbers = numbers();
    return numbers.isEmpty() ? 0 : numbers.get(numbers.size() - 1);
  }

  /** Empty if it is missing or damaged. */
  Optional<Manifest> manifest(long commit) {
    return commit < 1
        ? Optional.empty()
        : folder
            .read(path(commit))
            .flatMap(bytes -> Manifest.read(bytes, commit, describe(commit)));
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
