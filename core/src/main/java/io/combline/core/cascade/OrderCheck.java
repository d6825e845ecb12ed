package io.combline.core.cascade;

import io.combline.core.model.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Watches the cascades of one logged row, whose edits are made in the server's order as far as that
 * is known. It notices each row that two edits reach, and tells whether the server may have made
 * those the other way round, with another result.
 */
public final class OrderCheck {
  /** Says to the user why a table is copied again. */
  public static final String UNKNOWN_ORDER =
      "two foreign keys reached one row in an order that only the server knows";

  /** Beyond this many rows, the heap keeps none, and any two edits count as reaching the same. */
  private static final int MOST_ROWS = 200_000;

  /** A row as it was before an edit changed it, with the columns of its table's foreign keys. */
  private record Changed(CascadePath path, long row, Map<Integer, @Nullable Object> values) {}

  /** What edits have in common that do the same to the rows that they find. */
  private record Kind(MatchColumns match, Map<Integer, @Nullable Object> assignments) {}

  /** Finds the rows of a list by some columns. It catches up with the list at each lookup. */
  private static final class Lookup {
    private final Map<Integer, List<Changed>> byHash = new HashMap<>();
    private int known;

    List<Changed> find(List<Changed> rows, MatchColumns match, List<Object> wanted) {
      for (; known < rows.size(); known++) {
        List<Object> values = valuesOf(rows.get(known), match);
        if (values.size() == wanted.size()) {
          byHash
              .computeIfAbsent(
                  Collation.hash(match.collations(), values), hash -> new ArrayList<>(1))
              .add(rows.get(known));
        }
      }
      return byHash.getOrDefault(Collation.hash(match.collations(), wanted), List.of()).stream()
          .filter(row -> Collation.same(match.collations(), valuesOf(row, match), wanted))
          .toList();
    }

    /** The result is too short if a value is NULL. */
    private static List<Object> valuesOf(Changed row, MatchColumns match) {
      return match.ids().stream().map(row.values::get).filter(Objects::nonNull).toList();
    }
  }

  private final Overlaps overlaps;
  private final Map<Kind, List<Changed>> changed = new HashMap<>();
  private final Map<List<Object>, Lookup> lookups = new HashMap<>();
  private int rows;

  /** Two edits reached a row in a known order, which decided what became of it. */
  private boolean reliesOnOrder;

  /** Either of two equal edits may have been the one that went on to a row's children. */
  private boolean pathsInDoubt;

  private boolean unknownOrderDecides;

  OrderCheck(Overlaps overlaps) {
    this.overlaps = overlaps;
  }

  public Overlaps overlaps() {
    return overlaps;
  }

  /** Whether the tables {@linkplain Overlaps#atStake at stake} may be wrong by now. */
  public boolean isUndecided() {
    return unknownOrderDecides || (reliesOnOrder && pathsInDoubt);
  }

  /**
   * Notes an edit that is about to be made.
   *
   * @param wanted its values as the table stores them
   */
  public void begin(CascadePath path, RowEdit edit, List<Object> wanted) {
    Kind later = new Kind(edit.match(), edit.assignments());
    TableName table = edit.match().table();
    changed.forEach(
        (earlier, its) -> {
          boolean equal = earlier.assignments.equals(later.assignments);
          if (!earlier.match.table().equals(table)
              || !(equal ? overlaps.above().contains(table) : interfere(earlier, later))) {
            return;
          }
          List<Changed> met =
              lookups
                  .computeIfAbsent(List.of(earlier, later.match), unused -> new Lookup())
                  .find(its, later.match, wanted);
          boolean inDoubt =
              rows > MOST_ROWS || !met.stream().allMatch(one -> one.path.precedes(one.row, path));
          pathsInDoubt |= equal && inDoubt;
          reliesOnOrder |= !equal && !met.isEmpty();
          unknownOrderDecides |= !equal && inDoubt;
        });
  }

  private boolean interfere(Kind one, Kind other) {
    boolean removes =
        List.of(one, other).stream()
            .map(Kind::assignments)
            .anyMatch(set -> set.isEmpty() || set.values().stream().anyMatch(Objects::isNull));
    return hides(one, other, removes) || hides(other, one, removes);
  }

  /** A row that loses a referenced value has other children before and after. */
  private boolean hides(Kind setting, Kind other, boolean removes) {
    return !Collections.disjoint(setting.assignments.keySet(), other.match.ids())
        || (removes
            && overlaps
                .graph()
                .refersToBoth(
                    setting.match.table(),
                    setting.assignments.keySet(),
                    other.assignments.keySet()));
  }

  /**
   * Notes a row that an edit has changed.
   *
   * @param row the number that {@link CascadePath#then} gets for it
   * @param values its old values in the columns with these ids, among which are the foreign keys'
   */
  public void changed(
      CascadePath path, RowEdit edit, long row, List<Integer> ids, @Nullable Object[] values) {
    List<Changed> its =
        changed.computeIfAbsent(
            new Kind(edit.match(), edit.assignments()), unused -> new ArrayList<>());
    rows = Math.min(rows, MOST_ROWS) + 1;
    if (rows <= MOST_ROWS) {
      List<Integer> kept = overlaps.graph().referringColumns(edit.match().table());
      Map<Integer, @Nullable Object> old = new HashMap<>(2 * kept.size());
      IntStream.range(0, values.length)
          .filter(i -> kept.contains(ids.get(i)))
          .forEach(i -> old.put(ids.get(i), values[i]));
      its.add(new Changed(path, row, old));
    }
  }
}
