package io.combline.core.cascade;

import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A foreign key whose cascades are followed, with what it takes to carry them out on the copy.
 *
 * @param parentIds the ids of the referenced columns; none if the parent is not followed
 * @param conversions one for each column
 * @param obstacle why no cascade can be carried out, as a phrase for the user; null if they can
 */
public record Reference(
    ForeignKey key,
    MatchColumns match,
    List<Integer> parentIds,
    List<Conversion> conversions,
    @Nullable String obstacle) {

  /**
   * Turns a parent's value into the child's terms, where their columns differ.
   *
   * @param matched gives the value that the child's rows are compared with
   * @param assigned gives the value that a cascade stores in them
   */
  public record Conversion(UnaryOperator<Object> matched, UnaryOperator<Object> assigned) {
    public static final Conversion NONE = new Conversion(value -> value, value -> value);
  }

  /** Returns a reference whose cascades cannot be carried out. */
  public static Reference blocked(
      TableName child, ForeignKey key, List<Integer> parentIds, String obstacle) {
    MatchColumns match = new MatchColumns(child, key.columns(), List.of());
    return new Reference(key, match, parentIds, List.of(), obstacle);
  }

  public TableName child() {
    return match.table();
  }

  public ForeignKey.Action action(boolean parentDeleted) {
    return parentDeleted ? key.onDelete() : key.onUpdate();
  }

  /**
   * Whether the child may change when its parent does.
   *
   * @param updated the ids of the parent's columns that are set; none if they are unknown
   */
  public boolean fires(boolean parentDeleted, Collection<Integer> updated) {
    return action(parentDeleted) != ForeignKey.Action.NONE
        && (parentDeleted
            || updated.isEmpty()
            || parentIds.isEmpty()
            || !Collections.disjoint(parentIds, updated));
  }

  /** Returns why its cascade from a deleted or an updated row cannot be carried out. */
  public Optional<String> obstacle(boolean parentDeleted) {
    if (obstacle == null && action(parentDeleted) == ForeignKey.Action.UNKNOWN) {
      return Optional.of(
          "the action of the foreign key %s of %s is not known".formatted(key.name(), child()));
    }
    return Optional.ofNullable(obstacle);
  }

  /**
   * Returns what a change of one parent row does to the child, as InnoDB does it. A key with a NULL
   * has no children. An update counts if it changes any byte, even where the collation sees no
   * difference, and passes on only the columns that it changes.
   *
   * @param before the old values of the referenced columns
   * @param after their new values; null if the row was deleted
   */
  public Optional<RowEdit> edit(@Nullable Object[] before, @Nullable Object @Nullable [] after) {
    List<Object> values = new ArrayList<>(before.length);
    for (int i = 0; i < before.length; i++) {
      Object value = before[i];
      if (value == null) {
        return Optional.empty();
      }
      values.add(conversions.get(i).matched().apply(value));
    }
    boolean setsNull = action(after == null) == ForeignKey.Action.SET_NULL;
    if (after == null && !setsNull) {
      return Optional.of(new RowEdit(match, values, Map.of()));
    }
    Map<Integer, @Nullable Object> assignments = new HashMap<>();
    for (int i = 0; i < before.length; i++) {
      Object value = after == null ? null : after[i];
      if (!Objects.equals(before[i], value)) {
        assignments.put(
            match.ids().get(i), value == null ? null : conversions.get(i).assigned().apply(value));
      }
    }
    if (assignments.isEmpty()) {
      return Optional.empty();
    }
    if (setsNull) {
      match.ids().forEach(id -> assignments.put(id, null));
    }
    return Optional.of(new RowEdit(match, values, assignments));
  }
}
