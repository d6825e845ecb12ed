package io.combline.core.cascade;

import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;

/**
 * The foreign keys through which a cascade can reach a followed table, as of one point of the log.
 * It never changes, so a cascade that has to wait can keep the graph of its own time.
 */
public final class ForeignKeyGraph {
  /** What a cascade does to the rows of a child. */
  public enum Effect {
    DELETE,
    SET_NULL,
    UPDATE
  }

  /** One foreign key that a cascade may pass through. */
  public record Step(Reference reference, Effect effect) {
    public TableName table() {
      return reference.child();
    }
  }

  private final Map<TableName, List<Reference>> byParent;
  private final BiPredicate<Reference, Reference> precedes;
  private final Map<TableName, List<Integer>> referringColumns = new HashMap<>();

  /** Makes a graph in which the order of no two keys is known. */
  public ForeignKeyGraph(Map<TableName, List<Reference>> byParent) {
    this(byParent, (one, other) -> false);
  }

  /**
   * @param byParent has each parent's keys in the order in which they are to be followed
   * @param precedes says whether the source surely follows one of them before another
   */
  public ForeignKeyGraph(
      Map<TableName, List<Reference>> byParent, BiPredicate<Reference, Reference> precedes) {
    this.byParent = Map.copyOf(byParent);
    this.precedes = precedes;
    byParent.values().stream()
        .flatMap(List::stream)
        .forEach(
            one ->
                referringColumns
                    .computeIfAbsent(one.child(), unused -> new ArrayList<>())
                    .addAll(one.match().ids()));
  }

  boolean precedes(Reference one, Reference other) {
    return precedes.test(one, other);
  }

  /** Returns the ids of the columns in a table's own foreign keys. Some may come twice. */
  public List<Integer> referringColumns(TableName child) {
    return referringColumns.getOrDefault(child, List.of());
  }

  /**
   * Whether one foreign key sees both of two changes of a table's row.
   *
   * @param set the columns that the first change sets
   * @param other those that the second sets; none if it deletes the row
   */
  boolean refersToBoth(TableName table, Collection<Integer> set, Collection<Integer> other) {
    return referencesTo(table).stream()
        .map(Reference::parentIds)
        .anyMatch(
            ids ->
                !Collections.disjoint(ids, set)
                    && (other.isEmpty() || !Collections.disjoint(ids, other)));
  }

  public Set<TableName> parents() {
    return byParent.keySet();
  }

  public List<Reference> referencesTo(TableName parent) {
    return byParent.getOrDefault(parent, List.of());
  }

  /**
   * Returns every step that may follow when rows of a table change.
   *
   * @param updated the ids of the columns that an update sets; none if they are unknown
   */
  public Set<Step> stepsFrom(TableName table, boolean deleted, Collection<Integer> updated) {
    Set<Step> steps = new LinkedHashSet<>();
    addSteps(table, deleted ? Effect.DELETE : Effect.UPDATE, updated, steps);
    return steps;
  }

  /** Returns the steps through one reference, and every step that may follow. */
  public Set<Step> stepsThrough(Reference reference, boolean parentDeleted) {
    Set<Step> steps = new LinkedHashSet<>();
    addSteps(reference, parentDeleted ? Effect.DELETE : Effect.UPDATE, steps);
    return steps;
  }

  private void addSteps(
      TableName table, Effect effect, Collection<Integer> updated, Set<Step> steps) {
    for (Reference reference : referencesTo(table)) {
      if (reference.fires(effect == Effect.DELETE, updated)) {
        addSteps(reference, effect, steps);
      }
    }
  }

  private void addSteps(Reference reference, Effect onParent, Set<Step> steps) {
    ForeignKey.Action action = reference.action(onParent == Effect.DELETE);
    List<Effect> effects =
        switch (action) {
          case NONE -> List.of();
          case CASCADE -> List.of(onParent);
          case SET_NULL -> List.of(Effect.SET_NULL);
          case UNKNOWN -> List.of(onParent, Effect.SET_NULL);
        };
    for (Effect effect : effects) {
      if (steps.add(new Step(reference, effect))) {
        addSteps(reference.child(), effect, reference.match().ids(), steps);
      }
    }
  }
}
