package io.combline.changes;

import io.combline.core.model.SourceState;
import io.combline.core.model.TypedRow;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.LongSummaryStatistics;
import java.util.Objects;
import java.util.function.Consumer;

/** Looks up a time in a source's table of transactions. */
public final class CommitTimes {
  private static final int SEQNO = 0;
  private static final int COMMIT_TIME = 1;

  private CommitTimes() {}

  /** Returns the last seqno before the first transaction that committed after a time. */
  public static long seqnoAt(StoredSource source, SourceState state, Instant time) {
    LocalDateTime utc = LocalDateTime.ofInstant(time, ZoneOffset.UTC);
    LongSummaryStatistics later = new LongSummaryStatistics();
    Consumer<TypedRow> note =
        row -> {
          if (row.values()[COMMIT_TIME] instanceof LocalDateTime committed
              && committed.isAfter(utc)) {
            later.accept((long) (Long) Objects.requireNonNull(row.values()[SEQNO]));
          }
        };
    StoredTable transactions =
        source
            .at(state)
            .table(
                SourceState.TRANSACTIONS,
                state.table(SourceState.TRANSACTIONS).orElseThrow().requireServed());
    // The table only ever has inserts, so its lines need not be applied to its base.
    transactions.readBase(note);
    transactions.readStaged(note);
    return Math.min(state.seqno(), later.getMin() - 1);
  }
}
