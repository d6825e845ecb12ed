package io.combline.changes;

import io.combline.core.ComblineException;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.hdfs.StagedLines;
import java.util.BitSet;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Gives the same changes as {@link NetChanges}, but holds few rows or none. It first reads only the
 * lines' keys, to learn which lines a later one replaces. It then skips those, and passes the
 * others straight on. Only the keys with partial rows, and those for which it had no memory, still
 * go through {@code NetChanges}.
 */
public final class ReducedLines {
  /** The bit sets cannot number more lines than this. The later ones all count as combined. */
  private static final int MOST_LINES = 1 << 26;

  private final TableSchema table;
  private final StagedLines lines;
  private final long memoryBytes;
  private final BitSet replaced = new BitSet();

  /** These lines may have to be combined with others of their key. */
  private final BitSet combined = new BitSet();

  /** The first line of each of these lines' keys is an insert. */
  private final BitSet beganAsInsert = new BitSet();

  private long count;

  /** This is the number of the line that is being read the second time. */
  private long current = -1;

  private ReducedLines(TableSchema table, StagedLines lines, long memoryBytes) {
    this.table = table;
    this.lines = lines;
    this.memoryBytes = memoryBytes;
  }

  /** Returns nothing if some of the lines cannot be read any more. */
  static Optional<ReducedLines> of(TableSchema table, StagedLines lines, long memoryBytes) {
    ReducedLines reduced = new ReducedLines(table, lines, memoryBytes);
    KeyTable lastLines = new KeyTable(lines.count(), 2 * memoryBytes);
    return lines.scanKeys(key -> reduced.note(key, lastLines))
        ? Optional.of(reduced)
        : Optional.empty();
  }

  private void note(TypedRow key, KeyTable lastLines) {
    if (table.key().isEmpty()) {
      count++;
      return;
    }
    int line = (int) Math.min(MOST_LINES, count++);
    boolean full = lastLines.isFull() || line == MOST_LINES;
    int last = lastLines.put(RowKey.ofRow(key.values(), RowKey.ALL), line);
    if (last == KeyTable.ABSENT) {
      beganAsInsert.set(line, key.operation() == TypedRow.Operation.INSERT);
      combined.set(line, full || key.isPartial());
      return;
    }
    beganAsInsert.set(line, beganAsInsert.get(last));
    if (key.isPartial() || combined.get(last) || line == MOST_LINES) {
      combined.set(last);
      combined.set(line);
    } else {
      replaced.set(last);
    }
  }

  public boolean isEmpty() {
    return count == 0;
  }

  /** Gives each key's change. Call it once, and keep nothing of the result if it throws. */
  public void drain(Consumer<NetChange> result) {
    int[] keyPlaces = ChangeMap.keyPlaces(table);
    try (NetChanges rest = new NetChanges(table, memoryBytes)) {
      Consumer<TypedRow> pass =
          line -> {
            if (keyPlaces.length == 0 || current >= MOST_LINES) {
              rest.add(line);
              return;
            }
            RowKey key = RowKey.ofRow(line.values(), keyPlaces);
            NetChange change = new NetChange(key, line, beganAsInsert.get((int) current) ? 0 : 1);
            if (combined.get((int) current)) {
              rest.add(change);
            } else {
              result.accept(change);
            }
          };
      if (!lines.scan(() -> ++current >= MOST_LINES || !replaced.get((int) current), pass)) {
        throw ComblineException.outside(
            "Some staged lines of %s were lost while they were read.".formatted(table.name()),
            null);
      }
      rest.drain(result);
    }
  }
}
