package io.combline.core.cascade;

import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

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

    /**
     * Whether another step into the table would miss rows, if this one had set their columns to
     * NULL first.
     */
    private boolean hides(Step other) {
      List<Integer> own = reference.match().ids();
      List<Integer> others = other.reference.match().ids();
      return !Collections.disjoint(own, others) && !(effect == other.effect && own.equals(others));
    }
  }

  /** Says to the user why a table of {@link #orderDecidesIn} is copied again. */
  public static final String ORDER_DECIDES =
      "the result depends on when the server sets a key to NULL";

  private final Map<TableName, List<Reference>> byParent;

  public ForeignKeyGraph(Map<TableName, List<Reference>> byParent) {
    this.byParent = Map.copyOf(byParent);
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

  /**
   * Returns the tables in which the result of some steps depends on their order. A step that sets a
   * column to NULL hides its rows from another that matches by that column.
   */
  public static Set<TableName> orderDecidesIn(Set<Step> steps) {
    Set<TableName> tables = new TreeSet<>();
    for (List<Step> same : steps.stream().collect(Collectors.groupingBy(Step::table)).values()) {
      for (Step nulling : same) {
        if (nulling.effect() == Effect.SET_NULL && same.stream().anyMatch(nulling::hides)) {
          tables.add(nulling.table());
        }
      }
    }
    return tables;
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
