package io.combline.core.spi;

import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A source's committed states, which any process may read. Commits are numbered from one. */
public interface CommitLog {
  /**
   * The newest state that can be read.
   *
   * @param state empty before the first commit, or if no state is intact
   * @param commit the number of the newest commit of which there is any evidence
   * @param damage why that commit cannot be read, if it cannot. The state is then an older one
   */
  record Head(Optional<SourceState> state, long commit, Optional<String> damage) {}

  Head head();

  /** Returns the newest state, or nothing before the first commit. Throws if it cannot be read. */
  default Optional<SourceState> latest() {
    Head head = head();
    if (head.damage().isPresent()) {
      throw ComblineException.check(
          "Cannot read the newest state: %s.\nRestore it, or run `combline sync`, which copies every table again."
              .formatted(head.damage().get()));
    }
    return head.state();
  }

  /** The number of the newest commit, or zero before the first. */
  long last();

  /** The result is empty if that commit is no longer kept, or cannot be read. */
  Optional<SourceState> at(long commit);

  /** Whether everything that the state at a commit needs is there and unaltered. */
  boolean isIntact(long commit);

  /** Throws if the newest commit is in a format that this version does not know. */
  void requireKnownFormat();

  /**
   * Returns the id of the attempt that made a commit, if that is still kept. It tells the commit
   * from one with the same number in a restored storage.
   */
  Optional<String> attemptOf(long commit);

  /**
   * Whether a state follows from the commit that a target has applied. It does not if the storage
   * was restored from a backup since. Throws if the target is ahead of the state.
   *
   * @param attempt what {@link #attemptOf} gave for that commit
   */
  default boolean leadsTo(long commit, @Nullable String attempt, SourceState state) {
    // A commit that is no longer kept cannot be compared. Its changes are then gone too, so the
    // tables are loaded anyway.
    boolean same =
        attemptOf(commit).map(found -> found.equals(attempt)).orElse(commit <= state.commit());
    if (same && commit > state.commit()) {
      throw ComblineException.outside("Another process has applied a batch meanwhile.", null);
    }
    return same;
  }

  /** The result is empty if there is no such commit yet, or any more. */
  Optional<Long> writtenAtMillis(long commit);

  /** Deletes the commits that no state from this one on needs. */
  void expireBefore(long commit);

  /** Deletes what is left of the attempts that lost to a commit up to this finished one. */
  void deleteAttemptsThrough(long finishedCommit);
}
