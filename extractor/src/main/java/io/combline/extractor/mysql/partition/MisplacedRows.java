package io.combline.extractor.mysql.partition;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.StoredPartitioning;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * Remembers the partitions that may hold rows which belong in others, as after an exchange WITHOUT
 * VALIDATION. A row's values then do not say which partition has it.
 *
 * <p>The catalog does not show this, so the names are kept here while a table is copied again, and
 * are then stored in its new schema. Any thread may call it.
 */
public final class MisplacedRows {
  /** Stands for the DEFAULT partition, whatever its name. */
  public static final String IN_DEFAULT = "";

  private final Map<TableName, Set<String>> suspects = new HashMap<>();

  public synchronized void suspect(TableName table, String partition) {
    suspects.computeIfAbsent(table, unused -> new TreeSet<>()).add(fold(partition));
  }

  /** Takes over the names that a stored schema has. */
  public void recall(TableSchema table) {
    StoredPartitioning.of(table).suspects().forEach(name -> suspect(table.name(), name));
  }

  /** Notes that partitions were dropped or truncated. */
  public synchronized void emptied(TableName table, List<String> partitions) {
    if (suspects.containsKey(table)) {
      partitions.stream().map(MisplacedRows::fold).forEach(suspects.get(table)::remove);
    }
  }

  public synchronized void emptied(TableName table) {
    suspects.remove(table);
  }

  public synchronized void renamed(TableName from, TableName to) {
    suspects.getOrDefault(from, Set.of()).stream().toList().forEach(name -> suspect(to, name));
    suspects.remove(from);
  }

  /** Returns whether a table still has one of its suspect partitions. */
  public boolean anyIn(TableName table, Partitioning partitioning) {
    return names(table).stream()
        .anyMatch(
            name ->
                name.equals(IN_DEFAULT)
                    ? partitioning.defaultPartition().isPresent()
                    : partitioning.has(name));
  }

  /** Returns a schema that stores the names of its table's suspect partitions. */
  public TableSchema notedIn(TableSchema table) {
    StoredPartitioning stored = StoredPartitioning.of(table);
    List<String> names = names(table.name());
    return names.equals(stored.suspects()) ? table : stored.withSuspects(names).applyTo(table);
  }

  private synchronized List<String> names(TableName table) {
    return List.copyOf(suspects.getOrDefault(table, Set.of()));
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
