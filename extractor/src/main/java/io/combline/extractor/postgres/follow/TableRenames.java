package io.combline.extractor.postgres.follow;

import io.combline.core.model.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/** Finds the followed tables that the catalog has under other names, and keeps those to rename. */
final class TableRenames {
  record Step(TableName from, TableName to) {}

  private final Map<TableName, TableName> newByOld = new TreeMap<>();
  private final Map<TableName, TableName> oldByNew = new HashMap<>();

  /**
   * @param followed the id of each followed table
   * @param catalog the name of each selected table
   */
  TableRenames(Map<TableName, Long> followed, Map<Long, TableName> catalog) {
    followed.forEach(
        (old, oid) -> {
          TableName now = catalog.get(oid);
          // A copy may have begun under the new name before a poll saw that name.
          if (now != null
              && !oid.equals(followed.get(now))
              && oldByNew.putIfAbsent(now, old) == null) {
            newByOld.put(old, now);
          }
        });
  }

  /**
   * Returns the name so far of the table that has this name now, unless that table is a new one.
   */
  Optional<TableName> formerName(TableName now) {
    return Optional.ofNullable(oldByNew.getOrDefault(now, newByOld.containsKey(now) ? null : now));
  }

  /** Returns the new name of each table that has yet to get it. */
  Map<TableName, TableName> waiting() {
    return Collections.unmodifiableMap(newByOld);
  }

  /**
   * Removes one table's rename, if it has one, and those that must come first to free its new name.
   * Returns them in an order in which each takes a free name.
   */
  List<Step> take(TableName table) {
    List<Step> steps = new ArrayList<>();
    TreeMap<TableName, TableName> left = new TreeMap<>();
    for (TableName old = table; newByOld.containsKey(old); ) {
      TableName now = newByOld.remove(old);
      left.put(old, now);
      old = now;
    }
    while (!left.isEmpty()) {
      TableName from =
          left.keySet().stream()
              .filter(old -> !left.containsKey(left.get(old)))
              .findFirst()
              .orElseGet(left::firstKey);
      TableName to = Objects.requireNonNull(left.remove(from));
      if (left.containsKey(to)) {
        // The tables trade names, so one steps aside. The server allows no name this long.
        TableName aside = new TableName(from.schema(), from.table() + "_".repeat(64));
        left.put(aside, to);
        to = aside;
      }
      steps.add(new Step(from, to));
    }
    return steps;
  }
}
