package io.combline.extractor.mysql.partition;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.StoredPartitioning;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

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

  /**
   * Maps each partition's name to whether it is a suspect even if its table is not copied again.
   */
  private final Map<TableName, Map<String, Boolean>> suspects = new HashMap<>();

  public void suspect(TableName table, String partition) {
    add(table, partition, true);
  }

  /**
   * Notes a partition that is a suspect only if a search of our copy makes the table be copied
   * again.
   */
  public void suspectIfCopied(TableName table, String partition) {
    add(table, partition, false);
  }

  private synchronized void add(TableName table, String partition, boolean anyway) {
    suspects
        .computeIfAbsent(table, unused -> new TreeMap<>())
        .merge(fold(partition), anyway, Boolean::logicalOr);
  }

  /** Takes over the names that a stored schema has. */
  public void recall(TableSchema table) {
    StoredPartitioning.of(table).suspects().forEach(name -> suspect(table.name(), name));
  }

  /** Notes that partitions were dropped or truncated. */
  public synchronized void emptied(TableName table, List<String> partitions) {
    if (suspects.containsKey(table)) {
      partitions.stream().map(MisplacedRows::fold).forEach(suspects.get(table).keySet()::remove);
    }
  }

  public synchronized void emptied(TableName table) {
    suspects.remove(table);
  }

  public synchronized void renamed(TableName from, TableName to) {
    Map<String, Boolean> names = suspects.remove(from);
    if (names != null) {
      suspects.put(to, names);
    }
  }

  /** Returns whether a table still has one of its suspect partitions. */
  public boolean anyIn(TableName table, Partitioning partitioning) {
    return names(table, false).stream()
        .anyMatch(
            name ->
                name.equals(IN_DEFAULT)
                    ? partitioning.defaultPartition().isPresent()
                    : partitioning.has(name));
  }

  /** Returns a followed table's schema with the names of its suspect partitions. */
  public TableSchema notedIn(TableSchema table) {
    return withNames(table, names(table.name(), false));
  }

  /** Does the same for a schema from the catalog, with which a new copy may begin. */
  public TableSchema notedInCopy(TableSchema table) {
    return withNames(table, names(table.name(), true));
  }

  private static TableSchema withNames(TableSchema table, List<String> names) {
    StoredPartitioning stored = StoredPartitioning.of(table);
    return names.equals(stored.suspects()) ? table : stored.withSuspects(names).applyTo(table);
  }

  private synchronized List<String> names(TableName table, boolean copied) {
    return suspects.getOrDefault(table, Map.of()).entrySet().stream()
        .filter(entry -> copied || entry.getValue())
        .map(Map.Entry::getKey)
        .toList();
  }

  private static String fold(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
