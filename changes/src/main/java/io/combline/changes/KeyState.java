package io.combline.changes;

import io.combline.core.model.TypedRow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Works out one key's row from its lines, which may come in any order. Only the last insert or
 * delete can matter, and after it the last partial row that sets each choice of columns.
 */
final class KeyState implements Consumer<HistoryLine> {
  /** The lines that can matter, oldest first. Only the first can be an insert or a delete. */
  private final List<HistoryLine> lines = new ArrayList<>(1);

  @Override
  public void accept(HistoryLine line) {
    int place = 0;
    for (int i = lines.size() - 1; i >= 0; i--) {
      HistoryLine kept = lines.get(i);
      if (overrides(kept, line)) {
        return;
      }
      if (overrides(line, kept)) {
        lines.remove(i);
      } else if (line.follows(kept)) {
        place++;
      }
    }
    lines.add(place, line);
  }

  private static boolean overrides(HistoryLine later, HistoryLine earlier) {
    return later.follows(earlier)
        && (!later.row().isPartial() || Arrays.equals(later.row().set(), earlier.row().set()));
  }

  /** Returns the row as an insert with the seqno of its last line, or null if there is no row. */
  @Nullable TypedRow row() {
    TypedRow row = null;
    for (HistoryLine line : lines) {
      row = row == null ? line.row() : ChangeMap.apply(line.row(), row);
    }
    return row != null && row.operation() == TypedRow.Operation.INSERT ? row : null;
  }

  /** Returns the seqno of the last line, or zero if there is none. */
  long seqno() {
    return lines.isEmpty() ? 0 : lines.get(lines.size() - 1).seqno();
  }
}
