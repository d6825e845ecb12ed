package io.combline.engine.cascade;

import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.MatchColumns;
import io.combline.core.model.Part;
import io.combline.core.model.TypedRow;
import io.combline.core.spi.RowSink;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Remembers the cascades that have reached a table during its copy in chunks. Each was carried out
 * at once on the chunks that the copy had by then. A chunk that arrives later may have been read
 * before, so they are carried out on it too. Nothing of this needs storing, since another owner
 * reads its chunks after all those cascades.
 *
 * <p>That is right for cascades that delete rows or set NULLs. If one of them hits a row that got
 * its parent only afterwards, the line that says so comes later and puts the row right.
 */
final class ChunkEdits implements AutoCloseable {
  /** No column has this id. The field under it has the index of an edit in {@link #kinds}. */
  private static final int KIND = 0;

  /** Edits are of one kind if they match by the same columns, and set the same ones or delete. */
  private final List<EditPlan.Key> kinds = new ArrayList<>();

  /** For each foreign key, this has the values that it was edited by, and the first edit's kind. */
  private final Map<MatchColumns, RowIndex> edited = new LinkedHashMap<>();

  private ForeignKeyGraph graph = new ForeignKeyGraph(Map.of());

  /** Whether edits of a kind can be carried out in any order with those so far. */
  boolean commutesWith(EditPlan.Key key) {
    return kinds.stream()
        .filter(other -> !other.match().equals(key.match()))
        .filter(other -> !(other.deletes() && key.deletes()))
        .allMatch(other -> Collections.disjoint(other.match().ids(), key.match().ids()));
  }

  /**
   * @param values the edit's values as the table stores them
   */
  void add(ForeignKeyGraph present, EditPlan.Key key, List<Object> values) {
    graph = present;
    if (!kinds.contains(key)) {
      kinds.add(key);
    }
    RowIndex index = edited.computeIfAbsent(key.match(), ChunkEdits::newIndex);
    index.addUnlessReplaced(
        TypedRow.ofBase(Stream.concat(values.stream(), Stream.of(kinds.indexOf(key))).toArray()));
  }

  private static RowIndex newIndex(MatchColumns match) {
    List<Integer> columns = Stream.concat(match.ids().stream(), Stream.of(KIND)).toList();
    IndexLayout layout =
        new IndexLayout(columns, match.ids().size(), false, match.ids(), match.collations());
    return new RowIndex(new ScratchMemory(), layout, 0);
  }

  /** Stages what the edits do to a chunk that is about to join the copy. */
  void applyTo(Part chunk, FollowedFiles files, LineRouter router) {
    List<EditPlan> plans = kinds.stream().map(key -> new EditPlan(key, files, graph)).toList();
    Map<MatchColumns, RowIndex> indexes = new HashMap<>();
    for (EditPlan plan : plans) {
      indexes.put(plan.key().match(), router.indexes().requireComplete(files, plan.layout()));
    }
    router.indexes().keepOnly(files.id(), indexes.values());
    RowSink sink = router.sink(files);
    edited.forEach(
        (match, values) -> {
          RowIndex index = Objects.requireNonNull(indexes.get(match));
          long before = index.end();
          router.indexes().addPart(files, index, chunk);
          index.forEachRowSince(
              before,
              entry -> {
                List<Object> matched = index.matchedValues(entry);
                long edit = matched.isEmpty() ? RowLog.NONE : values.firstThatFinds(matched);
                if (edit != RowLog.NONE) {
                  int kind = (Integer) Objects.requireNonNull(values.row(edit)[matched.size()]);
                  plans.get(kind).stageNulls(index, entry, sink);
                }
              });
        });
  }

  @Override
  public void close() {
    edited.values().forEach(RowIndex::close);
  }
}
