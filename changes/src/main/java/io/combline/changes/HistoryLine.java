package io.combline.changes;

import io.combline.core.model.TypedRow;
import java.util.Comparator;

/**
 * A line of a history.
 *
 * @param rowId puts it in order among the lines of its transaction
 */
record HistoryLine(TypedRow row, long rowId) {
  private static final Comparator<HistoryLine> ORDER =
      Comparator.comparingLong(HistoryLine::seqno).thenComparingLong(HistoryLine::rowId);

  long seqno() {
    return row.seqno();
  }

  boolean follows(HistoryLine other) {
    return ORDER.compare(this, other) > 0;
  }
}
