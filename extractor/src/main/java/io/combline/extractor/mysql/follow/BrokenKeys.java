package io.combline.extractor.mysql.follow;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * Remembers the foreign keys that MySQL lists but may no longer carry out. That happens when one
 * ALTER both renames and copies their parent, and after some renames of a referenced column. It
 * lasts until the server loads the child anew.
 *
 * <p>The catalog does not show this, so it is kept here, and is stored in a child's schemas whether
 * or not the child is stale. Any thread may call it.
 */
public final class BrokenKeys {
  private static final String ATTRIBUTE = "brokenKeysTo";
  private static final String SEPARATOR = "\0";

  /** Maps each child to the present names of those parents. */
  private final Map<TableName, Set<TableName>> parents = new HashMap<>();

  synchronized void add(TableName child, TableName parent) {
    parents.computeIfAbsent(child, unused -> new TreeSet<>()).add(parent);
  }

  synchronized boolean has(TableName child, TableName parent) {
    return parents.getOrDefault(child, Set.of()).contains(parent);
  }

  /** Returns whether the child had any. */
  synchronized boolean clear(TableName child) {
    return parents.remove(child) != null;
  }

  synchronized void renamed(TableName from, TableName to) {
    Set<TableName> own = parents.remove(from);
    if (own != null) {
      own.forEach(parent -> add(to, parent));
    }
    for (Set<TableName> some : parents.values()) {
      if (some.remove(from)) {
        some.add(to);
      }
    }
  }

  /** Returns a schema of a table, which may have a former name, with what is known of its keys. */
  public synchronized TableSchema notedIn(TableName table, TableSchema schema) {
    String names =
        parents.getOrDefault(table, Set.of()).stream()
            .map(parent -> parent.schema() + SEPARATOR + parent.table())
            .collect(Collectors.joining(SEPARATOR));
    if (names.equals(schema.attributes().getOrDefault(ATTRIBUTE, ""))) {
      return schema;
    }
    Map<String, String> attributes = new HashMap<>(schema.attributes());
    attributes.compute(ATTRIBUTE, (name, old) -> names.isEmpty() ? null : names);
    return schema.withAttributes(attributes);
  }

  /** Takes over what {@link #notedIn} has put in a stored schema. */
  public void recall(TableName table, TableSchema stored) {
    String[] names = stored.attributes().getOrDefault(ATTRIBUTE, "").split(SEPARATOR, -1);
    for (int i = 1; i < names.length; i += 2) {
      add(table, new TableName(names[i - 1], names[i]));
    }
  }
}
