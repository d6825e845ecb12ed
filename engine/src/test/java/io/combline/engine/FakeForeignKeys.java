package io.combline.engine;

import io.combline.core.model.ForeignKey;
import io.combline.core.model.ForeignKey.Action;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;

/**
 * The foreign keys of the {@link FakeDatabase}, which cascade row by row as InnoDB's do. Each
 * refers to the first column of whichever table has its parent's name. Rows without a parent are
 * allowed.
 */
final class FakeForeignKeys {
  private FakeForeignKeys() {}

  /** Returns at most one key, on the second column or now and then on the first. */
  static List<ForeignKey> choose(RandomGenerator random, TableName parent) {
    if (random.nextInt(3) == 0) {
      return List.of();
    }
    boolean onFirst = random.nextInt(5) == 0;
    List<Action> actions =
        onFirst
            ? List.of(Action.CASCADE)
            : List.of(Action.CASCADE, Action.CASCADE, Action.SET_NULL, Action.NONE);
    return List.of(
        new ForeignKey(
            "key",
            List.of(onFirst ? 1 : 2),
            parent,
            List.of("v1"),
            actions.get(random.nextInt(actions.size())),
            actions.get(random.nextInt(actions.size()))));
  }

  /**
   * Changes the children of a row, without logging that.
   *
   * @param after the row's new first value; null if it was deleted
   * @param path the tables that an update has come through
   * @return false if the source would refuse the statement
   */
  static boolean cascade(
      Map<TableName, Rows> tables,
      TableName parent,
      String before,
      String after,
      List<TableName> path) {
    for (TableName child : List.copyOf(tables.keySet())) {
      for (ForeignKey key : tables.get(child).schema().foreignKeys()) {
        if (key.parent().equals(parent) && !change(tables, child, key, before, after, path)) {
          return false;
        }
      }
    }
    return true;
  }

  private static boolean change(
      Map<TableName, Rows> tables,
      TableName child,
      ForeignKey key,
      String before,
      String after,
      List<TableName> path) {
    Action action = after == null ? key.onDelete() : key.onUpdate();
    int place = key.columns().get(0) - 1;
    TableSchema schema = tables.get(child).schema();
    while (action != Action.NONE) {
      Rows rows = tables.get(child).as(schema);
      List<String> row =
          rows.list().stream().filter(one -> one.get(place).equals(before)).findAny().orElse(null);
      if (row == null) {
        break;
      }
      tables.put(child, rows);
      rows.apply("D", schema, row);
      if (after == null && action == Action.CASCADE) {
        cascade(tables, child, row.get(0), null, path);
        continue;
      }
      List<String> changed = new ArrayList<>(row);
      changed.set(place, action == Action.CASCADE ? after : Rows.NULL);
      if (path.contains(child) || (place == 0 && rows.hasKey(after))) {
        return false;
      }
      rows.apply("I", schema, changed);
      List<TableName> longer = new ArrayList<>(path);
      longer.add(child);
      if (place == 0 && !cascade(tables, child, before, after, longer)) {
        return false;
      }
    }
    return true;
  }
}
