package io.combline.extractor.mysql.schema;

import io.combline.core.model.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The facts about a table's partitions that are stored in its attributes.
 *
 * @param clause the SQL that follows PARTITION BY. It is empty if the table has no RANGE or LIST
 *     partitions, or if they are not known
 * @param suspects the names of the partitions that may hold rows which belong in others
 */
public record StoredPartitioning(String clause, List<String> suspects) {
  private static final String CLAUSE = "partitioning";
  private static final String SUSPECTS = "suspectPartitions";
  private static final String SEPARATOR = "\0";
  private static final Pattern IN_DEFINITION =
      Pattern.compile("(?s)\n(?:/\\*!\\d+)? PARTITION BY ((?:RANGE|LIST) .*\\))(?: \\*/)?$");

  public static StoredPartitioning of(TableSchema table) {
    String suspects = table.attributes().get(SUSPECTS);
    return new StoredPartitioning(
        table.attributes().getOrDefault(CLAUSE, ""),
        suspects == null ? List.of() : List.of(suspects.split(SEPARATOR, -1)));
  }

  /** Reads the result of SHOW CREATE TABLE. */
  static StoredPartitioning ofDefinition(String definition) {
    Matcher found = IN_DEFINITION.matcher(definition);
    return new StoredPartitioning(found.find() ? found.group(1) : "", List.of());
  }

  public StoredPartitioning withClause(String changed) {
    return new StoredPartitioning(changed, suspects);
  }

  public StoredPartitioning withSuspects(List<String> changed) {
    return new StoredPartitioning(clause, changed);
  }

  /** Returns these attributes together with a table's others. */
  Map<String, String> addedTo(Map<String, String> others) {
    Map<String, String> attributes = new HashMap<>(others);
    if (!clause.isEmpty()) {
      attributes.put(CLAUSE, clause);
    }
    if (!suspects.isEmpty()) {
      attributes.put(SUSPECTS, String.join(SEPARATOR, suspects));
    }
    return attributes;
  }

  public TableSchema applyTo(TableSchema table) {
    Map<String, String> others = new HashMap<>(table.attributes());
    others.remove(CLAUSE);
    others.remove(SUSPECTS);
    return table.withAttributes(addedTo(others));
  }
}
