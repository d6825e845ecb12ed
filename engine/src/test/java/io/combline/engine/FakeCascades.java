package io.combline.engine;

import io.combline.core.cascade.Collation;
import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.MatchColumns;
import io.combline.core.cascade.Reference;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeSink;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;

/** Hands a parent row's change to the engine, as the MySQL extractor does. */
final class FakeCascades {
  private FakeCascades() {}

  /** Returns the tables that must be copied again. */
  static Set<TableName> give(
      FakeDatabase.ParentChanged change, Predicate<TableName> followed, ChangeSink sink) {
    ForeignKeyGraph graph = graph(change.schemas(), followed);
    boolean deletes = change.after() == null;
    Set<TableName> lost = new TreeSet<>();
    for (Reference reference : graph.referencesTo(change.table())) {
      if (reference.obstacle(deletes).isPresent()) {
        graph.stepsThrough(reference, deletes).forEach(step -> lost.add(step.table()));
      } else if (reference.fires(deletes, List.of())) {
        reference
            .edit(values(change.before()), deletes ? null : values(change.after()))
            .ifPresent(edit -> lost.addAll(sink.cascade(graph, edit).keySet()));
      }
    }
    lost.removeIf(followed.negate());
    return lost;
  }

  private static Object[] values(String value) {
    return new Object[] {Long.valueOf(value)};
  }

  private static ForeignKeyGraph graph(List<TableSchema> schemas, Predicate<TableName> followed) {
    Map<TableName, List<Reference>> byParent = new HashMap<>();
    for (TableSchema child : schemas) {
      for (ForeignKey key : child.cascadingKeys()) {
        MatchColumns match =
            new MatchColumns(child.name(), key.columns(), List.of(Collation.EXACT));
        byParent
            .computeIfAbsent(key.parent(), unused -> new ArrayList<>())
            .add(
                followed.test(child.name())
                    ? new Reference(
                        key, match, List.of(1), List.of(Reference.Conversion.NONE), null)
                    : Reference.blocked(child.name(), key, List.of(1), "it is not followed"));
      }
    }
    return new ForeignKeyGraph(byParent);
  }
}
