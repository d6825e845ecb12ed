package io.combline.hive.publish;

import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import io.combline.hive.catalog.CatalogStatements;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.views.DesiredCatalog;
import java.util.Optional;
import java.util.function.LongFunction;

/**
 * Finds the committed state behind a cut that Hive shows.
 *
 * @param commits gives the state at a commit, for as long as storage keeps that commit
 */
record CommitLookup(Namespace namespace, LongFunction<Optional<SourceState>> commits) {
  /** Returns what Hive should hold at the cut, unless no commit with the cut's seqno is left. */
  Optional<DesiredCatalog> catalogAt(Cut cut, long newestCommit) {
    // A commit that changes nothing in Hive does not move the cut, so the cut's own commit may have
    // expired. A later one with the same seqno then stands in for it.
    return commits
        .apply(cut.commit())
        .or(() -> oldestKept(cut.commit() + 1, newestCommit))
        .filter(state -> state.seqno() == cut.seqno())
        .map(state -> DesiredCatalog.of(namespace, state));
  }

  /** Commits expire oldest first, so a binary search finds the oldest that is left. */
  private Optional<SourceState> oldestKept(long first, long last) {
    if (first > last) {
      return Optional.empty();
    }
    long middle = (first + last) / 2;
    Optional<SourceState> state = commits.apply(middle);
    return state.isPresent()
        ? oldestKept(first, middle - 1).or(() -> state)
        : oldestKept(middle + 1, last);
  }

  /**
   * Throws if a cut that is ahead of our commit is of a commit that storage never had. Commits
   * expire oldest first, so a later one cannot have expired while ours is still there.
   */
  void requireCommitted(Cut cut, long ourCommit) {
    if (commits.apply(cut.commit()).isEmpty() && commits.apply(ourCommit).isPresent()) {
      throw ComblineException.check(
          """
          Cannot publish %s: Hive shows commit %d, which the storage at %s does not have.
          If the storage was restored from a backup, run in Hive: %s;\
          """
              .formatted(
                  namespace.source(),
                  cut.commit(),
                  namespace.location(),
                  new CatalogStatements(namespace)
                      .dropView(new ViewName(namespace.database(), Namespace.CUT))));
    }
  }
}
