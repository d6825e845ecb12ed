package io.combline.engine.state;

import io.combline.core.model.SourceState;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * Collects the ids of the tables that change in a {@link PendingCommit}. A job that runs at every
 * turn of the owner's loop uses one, so that its cost does not grow with the number of tables.
 */
public final class TableWatch {
  private final Runnable threadCheck;
  private final Set<Long> changed = new TreeSet<>();

  TableWatch(Runnable threadCheck) {
    this.threadCheck = threadCheck;
  }

  void add(long tableId) {
    if (tableId != SourceState.TRANSACTIONS) {
      changed.add(tableId);
    }
  }

  /**
   * Returns, in order, the source tables that were added, changed, dropped or removed since the
   * last call, or whose history was. The first call returns all.
   */
  public List<Long> takeChanged() {
    threadCheck.run();
    List<Long> ids = List.copyOf(changed);
    changed.clear();
    return ids;
  }
}
