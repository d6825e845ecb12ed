package io.combline.core.cascade;

import io.combline.core.cascade.ForeignKeyGraph.Effect;
import io.combline.core.cascade.ForeignKeyGraph.Step;
import io.combline.core.model.TableName;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Says where the order of a cascade's steps may decide its result. That takes two steps into one
 * table, of which one sets a column that the other finds rows by, or that a further key refers to.
 *
 * @param contested the tables that have two such steps
 * @param above the tables from which the cascade can go on to one of those
 * @param atStake the contested tables and their descendants
 */
public record Overlaps(
    ForeignKeyGraph graph, Set<TableName> contested, Set<TableName> above, Set<TableName> atStake) {

  /** Says to the user why a table of {@link #spoiledBy} is copied again. */
  public static final String SPOILED = "what that did depends on a table that is copied again";

  /** Looks at the cascades from a parent's deleted or updated row. */
  public static Overlaps of(ForeignKeyGraph graph, TableName parent, boolean deleted) {
    Set<Step> steps = graph.stepsFrom(parent, deleted, List.of());
    Set<TableName> contested = new TreeSet<>();
    for (List<Step> same : steps.stream().collect(Collectors.groupingBy(Step::table)).values()) {
      if (same.stream().anyMatch(one -> same.stream().anyMatch(two -> hides(graph, one, two)))) {
        contested.add(same.get(0).table());
      }
    }
    Set<TableName> above = new HashSet<>();
    for (int known = -1; known < above.size(); ) {
      known = above.size();
      steps.stream()
          .filter(step -> contested.contains(step.table()) || above.contains(step.table()))
          .forEach(step -> above.add(step.reference().key().parent()));
    }
    Set<TableName> atStake = new TreeSet<>(contested);
    for (TableName table : contested) {
      Stream.of(true, false)
          .flatMap(deletes -> graph.stepsFrom(table, deletes, List.of()).stream())
          .forEach(step -> atStake.add(step.table()));
    }
    return new Overlaps(graph, contested, above, atStake);
  }

  private static boolean hides(ForeignKeyGraph graph, Step setting, Step other) {
    List<Integer> own = setting.reference().match().ids();
    List<Integer> others = other.reference().match().ids();
    boolean nulls = setting.effect() == Effect.SET_NULL;
    if (setting.equals(other)
        || setting.effect() == Effect.DELETE
        || (nulls && other.effect() == Effect.SET_NULL && own.equals(others))) {
      return false;
    }
    return !Collections.disjoint(own, others)
        || ((nulls || other.effect() == Effect.SET_NULL)
            && graph.refersToBoth(
                setting.table(), own, other.effect() == Effect.DELETE ? List.of() : others));
  }

  /** Whether it matters in which order the cascade reaches a table's rows. */
  boolean concerns(TableName table) {
    return contested.contains(table) || above.contains(table);
  }

  /** Returns the further tables that may be wrong if the cascade cannot keep these right. */
  public Set<TableName> spoiledBy(Set<TableName> lost) {
    return Collections.disjoint(lost, contested) ? Set.of() : atStake;
  }
}
