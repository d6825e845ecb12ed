package io.combline.core.spi;

import io.combline.core.model.Folder;
import io.combline.core.model.Request;
import io.combline.core.util.Job;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Keeps staged lines from piling up. A method that returns lines of text reports its work in them.
 */
public interface Maintenance {
  /** The jobs that {@code run} repeats every second, each on a thread of that name. */
  Map<String, Job> timers();

  /**
   * Does what is due at the end of a sync.
   *
   * @param timersRun whether the {@link #timers} run, and will do it anyway
   */
  void afterSync(boolean timersRun) throws InterruptedException;

  List<String> merge(Request request) throws InterruptedException;

  /** Leaves no deleted row or dropped column in the files that the state lists. */
  List<String> purge(Request request) throws InterruptedException;

  /**
   * Returns the parts that jobs of earlier owners may still be writing, which clean-up must spare.
   *
   * @param firstOwnPart all parts of earlier owners have a lower id
   */
  default Set<Folder> partsInProgress(long firstOwnPart) {
    return Set.of();
  }

  /** Makes the work in progress fail. The owner calls this as it ends. */
  default void cancel() {}
}
