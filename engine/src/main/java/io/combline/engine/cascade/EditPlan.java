package io.combline.engine.cascade;

import io.combline.core.cascade.CascadePath;
import io.combline.core.cascade.Collation;
import io.combline.core.cascade.ComputedColumn;
import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.HashedValue;
import io.combline.core.cascade.MatchColumns;
import io.combline.core.cascade.Reference;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.engine.privacy.PrivateColumns;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out once how to carry out all edits that match and set the same columns of a table. */
final class EditPlan {
  private static final int ROWS_PER_COMPUTATION = 250;

  /**
   * What edits need to have in common to share a plan.
   *
   * @param assigned the ids of the columns that they set; none if they delete
   * @param ordered whether they have paths, since their order may matter
   */
  record Key(MatchColumns match, Set<Integer> assigned, boolean ordered) {
    static Key of(RowEdit edit) {
      return new Key(edit.match(), edit.assignments().keySet(), edit.path() != null);
    }

    boolean deletes() {
      return assigned.isEmpty();
    }
  }

  /** A foreign key that the edited rows cascade through. */
  final class Onward {
    private final Reference reference;
    private final int[] places;
    private final Optional<String> obstacle;

    private Onward(Reference reference) {
      this.reference = reference;
      this.places = layout.placesOf(reference.parentIds());
      this.obstacle =
          reference
              .obstacle(key.deletes())
              .or(() -> excludedColumn(reference.parentIds()))
              .or(this::unconvertible);
    }

    private Optional<String> unconvertible() {
      return IntStream.range(0, places.length)
          .filter(i -> !reference.conversions().get(i).equals(Reference.Conversion.NONE))
          .mapToObj(reference.parentIds()::get)
          .filter(hashed::contains)
          .findFirst()
          .map(id -> phrase(id, "hashed text"));
    }

    Reference reference() {
      return reference;
    }

    Optional<String> obstacle() {
      return obstacle;
    }

    /** Returns what an edit of one row does to its children. */
    Optional<RowEdit> edit(RowIndex found, long entry, RowEdit edit) {
      @Nullable Object[] row = found.row(entry);
      @Nullable Object[] before = new Object[places.length];
      @Nullable Object[] after = new Object[places.length];
      for (int i = 0; i < places.length; i++) {
        Integer id = reference.parentIds().get(i);
        Object value = row[places[i]];
        before[i] = value != null && hashed.contains(id) ? new HashedValue((String) value) : value;
        after[i] = edit.assignments().getOrDefault(id, before[i]);
      }
      CascadePath path = edit.path();
      return reference
          .edit(before, edit.deletes() ? null : after)
          .map(next -> path == null ? next : next.on(path.then(entry, reference)));
    }
  }

  private final Key key;
  private final FollowedFiles files;
  private final TableSchema schema;
  private final Set<Integer> hashed;
  private final boolean replacesRows;
  private final List<ComputedColumn> computed;
  private final IndexLayout layout;
  private final IndexedRows rows;
  private final List<Onward> onward;
  private final Optional<String> obstacle;
  private Optional<RowIndex> index = Optional.empty();

  EditPlan(Key key, FollowedFiles files, ForeignKeyGraph graph) {
    this.key = key;
    this.files = files;
    this.schema = files.schema();
    this.hashed =
        schema.columns().stream()
            .filter(column -> column.hashKey().isPresent())
            .map(Column::id)
            .collect(Collectors.toSet());
    // A partial row can neither change a key nor say which of several equal rows it means.
    this.replacesRows =
        !key.deletes()
            && (schema.key().isEmpty() || !Collections.disjoint(schema.key(), key.assigned()));
    List<Reference> references = graph.referencesTo(key.match().table());
    this.computed =
        key.match().computed().stream()
            .filter(one -> !key.deletes() && schema.has(one.id()))
            .toList();
    List<Integer> referenced =
        references.stream().flatMap(one -> one.parentIds().stream()).toList();
    List<Integer> inputs = computed.stream().flatMap(one -> one.inputs().stream()).toList();
    List<Integer> results = computed.stream().map(ComputedColumn::id).toList();
    List<Integer> referring =
        key.ordered() ? graph.referringColumns(key.match().table()) : List.of();
    List<Integer> further =
        replacesRows
            ? IndexLayout.allColumns(schema)
            : Stream.of(referenced, inputs, results, referring)
                .flatMap(List::stream)
                .filter(schema::has)
                .toList();
    this.layout = IndexLayout.of(schema, key.match().ids(), key.match().collations(), further);
    this.rows = new IndexedRows(schema, layout);
    this.onward =
        references.stream()
            .filter(reference -> reference.fires(key.deletes(), key.assigned()))
            .map(Onward::new)
            .toList();
    this.obstacle =
        excludedColumn(key.match().ids())
            .or(this::hashedText)
            .or(() -> excludedColumn(inputs))
            .or(() -> uncomputable(inputs, results, referenced));
  }

  private Optional<String> uncomputable(
      List<Integer> inputs, List<Integer> results, List<Integer> referenced) {
    return inputs.stream()
        .filter(hashed::contains)
        .map(id -> phrase(id, "hashed"))
        .findFirst()
        .or(
            () ->
                results.stream()
                    .filter(id -> schema.key().contains(id) || referenced.contains(id))
                    .map(id -> phrase(id, "a generated key"))
                    .findFirst());
  }

  private Optional<String> excludedColumn(List<Integer> ids) {
    return ids.stream().filter(id -> !schema.has(id)).findFirst().map(id -> phrase(id, "excluded"));
  }

  /** A hash does not show which other spellings a collation would take for the same. */
  private Optional<String> hashedText() {
    MatchColumns match = key.match();
    return match.ids().stream()
        .filter(hashed::contains)
        .filter(id -> !match.collations().get(match.ids().indexOf(id)).equals(Collation.EXACT))
        .findFirst()
        .map(id -> phrase(id, "hashed text"));
  }

  private String phrase(int columnId, String state) {
    return "the column %s of %s is %s"
        .formatted(schema.inSource().column(columnId).name(), schema.name(), state);
  }

  Key key() {
    return key;
  }

  IndexLayout layout() {
    return layout;
  }

  FollowedFiles files() {
    return files;
  }

  List<Onward> onward() {
    return onward;
  }

  /** Whether the edits also change generated columns. */
  boolean computes() {
    return !computed.isEmpty();
  }

  /** Returns why the copy lacks what it takes to carry out an edit, if it does. */
  Optional<String> obstacle(RowEdit edit) {
    for (int i = 0; obstacle.isEmpty() && i < edit.values().size(); i++) {
      int id = key.match().ids().get(i);
      if (edit.values().get(i) instanceof HashedValue && !hashed.contains(id)) {
        return Optional.of(phrase(id, "not hashed, unlike the one that it refers to"));
      }
    }
    return obstacle;
  }

  /** Returns an edit with its private values left out or hashed, as the table stores them. */
  RowEdit masked(RowEdit edit, PrivateColumns rules) {
    if (schema.declared() == null) {
      return edit;
    }
    List<Object> values = new ArrayList<>();
    for (int id : key.match().ids()) {
      values.add(Objects.requireNonNull(masked(id, edit.values().get(values.size()), rules)));
    }
    Map<Integer, @Nullable Object> assignments = new HashMap<>();
    edit.assignments().forEach((id, value) -> assignments.put(id, masked(id, value, rules)));
    return new RowEdit(edit.match(), values, assignments, edit.path());
  }

  private @Nullable Object masked(int id, @Nullable Object value, PrivateColumns rules) {
    if (value == null || !schema.has(id)) {
      return null;
    }
    boolean needsHash = hashed.contains(id) && !(value instanceof HashedValue);
    return needsHash ? new HashedValue(rules.hash(value)) : value;
  }

  /** Returns an index that has the rows of some masked edits. */
  RowIndex index(List<RowEdit> edits, RowIndexes indexes) {
    index = index.or(() -> indexes.complete(files, layout));
    if (index.isEmpty() && files.isCopyingInChunks()) {
      // Each chunk that arrives needs the index.
      return indexes.requireComplete(files, layout);
    }
    return index.orElseGet(
        () ->
            indexes.build(
                files,
                layout,
                key.match().ids(),
                key.match().collations(),
                edits.stream().map(this::storedValues).toList()));
  }

  /** Returns the values of a masked edit as the table stores them. */
  List<Object> storedValues(RowEdit edit) {
    return hashed.isEmpty()
        ? edit.values()
        : edit.values().stream()
            .map(one -> Objects.requireNonNull(HashedValue.unwrap(one)))
            .toList();
  }

  /** Stages the lines of a masked edit, and gives the entries that its rows had before. */
  void stage(
      RowEdit edit, RowIndex found, RowSink sink, PrivateColumns rules, LongConsumer entries) {
    CascadePath path = edit.path();
    if (path != null) {
      path.check().begin(path, edit, storedValues(edit));
    }
    List<Long> uncomputed = new ArrayList<>();
    found.take(
        storedValues(edit),
        entry -> {
          if (computed.isEmpty()) {
            stage(found, entry, edit.assignments(), sink);
          } else {
            uncomputed.add(entry);
          }
          if (uncomputed.size() == ROWS_PER_COMPUTATION) {
            computeAndStage(edit, found, uncomputed, sink, rules);
          }
          if (path != null) {
            path.check().changed(path, edit, entry, layout.columns(), found.row(entry));
          }
          entries.accept(entry);
        });
    if (!uncomputed.isEmpty()) {
      computeAndStage(edit, found, uncomputed, sink, rules);
    }
  }

  private void stage(
      RowIndex found, long entry, Map<Integer, @Nullable Object> assignments, RowSink sink) {
    if (key.deletes()) {
      rows.delete(found, entry, sink);
    } else if (replacesRows) {
      rows.replace(found, entry, assignments, sink);
    } else {
      rows.update(found, entry, assignments, sink);
    }
  }

  /** Stages the rows of some entries with their generated columns, and empties the list. */
  private void computeAndStage(
      RowEdit edit, RowIndex found, List<Long> entries, RowSink sink, PrivateColumns rules) {
    List<Map<Integer, @Nullable Object>> assignments =
        new ComputedValues(
                computed, layout, (id, value) -> HashedValue.unwrap(masked(id, value, rules)))
            .complete(entries.stream().map(found::row).toList(), edit.assignments());
    for (int i = 0; i < entries.size(); i++) {
      stage(found, entries.get(i), assignments.get(i), sink);
    }
    entries.clear();
  }

  /** Stages the change of one row by an edit that deletes it or sets only NULLs. */
  void stageNulls(RowIndex found, long entry, RowSink sink) {
    Map<Integer, @Nullable Object> nulls = new HashMap<>();
    key.assigned().forEach(id -> nulls.put(id, null));
    stage(found, entry, nulls, sink);
  }
}
