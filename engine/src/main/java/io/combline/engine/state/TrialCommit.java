package io.combline.engine.state;

import io.combline.core.model.Position;
import io.combline.core.model.SourceState;
import io.combline.core.model.ViewState;
import io.combline.core.spi.Block;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.SourceStorage;
import io.combline.core.util.Clock;

/** Commits one row without a source, so that {@code check} can try a merge on it. */
public final class TrialCommit {
  private TrialCommit() {}

  /** The row goes into the table of transactions. The storage must be empty. */
  public static SourceState commitOneRow(String source, SourceStorage storage, Clock clock) {
    PendingCommit pending =
        PendingCommit.forOneThread(
            TransactionsTable.firstState(source, Position.NONE, ViewState.PUBLISHED), storage);
    RowSink rows = pending.block().file(SourceState.TRANSACTIONS, TransactionsTable.VERSION);
    new TransactionsTable().write(rows, 1, 0, new byte[0], 0);
    pending.block().endTransaction();
    PendingCommit.Sealed sealed = pending.seal(Position.NONE, clock.millis());
    try (Block unused = sealed.block()) {
      storage.newCommitWriter().commit(sealed.state(), sealed.files());
    }
    return sealed.state();
  }
}
