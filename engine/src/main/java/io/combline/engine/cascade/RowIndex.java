package io.combline.engine.cascade;

import io.combline.core.cascade.Collation;
import io.combline.core.model.TypedRow;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds some columns of a table's rows outside the heap, and finds rows by a foreign key.
 *
 * <p>It only ever appends. Each change adds an entry with the row's values and with how often the
 * table now has that row, and the newest entry for a key counts. An entry's address therefore keeps
 * giving the values that the row had when it was found.
 */
final class RowIndex implements AutoCloseable {
  private static final int COUNT_FIELD = 0;

  /**
   * An entry with this count says that no older entry with its values counts any more. It keeps
   * lookups short for a parent that is deleted and inserted again and again.
   */
  private static final int EMPTIED = Integer.MIN_VALUE;

  private static final int ENTRIES_WORTH_SKIPPING = 16;

  private final IndexLayout layout;
  private final int width;
  private final int[] matchPlaces;
  private final ScratchMemory memory;
  private final RowLog log;
  private final HashChains byKey;
  private final HashChains byMatch;
  private long entries;
  private boolean missedMove;

  RowIndex(ScratchMemory memory, IndexLayout layout, long expectedRows) {
    this.memory = memory;
    this.layout = layout;
    this.width = layout.columns().size();
    this.matchPlaces = layout.placesOf(layout.match());
    this.log = new RowLog(memory, Integer.BYTES + 2 * HashChains.HEADER_BYTES);
    this.byKey = new HashChains(memory, log, Integer.BYTES, expectedRows);
    this.byMatch =
        new HashChains(
            memory,
            log,
            Integer.BYTES + HashChains.HEADER_BYTES,
            matchPlaces.length == 0 ? 0 : expectedRows);
  }

  /** Counts the entries, including those that newer ones have replaced. */
  long entries() {
    return entries;
  }

  /**
   * Whether a partial row gave a value to a matched column of a row that the index lacks. That
   * matters only if the index was given just some of the base.
   */
  boolean missedMove() {
    return missedMove;
  }

  /** Applies a row of the base or a staged line, which has the layout's columns. */
  void apply(TypedRow line) {
    @Nullable Object[] values = line.values();
    if (line.isPartial()) {
      update(line.set(), values);
      return;
    }
    int change = line.operation() == TypedRow.Operation.INSERT ? 1 : -1;
    append(values, layout.keyless() ? count(newest(values)) + change : Math.max(0, change));
  }

  /** Adds a row of the base after the lines, unless one of those has replaced it. */
  void addUnlessReplaced(TypedRow row) {
    if (newest(row.values()) == RowLog.NONE) {
      append(row.values(), 1);
    }
  }

  private void update(boolean[] set, @Nullable Object[] values) {
    long old = newest(values);
    if (count(old) <= 0) {
      updateMissing(set, values);
      return;
    }
    @Nullable Object[] row = row(old);
    boolean changed = false;
    for (int place = layout.keyWidth(); place < width; place++) {
      if (set[place]) {
        row[place] = values[place];
        changed = true;
      }
    }
    if (changed) {
      append(row, 1);
    }
  }

  private void updateMissing(boolean[] set, @Nullable Object[] values) {
    for (int place : matchPlaces) {
      if (place >= layout.keyWidth() && set[place]) {
        missedMove |= values[place] != null;
        // The row no longer has the parent that the base would give it.
        append(values, 0);
      }
    }
  }

  private void append(@Nullable Object[] row, int count) {
    List<Object> matched = count > 0 || count == EMPTIED ? matchedValues(row) : List.of();
    int matchHash = Collation.hash(layout.collations(), matched);
    byKey.growIfFull();
    byMatch.growIfFull();
    long entry = log.add(row);
    entries++;
    log.putInt(entry, COUNT_FIELD, count);
    if (count == EMPTIED) {
      byKey.leaveOut(entry);
    } else {
      byKey.add(entry, keyHash(row));
    }
    if (matched.isEmpty()) {
      byMatch.leaveOut(entry);
    } else {
      byMatch.add(entry, matchHash);
    }
  }

  /** Returns the values that an entry is found by, or none if one of them is NULL. */
  List<Object> matchedValues(long entry) {
    @Nullable Object[] row = row(entry);
    return matchPlaces.length > 0
        ? matchedValues(row)
        : Arrays.stream(row, 0, layout.keyWidth()).map(Objects::requireNonNull).toList();
  }

  private List<Object> matchedValues(@Nullable Object[] row) {
    Object[] values = new Object[matchPlaces.length];
    for (int i = 0; i < values.length; i++) {
      Object value = row[matchPlaces[i]];
      if (value == null) {
        return List.of();
      }
      values[i] = value;
    }
    return Arrays.asList(values);
  }

  private int keyHash(@Nullable Object[] row) {
    int hash = 0;
    for (int i = 0; i < layout.keyWidth(); i++) {
      hash = hash * Collation.HASH_FACTOR + Objects.hashCode(row[i]);
    }
    return hash;
  }

  private long newest(@Nullable Object[] row) {
    long entry = byKey.first(keyHash(row));
    while (entry != RowLog.NONE && !hasKey(entry, row)) {
      entry = byKey.next(entry);
    }
    return entry;
  }

  private boolean hasKey(long entry, @Nullable Object[] row) {
    int keyWidth = layout.keyWidth();
    return Arrays.equals(log.values(entry, keyWidth), 0, keyWidth, row, 0, keyWidth);
  }

  private boolean isNewest(long entry) {
    return byKey.first(byKey.hash(entry)) == entry || newest(row(entry)) == entry;
  }

  /**
   * Gives the entries of the rows that have some values. Unless those are the key's, the consumer
   * must delete each row or set one of its matched columns, because later lookups may skip these
   * entries.
   */
  void take(List<Object> values, LongConsumer rows) {
    if (matchPlaces.length == 0) {
      long entry = newest(values.toArray());
      if (count(entry) > 0) {
        rows.accept(entry);
      }
      return;
    }
    long entry = byMatch.first(Collation.hash(layout.collations(), values));
    if (isLongChain(entry)) {
      @Nullable Object[] row = new Object[width];
      Arrays.setAll(row, place -> valueAt(place, values));
      append(row, EMPTIED);
    }
    for (; entry != RowLog.NONE; entry = byMatch.next(entry)) {
      if (count(entry) == EMPTIED) {
        if (matchedValues(entry).equals(values)) {
          return;
        }
      } else if (isNewest(entry) && same(matchedValues(entry), values)) {
        rows.accept(entry);
      }
    }
  }

  private boolean isLongChain(long first) {
    long entry = first;
    for (int i = 0; i < ENTRIES_WORTH_SKIPPING && entry != RowLog.NONE; i++) {
      entry = count(entry) == EMPTIED ? RowLog.NONE : byMatch.next(entry);
    }
    return entry != RowLog.NONE;
  }

  /**
   * Looks up the other way round, in an index of the values that were looked for. Returns the
   * oldest entry that would have found a row with these values, or {@link RowLog#NONE}.
   */
  long firstThatFinds(List<Object> stored) {
    long found = RowLog.NONE;
    long entry = byMatch.first(Collation.hash(layout.collations(), stored));
    for (; entry != RowLog.NONE; entry = byMatch.next(entry)) {
      found = same(stored, matchedValues(entry)) ? entry : found;
    }
    return found;
  }

  private @Nullable Object valueAt(int place, List<Object> matched) {
    int index = layout.match().indexOf(layout.columns().get(place));
    return index < 0 ? null : matched.get(index);
  }

  private boolean same(List<Object> stored, List<Object> wanted) {
    return Collation.same(layout.collations(), stored, wanted);
  }

  /** Returns a mark for {@link #forEachRowSince}. */
  long end() {
    return log.end();
  }

  /** Gives the entry of each row that was added after a mark. The consumer may change that row. */
  void forEachRowSince(long mark, LongConsumer rows) {
    log.forEachSince(
        mark,
        entry -> {
          if (count(entry) > 0 && isNewest(entry)) {
            rows.accept(entry);
          }
        });
  }

  /** Returns an entry's values, in the layout's columns. */
  @Nullable Object[] row(long entry) {
    return log.values(entry, width);
  }

  /** Returns how often the table had an entry's row, which is once unless it has no key. */
  int count(long entry) {
    return entry == RowLog.NONE ? 0 : log.getInt(entry, COUNT_FIELD);
  }

  @Override
  public void close() {
    memory.close();
  }
}
