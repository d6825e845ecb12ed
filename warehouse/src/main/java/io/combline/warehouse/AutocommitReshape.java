package io.combline.warehouse;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * For the warehouses whose DDL commits by itself. A table that cannot simply be altered is swapped
 * for a new one, unless it has indexes, triggers or comments of MariaDB's users.
 */
final class AutocommitReshape extends Reshape {
  AutocommitReshape(Session session, ColumnChanges changes) {
    super(session, changes);
  }

  @Override
  List<Field> keepingRows(Slot table) {
    if (!isSimple() || !changes.dropped().isEmpty() || !changes.renamed().isEmpty()) {
      table.requireNoAccessPolicy();
    }
    if (isSimple()) {
      table.alter(
          () -> {
            // These come first, since a table cannot be without columns.
            changes.added().forEach(field -> addColumn(table, field));
            changes.dropped().forEach(field -> dropColumn(table, field));
            changes
                .renamed()
                .forEach(field -> renameColumn(table, changes.old(field).name(), field));
          });
      return changes.appended();
    }
    if (table.isReliedOn()) {
      Map<String, String> oldNames = new HashMap<>();
      changes.kept().forEach((field, old) -> oldNames.put(field.name(), old.name()));
      Map<String, String> comments = comments(table);
      table.alter(() -> redefine(table, oldNames, comments));
    } else {
      Slot second = table.place().createSecondTable(shape);
      second.refill(shape, changes.values(), table.qualified());
      second.execute("study-table");
      table.swapIn(second);
    }
    return shape.fields();
  }

  private boolean isSimple() {
    return changes.retyped().isEmpty()
        && !changes.changesKey()
        && !changes.reusesNames()
        && changes.keepsOrder()
        // Vertica sorts and spreads a table without a key by columns that it then cannot drop.
        && !(session.dialect() == Dialect.VERTICA
            && shape.key().isEmpty()
            && !changes.dropped().isEmpty());
  }

  @Override
  boolean replacesInTransaction() {
    return changes.sameColumns() && changes.keepsOrder();
  }

  @Override
  List<Field> replacingRows(Slot table, Slot second) {
    if (replacesInTransaction()) {
      moveRows(table, second);
      return changes.appended();
    }
    table.swapIn(second);
    return shape.fields();
  }

  /**
   * Empties a table of MariaDB's, and gives it the columns and rows of a second one. The caller has
   * put it out of its readers' sight.
   */
  void refill(Slot table, Slot second) {
    Map<String, String> comments = comments(table);
    table.alter(
        () -> {
          table.execute("truncate");
          redefine(table, sameNames(comments), comments);
          moveRows(table, second);
          table.execute("rebuild");
          table.execute("study-table");
        });
  }

  /** Throws, with the table untouched, if its indexes do not allow the new columns. */
  void rehearse(Slot table) {
    Slot trial = table.place().createLike(table);
    Map<String, String> comments = comments(table);
    redefine(trial, sameNames(comments), comments);
  }

  /** The catalog decides, since the ledger does not know the columns after a crash. */
  private Map<String, String> sameNames(Map<String, String> comments) {
    Map<String, String> names = new HashMap<>();
    shape.fields().stream()
        .map(Field::name)
        .filter(comments::containsKey)
        .forEach(name -> names.put(name, name));
    return names;
  }

  /** By the name of each column that the table has. */
  private Map<String, String> comments(Slot table) {
    Map<String, String> comments = new HashMap<>();
    session.query(
        "column-comments",
        Map.of(),
        row -> comments.put(row.getString(1), row.getString(2)),
        table.place().schema(),
        table.name());
    return comments;
  }

  private void redefine(Slot table, Map<String, String> oldNames, Map<String, String> comments) {
    Map<String, String> fills = new HashMap<>();
    shape.fields().stream()
        .filter(field -> !oldNames.containsKey(field.name()))
        .forEach(field -> fills.put(field.name(), changes.fill(field)));
    Map<String, String> carried = new HashMap<>();
    oldNames.forEach((name, old) -> carried.put(name, comments.getOrDefault(old, "")));
    List<String> dropped =
        comments.keySet().stream().filter(name -> !oldNames.containsValue(name)).toList();
    session.execute(
        "redefine",
        Map.of(
            "table", table.qualified(),
            "shape", shape,
            "dropped", dropped,
            "oldNames", oldNames,
            "comments", carried,
            "fills", fills));
  }
}
