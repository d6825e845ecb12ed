package io.combline.hdfs;

import io.combline.core.SourceState;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.FileStatus;

/** A source's committed states. Anyone may read them. */
public final class CommitLog {
  /** Commits 1, 101, 201 and so on hold the whole state. */
  private static final int CHECKPOINT_EVERY = 100;

  private final SourceFolder folder;

  public CommitLog(SourceFolder folder) {
    this.folder = folder;
  }

  /** Empty before the first commit. */
  public Optional<SourceState> latest() {
    long last = last();
    while (last > 0) {
      Optional<SourceState> state = at(last);
      if (state.isPresent()) {
        return state;
      }
      // A very slow reader can lose the race with clean-up.
      long missed = last;
      last = last();
      if (last == missed) {
        throw Manifest.damaged(describe(last) + " or a commit before it");
      }
    }
    return Optional.empty();
  }

  /** Throws if the newest commit is in a format that this version does not know. */
  public void requireKnownFormat() {
    manifest(last());
  }

  /** Empty if that commit is no longer kept. */
  public Optional<SourceState> at(long commit) {
    if (commit < 1) {
      return Optional.empty();
    }
    long first = checkpointOf(commit);
    List<Optional<Manifest>> manifests =
        Together.map((int) (commit - first + 1), i -> manifest(first + i));
    return manifests.contains(Optional.<Manifest>empty())
        ? Optional.empty()
        : Optional.of(
            Manifest.replay(
                manifests.stream().map(Optional::orElseThrow).toList(), describe(commit)));
  }

  /** Deletes the commits that no state from this one on needs. */
  public void expireBefore(long commit) {
    long checkpoint = checkpointOf(commit);
    numbers().stream()
        .filter(number -> number < checkpoint)
        .forEach(number -> folder.delete(path(number)));
  }

  static long checkpointOf(long commit) {
    return commit - (commit - 1) % CHECKPOINT_EVERY;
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

  Optional<Manifest> manifest(long commit) {
    return folder.read(path(commit)).map(bytes -> Manifest.parse(bytes, describe(commit)));
  }

  static String path(long commit) {
    return "commits/" + commit + ".json";
  }

  String describe(long commit) {
    return folder.location() + "/" + path(commit);
  }

  private List<Long> numbers() {
    return folder.numbered("commits");
  }
}
