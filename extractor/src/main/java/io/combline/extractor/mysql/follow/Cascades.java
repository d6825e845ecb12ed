package io.combline.extractor.mysql.follow;

import io.combline.core.cascade.Collation;
import io.combline.core.cascade.ForeignKeyGraph;
import io.combline.core.cascade.Overlaps;
import io.combline.core.cascade.Reference;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.TableTraits;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Knows the foreign keys through which a change of a parent's rows can reach a followed table. The
 * server does not log what such a cascade does. If the log shows the parent's row, the sink carries
 * the cascade out on the copy. Otherwise the tables that it may have reached are copied again.
 *
 * <p>The foreign keys of followed tables are known as of the reader's position. Those of unfollowed
 * ancestors come from the catalog as it is now.
 */
public final class Cascades {
  /** A reference, and the schemas that it was worked out from. Most DDL leaves those alone. */
  private record Built(List<Optional<TableSchema>> schemas, Reference reference) {}

  private final FollowedTables tables;
  private final Lookups lookups;
  private final Map<TableName, Optional<List<ForeignKey>>> fromCatalog = new HashMap<>();
  private final Map<String, Optional<Collation>> collations = new HashMap<>();
  private final Map<List<Object>, Built> built = new HashMap<>();
  private final Set<TableName> parents = new HashSet<>();
  private ForeignKeyGraph graph = new ForeignKeyGraph(Map.of());
  private long generation = -1;

  public Cascades(FollowedTables tables, Lookups lookups) {
    this.tables = tables;
    this.lookups = lookups;
  }

  /** Returns a live view of the parents that are watched, as of the last rows that were read. */
  public Set<TableName> parents() {
    return Collections.unmodifiableSet(parents);
  }

  public List<Reference> referencesTo(TableName parent) {
    return graph().referencesTo(parent);
  }

  /** Returns a followed table's schema, if the reference has one as its child. */
  public Optional<TableSchema> childOf(Reference reference) {
    return tables.schema(reference.child());
  }

  /**
   * Returns the column with the end of each row's version, or "" unless the parent is
   * system-versioned. The result is empty if that is not known. The catalog answers for the
   * present, so DDL that may have changed the answer gives up the parent's descendants.
   */
  public Optional<String> rowEnd(TableName parent) {
    return isUnversioned(parent) ? Optional.of("") : lookups.rowEnd(parent);
  }

  private boolean isUnversioned(TableName table) {
    return tables.schema(table).filter(schema -> !TableTraits.of(schema).versioned()).isPresent();
  }

  /** Handles DDL after which the catalog may say otherwise of a table's system versioning. */
  public void versioningChanged(TableName table) {
    if (!isUnversioned(table) && !referencesTo(table).isEmpty()) {
      loseDescendants(table, "the system versioning of its ancestor " + table + " changed");
    }
  }

  /** Returns a reference whose parent has these columns, as its row events describe them. */
  public Reference withParentColumns(Reference reference, List<Column> columns) {
    return childOf(reference)
        .map(
            child ->
                References.of(
                    child,
                    reference.key(),
                    columns,
                    List.of(),
                    this::collation,
                    lookups.evaluator()))
        .map(this::unlessBroken)
        .orElse(reference);
  }

  /**
   * Prepares for cascades from a table's rows. It must be called before the first of them, and
   * again once the followed tables have changed.
   */
  public Overlaps expect(TableName parent, boolean deletes) {
    Set<ForeignKeyGraph.Step> steps = graph().stepsFrom(parent, deletes, List.of());
    tables.cascadedInto(parent);
    steps.forEach(step -> tables.cascadedInto(step.table()));
    return Overlaps.of(graph(), parent, deletes);
  }

  /** Has the sink carry out an edit that comes from a delete or an update in a parent. */
  public void apply(TableName parent, boolean deletes, RowEdit edit) {
    Map<TableName, String> obstacles = tables.sink().cascade(graph(), edit);
    if (!obstacles.isEmpty()) {
      new TreeMap<>(obstacles)
          .forEach(
              (table, obstacle) ->
                  tables.lost(table, cause(parent, deletes) + ", and " + obstacle));
    }
  }

  /** Gives up the tables that a cascade through one reference may have reached. */
  public void blocked(Reference reference, boolean deletes, String obstacle, Overlaps overlaps) {
    TableName parent = reference.key().parent();
    Set<TableName> reached = new TreeSet<>();
    referencesTo(parent).stream()
        .filter(one -> one.child().equals(reference.child()) && one.key().equals(reference.key()))
        .flatMap(one -> graph.stepsThrough(one, deletes).stream())
        .forEach(step -> reached.add(step.table()));
    String cause = cause(parent, deletes) + ", and ";
    reached.forEach(table -> tables.lost(table, cause + obstacle));
    overlaps.spoiledBy(reached).forEach(table -> tables.lost(table, cause + Overlaps.SPOILED));
  }

  /** Handles a delete of a parent's rows that the log does not show. */
  public void deleted(TableName parent) {
    lose(referencesTo(parent).stream(), true, cause(parent, true));
  }

  /**
   * Handles an update of a parent's rows that the log does not show.
   *
   * @param changed says whether the column of that name may have changed
   */
  public void updated(TableName parent, Predicate<String> changed) {
    lose(
        referencesTo(parent).stream()
            .filter(reference -> reference.key().parentColumns().stream().anyMatch(changed)),
        false,
        cause(parent, false));
  }

  private static String cause(TableName parent, boolean deletes) {
    return (deletes ? "a delete in " : "a change of a key in ")
        + parent
        + " may have cascaded to it";
  }

  /**
   * Handles DDL that may have changed a table's foreign keys.
   *
   * @param loosened whether it may have dropped or renamed foreign keys, or what they refer to. The
   *     present catalog then says nothing about the cascades that ran before this DDL.
   */
  public void redefined(TableName table, boolean loosened) {
    List<Reference> references = referencesTo(table);
    boolean lookedUp =
        (fromCatalog.containsKey(table) && tables.schema(table).isEmpty())
            || references.stream().anyMatch(reference -> childOf(reference).isEmpty());
    if (loosened && lookedUp) {
      loseDescendants(table, "the foreign keys that cascade to it through " + table + " changed");
    }
    if (lookedUp || fromCatalog.containsKey(table)) {
      fromCatalog.clear();
      tables.invalidate();
    }
  }

  /**
   * Handles a table's new name, before any schema has it. The catalog has the foreign keys of
   * unfollowed tables under their present names, so earlier cascades may have gone unseen.
   *
   * @param last its name after the whole statement
   */
  public void renaming(TableName from, TableName to, TableName last) {
    boolean hasUnfollowedChild =
        Stream.of(from, to)
            .flatMap(name -> referencesTo(name).stream())
            .anyMatch(one -> childOf(one).isEmpty());
    boolean wasLookedUp = fromCatalog.containsKey(from) && tables.schema(from).isEmpty();
    boolean mayHaveParents =
        wasLookedUp
            && lookups
                .foreignKeys(last)
                .map(keys -> keys.stream().anyMatch(ForeignKey::cascades))
                .orElse(true);
    if (!isUnversioned(from)
        && !referencesTo(from).isEmpty()
        && lookups
            .rowEnd(from)
            .filter(end -> !end.equals(lookups.rowEnd(last).orElse("")))
            .isPresent()) {
      // Another table has the old name by now, and the catalog has answered for that one.
      versioningChanged(from);
    }
    for (TableName name : List.of(from, to)) {
      redefined(name, hasUnfollowedChild || mayHaveParents);
    }
    lookups.brokenKeys().renamed(from, to);
  }

  /**
   * Handles an ALTER that may make MySQL stop cascading from a table. Any table whose keys are not
   * known at this point of the log may be its child, unless the catalog rules that out.
   *
   * @param affected says which of the keys to the table that may happen to
   */
  public void mayStopCascading(TableName parent, Predicate<ForeignKey> affected) {
    Predicate<TableSchema> isChild =
        table ->
            table.foreignKeys().stream()
                .anyMatch(key -> key.parent().equals(parent) && affected.test(key));
    tables
        .names()
        .filter(
            table ->
                tables
                    .schema(table)
                    .map(isChild::test)
                    .orElseGet(() -> mayHaveKey(table, affected)))
        .forEach(child -> lookups.brokenKeys().add(child, parent));
    tables.invalidate();
  }

  /** The catalog shows no keys of a table that has got another name since. */
  private boolean mayHaveKey(TableName unfollowed, Predicate<ForeignKey> wanted) {
    return lookups
        .foreignKeys(unfollowed)
        .map(keys -> keys.isEmpty() || keys.stream().anyMatch(wanted))
        .orElse(true);
  }

  /** Handles DDL after which the server has loaded a table's keys anew, or has dropped them. */
  public void keysReloaded(TableName child) {
    if (lookups.brokenKeys().clear(child)) {
      tables.invalidate();
    }
  }

  private Reference unlessBroken(Reference reference) {
    TableName child = reference.child();
    ForeignKey key = reference.key();
    if (!lookups.brokenKeys().has(child, key.parent())) {
      return reference;
    }
    String obstacle =
        "MySQL may have stopped cascading when an ALTER renamed "
            + key.parent()
            + " or a column of it. To end these copies, run ALTER TABLE "
            + child
            + " FORCE";
    return Reference.blocked(child, key, reference.parentIds(), obstacle);
  }

  private void loseDescendants(TableName parent, String reason) {
    ForeignKeyGraph known = graph;
    lose(
        Stream.of(true, false)
            .flatMap(deletes -> known.stepsFrom(parent, deletes, List.of()).stream()),
        reason);
  }

  private void lose(Stream<Reference> references, boolean deletes, String reason) {
    ForeignKeyGraph known = graph;
    lose(references.flatMap(reference -> known.stepsThrough(reference, deletes).stream()), reason);
  }

  private void lose(Stream<ForeignKeyGraph.Step> steps, String reason) {
    steps
        .map(ForeignKeyGraph.Step::table)
        .sorted()
        .toList()
        .forEach(child -> tables.lost(child, reason));
  }

  private ForeignKeyGraph graph() {
    if (generation != tables.generation()) {
      rebuild();
      generation = tables.generation();
      // A parent that could not be read is looked up again next time, when the grant may exist.
      List<TableName> unreadable =
          fromCatalog.keySet().stream()
              .filter(table -> Optional.empty().equals(fromCatalog.get(table)))
              .toList();
      unreadable.forEach(fromCatalog::remove);
      for (TableName table : unreadable) {
        loseDescendants(
            table,
            "its parent %s cannot be watched: it is damaged, or the SELECT privilege on it is missing"
                .formatted(table));
      }
    }
    return graph;
  }

  private void rebuild() {
    Map<List<Object>, Built> earlier = new HashMap<>(built);
    built.clear();
    Map<TableName, List<Reference>> byParent = new HashMap<>();
    Deque<TableName> toVisit = new ArrayDeque<>();
    tables.all().stream()
        .filter(table -> !table.foreignKeys().isEmpty())
        .forEach(table -> toVisit.add(table.name()));
    Set<TableName> visited = new HashSet<>(toVisit);
    while (!toVisit.isEmpty()) {
      TableName child = toVisit.remove();
      List<ForeignKey> keys =
          tables
              .schema(child)
              .map(TableSchema::foreignKeys)
              .or(() -> fromCatalog.computeIfAbsent(child, lookups::foreignKeys))
              .orElse(List.of());
      for (ForeignKey key : keys) {
        if (key.cascades()) {
          byParent
              .computeIfAbsent(key.parent(), unused -> new ArrayList<>())
              .add(unlessBroken(reference(child, key, earlier)));
          if (visited.add(key.parent())) {
            toVisit.add(key.parent());
          }
        }
      }
    }
    Map<TableName, TableSchema> followed = new HashMap<>();
    byParent
        .keySet()
        .forEach(name -> tables.schema(name).ifPresent(one -> followed.put(name, one)));
    CascadeOrder order = new CascadeOrder(followed, lookups::ordersKeysByName);
    byParent.values().forEach(some -> some.sort(order.comparator()));
    graph = new ForeignKeyGraph(byParent, order::precedes);
    parents.clear();
    parents.addAll(byParent.keySet());
  }

  private Reference reference(TableName child, ForeignKey key, Map<List<Object>, Built> earlier) {
    List<Optional<TableSchema>> schemas =
        List.of(tables.schema(child), tables.schema(key.parent()));
    Built known = earlier.get(List.of(child, key));
    if (known == null || !known.schemas().equals(schemas)) {
      known = new Built(schemas, reference(child, key));
    }
    built.put(List.of(child, key), known);
    return known.reference();
  }

  private Reference reference(TableName child, ForeignKey key) {
    List<Column> columns =
        tables.schema(key.parent()).map(one -> referenced(one, key)).orElse(List.of());
    List<Integer> ids = columns.stream().map(Column::id).toList();
    String absent =
        tables.selection().selects(child)
            ? " in between is waiting for its copy"
            : " in between is not selected";
    return tables
        .schema(child)
        .map(
            schema ->
                References.of(schema, key, columns, ids, this::collation, lookups.evaluator()))
        .orElseGet(() -> Reference.blocked(child, key, ids, child + absent));
  }

  /** Returns no columns unless the parent has them all. */
  private static List<Column> referenced(TableSchema parent, ForeignKey key) {
    List<Column> found =
        key.parentColumns().stream()
            .flatMap(
                name -> parent.columns().stream().filter(one -> one.name().equalsIgnoreCase(name)))
            .toList();
    return found.size() == key.parentColumns().size() ? found : List.of();
  }

  private Optional<Collation> collation(String name) {
    return collations.computeIfAbsent(name, lookups::collation);
  }
}
