package io.combline.extractor.mysql.partition;

import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.Constants;
import io.combline.extractor.mysql.schema.StoredPartitioning;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Remembers the partitions that may hold rows which belong in others, as after an exchange WITHOUT
 * VALIDATION. A row's values then do not say which partition has it.
 *
 * <p>The catalog does not show this, so the names are kept here, and are stored in a table's
 * schemas whether or not it is stale. Any thread may call it.
 */
public final class MisplacedRows {
  /** Stands for the DEFAULT partition, whatever its name. */
  public static final String IN_DEFAULT = "";

  /** Follows a name that may be a subpartition's. No name in the server ends like this. */
  private static final String MAYBE_SUBPARTITION = " ";

  /**
   * Maps each partition's name to whether it is a suspect even if its table is not copied again.
   */
  private final Map<TableName, Map<String, Boolean>> suspects = new HashMap<>();

  public void suspect(TableName table, String partition) {
    add(table, partition, true);
  }

  /** Notes a name that is not among the known partitions, as that of a subpartition is not. */
  public void suspectUnknown(TableName table, String name) {
    suspect(table, name + MAYBE_SUBPARTITION);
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
  public void recall(TableName table, TableSchema stored) {
    StoredPartitioning.of(stored).suspects().forEach(name -> suspect(table, name));
  }

  /** Does the same for a schema that the log follows, and forgets the subpartitions it lacks. */
  public synchronized void follow(TableSchema table) {
    recall(table.name(), table);
    // Only the catalog's own spelling has the subpartitions.
    String clause = fold(StoredPartitioning.of(table).clause());
    if (clause.contains("\nsubpartition by ") && suspects.containsKey(table.name())) {
      suspects.get(table.name()).keySet().removeIf(name -> isGone(name, clause));
    }
  }

  /** The clause leaves out the names that the server makes up, such as p1sp0 within p1. */
  private static boolean isGone(String name, String clause) {
    String stem = name.replaceFirst("(sp\\d+)?" + MAYBE_SUBPARTITION + "$", "");
    return name.endsWith(MAYBE_SUBPARTITION)
        && stem.matches("\\w+")
        && Constants.isAscii(clause)
        && !Pattern.compile("partition `?" + stem + "(sp\\d+)?\\b")
            .matcher(clause.replace('"', '`'))
            .find();
  }

  /** Notes that partitions were dropped or truncated. */
  public synchronized void emptied(TableName table, List<String> partitions) {
    if (suspects.containsKey(table)) {
      for (String name : partitions) {
        suspects.get(table).remove(fold(name));
        suspects.get(table).remove(fold(name) + MAYBE_SUBPARTITION);
      }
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
  public boolean anyIn(TableName table, PartitionScheme partitioning) {
    return names(table, false).stream()
        .anyMatch(
            name ->
                name.equals(IN_DEFAULT)
                    ? partitioning.defaultPartition().isPresent()
                    : name.endsWith(MAYBE_SUBPARTITION) || partitioning.has(name));
  }

  /** Returns a followed table's schema with the names of its suspect partitions. */
  public TableSchema notedIn(TableSchema table) {
    return notedIn(table.name(), table, false);
  }

  /** Does the same for a schema from the catalog, with which a new copy may begin. */
  public TableSchema notedInCopy(TableSchema table) {
    return notedIn(table.name(), table, true);
  }

  /** Does either for a stored schema, which may have a former name of its table. */
  public TableSchema notedIn(TableName name, TableSchema table, boolean copied) {
    List<String> names = names(name, copied);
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
