package io.combline.core.spi;

import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetSettings;

/**
 * A SQL warehouse that takes one source's committed changes from storage. It holds no connection
 * between calls, and every failure is a {@link ComblineException}.
 */
public interface Target {
  TargetSettings settings();

  /**
   * Brings its tables up to a committed state, in one batch. A table that fails is left as it was,
   * and says why. For one thread at a time.
   *
   * @param retryFailedTables whether to try the tables that have failed before, however recently
   */
  TargetProgress deliver(SourceState state, boolean retryFailedTables);

  /**
   * Gives a table's rows as inserts. If it has other columns there, the failure is no outside one.
   */
  void read(Table table, RowSink sink);

  /** From any thread: makes a batch in progress fail. */
  void cancel();
}
