package io.combline.engine.cascade;

import io.combline.core.ComblineException;
import io.combline.core.cascade.CascadePath;
import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.OrderCheck;
import io.combline.core.cascade.Overlaps;
import io.combline.core.cascade.Reference;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.RowFilter;
import io.combline.core.model.TableName;
import io.combline.core.spi.RowSink;
import io.combline.engine.context.SourceContext;
import io.combline.engine.privacy.PrivateColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out one edit on the copy, and follows its cascades to their ends. */
final class CascadeRun {
  /** The edits of one level are made in batches of this size, which share a scan. */
  private static final int BATCH = 50_000;

  /** What all runs of one owner share. */
  record Shared(
      SourceContext context,
      LineRouter router,
      ChunkedCopies chunked,
      Map<TableName, String> lostInReplay) {}

  private final Shared shared;
  private final LineRouter router;
  private final ForeignKeyGraph graph;

  /**
   * If {@link DeferredChanges} replays the edit, these are the copies that were made to wait for
   * it, and it must touch no others. Otherwise this is empty.
   */
  private final Set<FollowedFiles.Id> replayed;

  private final Map<TableName, String> lost;

  private CascadeRun(
      Shared shared,
      ForeignKeyGraph graph,
      Set<FollowedFiles.Id> replayed,
      Map<TableName, String> lost) {
    this.shared = shared;
    this.router = shared.router();
    this.graph = graph;
    this.replayed = replayed;
    this.lost = lost;
  }

  /** Returns the tables that could not be kept right, each with a phrase that says why. */
  static Map<TableName, String> apply(Shared shared, ForeignKeyGraph graph, RowEdit edit) {
    return new CascadeRun(shared, graph, Set.of(), new HashMap<>()).run(edit);
  }

  private Map<TableName, String> run(RowEdit edit) {
    try {
      apply(EditPlan.Key.of(edit), List.of(edit));
      CascadePath path = edit.path();
      if (path != null) {
        loseWhatOrderDecides(path.check());
      }
      return lost;
    } finally {
      router.indexes().closeScans();
    }
  }

  private void loseWhatOrderDecides(OrderCheck check) {
    if (check.isUndecided()) {
      check.overlaps().atStake().forEach(table -> lose(table, OrderCheck.UNKNOWN_ORDER));
    }
    check.overlaps().spoiledBy(lost.keySet()).forEach(table -> lose(table, Overlaps.SPOILED));
  }

  private void apply(EditPlan.Key key, List<RowEdit> edits) {
    TableName table = key.match().table();
    EditPlan plan = router.plan(graph, key).filter(one -> mayTouch(one.files())).orElse(null);
    if (plan == null) {
      lose(key, table + " does not follow the log");
      return;
    }
    String obstacle = obstacle(plan, edits).orElse(null);
    if (obstacle != null) {
      lose(key, obstacle);
      return;
    }
    List<RowEdit> masked = new ArrayList<>(edits.size());
    edits.forEach(edit -> masked.add(plan.masked(edit, shared.context().privateColumns())));
    if (plan.files().isCopyingExactly() && replayed.isEmpty()) {
      defer(key, plan.files(), masked);
      return;
    }
    try {
      stage(key, plan, masked);
    } catch (RowFilter.UndecidedException e) {
      lose(
          key,
          plan.computes()
              ? "the copy does not show what its virtual columns become"
              : DerivedChanges.UNDECIDED);
    }
  }

  private boolean mayTouch(FollowedFiles files) {
    return replayed.isEmpty() || replayed.contains(files.id());
  }

  private Optional<String> obstacle(EditPlan plan, List<RowEdit> edits) {
    FollowedFiles files = plan.files();
    TableName table = files.table().name();
    if (files.isCopyingInChunks()) {
      // A chunk that was read after the edit lacks its rows, so their children cannot be found.
      for (EditPlan.Onward onward : plan.onward()) {
        lose(onward.reference(), edits.get(0).deletes(), table + " was being copied");
      }
      Optional<String> obstacle = shared.chunked().obstacle(plan, edits);
      if (obstacle.isPresent()) {
        return obstacle;
      }
    }
    return Optional.ofNullable(lost.get(table))
        .or(() -> DerivedChanges.whyUnreadable(files))
        .or(() -> plan.obstacle(edits.get(0)));
  }

  private void stage(EditPlan.Key key, EditPlan plan, List<RowEdit> edits) {
    RowIndex index;
    try {
      index = plan.index(edits, router.indexes());
    } catch (ComblineException e) {
      lose(key, DerivedChanges.causeUnlessOutside(e, plan.files()));
      return;
    }
    if (plan.files().isCopyingInChunks()) {
      if (index.missedMove()) {
        lose(key, ChunkedCopies.PARTIAL_MOVE);
        return;
      }
      shared.chunked().add(graph, plan, edits);
    }
    RowSink sink = router.sink(plan.files());
    PrivateColumns rules = shared.context().privateColumns();
    if (plan.onward().isEmpty()) {
      edits.forEach(edit -> plan.stage(edit, index, sink, rules, entry -> {}));
      return;
    }
    // All rows of this level are changed first, since the next level may be the same table.
    try (EditedRows edited = new EditedRows(edits)) {
      for (int i = 0; i < edits.size(); i++) {
        plan.stage(edits.get(i), index, sink, rules, edited.collectorFor(i));
      }
      if (!edited.isEmpty()) {
        plan.onward().forEach(onward -> follow(onward, key.deletes(), index, edited));
      }
    }
  }

  private void follow(EditPlan.Onward onward, boolean deleted, RowIndex index, EditedRows edited) {
    if (onward.obstacle().isPresent()) {
      lose(onward.reference(), deleted, onward.obstacle().get());
      return;
    }
    List<RowEdit> batch = new ArrayList<>();
    edited.forEach(
        (parent, entry) ->
            onward
                .edit(index, entry, parent)
                .ifPresent(
                    edit -> {
                      if (batch.size() == BATCH
                          || !(batch.isEmpty() || setSameColumns(batch.get(0), edit))) {
                        applyAndClear(batch);
                      }
                      batch.add(edit);
                    }));
    applyAndClear(batch);
  }

  private static boolean setSameColumns(RowEdit one, RowEdit other) {
    return one.assignments().keySet().equals(other.assignments().keySet());
  }

  private void applyAndClear(List<RowEdit> batch) {
    if (!batch.isEmpty()) {
      apply(EditPlan.Key.of(batch.get(0)), batch);
      batch.clear();
    }
  }

  /**
   * Makes edits wait until a table's snapshot has all its rows. What they do to its children is
   * unknown until then, so those must wait too. Only a snapshot that no reader sees yet can do
   * that.
   */
  private void defer(EditPlan.Key key, FollowedFiles files, List<RowEdit> edits) {
    Set<FollowedFiles.Id> waiting = new HashSet<>(Set.of(files.id()));
    for (ForeignKeyGraph.Step step : steps(key)) {
      Optional<FollowedFiles> child =
          router.files(step.table()).filter(FollowedFiles::isCopyingExactly);
      if (child.isEmpty()) {
        lost.putIfAbsent(step.table(), files.table().name() + " was being copied");
      } else if (!lost.containsKey(step.table())) {
        waiting.add(child.get().id());
      }
    }
    router.hold(waiting);
    List<Integer> assigned = key.assigned().stream().sorted().toList();
    CascadeRun later = new CascadeRun(shared, graph, waiting, shared.lostInReplay());
    for (RowEdit edit : edits) {
      CascadePath path = edit.path();
      Object[] values =
          Stream.concat(edit.values().stream(), assigned.stream().map(edit.assignments()::get))
              .toArray();
      router
          .deferred()
          .add(
              files.id(),
              Arrays.asList(graph, key, waiting, path),
              values,
              stored -> later.run(restored(key, assigned, stored).on(path)));
    }
  }

  private static RowEdit restored(
      EditPlan.Key key, List<Integer> assigned, @Nullable Object[] stored) {
    int matched = key.match().ids().size();
    Map<Integer, @Nullable Object> assignments = new HashMap<>();
    assigned.forEach(id -> assignments.put(id, stored[matched + assignments.size()]));
    List<Object> values = Arrays.stream(stored, 0, matched).map(Objects::requireNonNull).toList();
    return new RowEdit(key.match(), values, assignments);
  }

  private Set<ForeignKeyGraph.Step> steps(EditPlan.Key key) {
    return graph.stepsFrom(key.match().table(), key.deletes(), key.assigned());
  }

  /** Gives up the edited table, and every table that the edit may have cascaded to. */
  private void lose(EditPlan.Key key, String obstacle) {
    lose(key.match().table(), obstacle);
    steps(key).forEach(step -> lose(step.table(), obstacle));
  }

  private void lose(Reference reference, boolean parentDeleted, String obstacle) {
    graph.stepsThrough(reference, parentDeleted).forEach(step -> lose(step.table(), obstacle));
  }

  private void lose(TableName table, String obstacle) {
    if (replayed.isEmpty() || router.files(table).filter(this::mayTouch).isPresent()) {
      lost.putIfAbsent(table, obstacle);
    }
  }
}
