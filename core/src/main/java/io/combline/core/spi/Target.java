package io.combline.core.spi;

import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetSettings;
import java.util.OptionalLong;
import java.util.Set;

/**
 * A destination, such as a SQL warehouse, that takes one source's committed changes from storage.
 * It holds no connection between calls, and every failure is a {@link ComblineException}.
 */
public interface Target {
  TargetSettings settings();

  /**
   * Brings its tables up to a committed state, in one batch. A table that fails is left as it was,
   * and the result says why. Only one thread at a time may call it.
   *
   * @param completeThroughMillis the state has every transaction before this time; zero if unknown
   * @param retryFailedTables whether to try the tables that have failed before, however recently
   */
  TargetProgress deliver(SourceState state, long completeThroughMillis, boolean retryFailedTables);

  /**
   * Gives a table's rows as inserts. If the table has other columns there, the failure is not an
   * outside one.
   */
  void read(Table table, RowSink sink);

  /** Whether {@link #read} works, so that its tables can be verified. */
  default boolean isReadable() {
    return true;
  }

  /**
   * Returns the commit of a batch that it has to send again, and whose files must therefore stay.
   * Any thread may call it.
   */
  default OptionalLong unfinishedCommit() {
    return OptionalLong.empty();
  }

  /**
   * Has the next batch erase what the target keeps of some tables' deleted rows and dropped
   * columns. Call it from the thread that delivers. Returns false if it keeps nothing of the kind.
   */
  default boolean purgeInNextBatch(Set<Long> tableIds) {
    return false;
  }

  /** Makes a batch in progress fail. Any thread may call it. */
  void cancel();
}
