package io.combline.core.model;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names that a source's tables have or may want, indexed so that {@link NameRule} can name one
 * more table without looking at all the others.
 */
public final class NameClaims {
  /**
   * One table's claim. A table that has no published name keeps a claim to its exact spelling.
   *
   * @param name the table's name after the user's renames
   */
  public record Claim(long tableId, TableName name, @Nullable PublishedName published) {}

  private final Map<String, Integer> databases = new HashMap<>();
  private final Map<String, Integer> schemasOfUnpublished = new HashMap<>();
  private final Map<TableName, Integer> publishedTables = new HashMap<>();
  private final Map<TableName, List<Claim>> bySpelling = new HashMap<>();

  /** For each schema, these are the databases of its published tables, by table id. */
  private final Map<String, NavigableMap<Long, List<String>>> databasesBySchema = new HashMap<>();

  public static NameClaims of(Collection<Table> tables) {
    NameClaims claims = new NameClaims();
    tables.forEach(one -> claims.add(new Claim(one.id(), one.name(), one.publishedName())));
    return claims;
  }

  public void add(Claim claim) {
    bySpelling.computeIfAbsent(claim.name(), name -> new ArrayList<>()).add(claim);
    count(claim, 1);
  }

  /** Adds a claim that outlasts its table's, to a name that belongs to someone else in Hive. */
  public void addForGood(Claim claim) {
    add(new Claim(Long.MAX_VALUE, claim.name(), claim.published()));
  }

  public void remove(Claim claim) {
    bySpelling.computeIfPresent(
        claim.name(), (name, claims) -> claims.remove(claim) && claims.isEmpty() ? null : claims);
    count(claim, -1);
  }

  private void count(Claim claim, int change) {
    PublishedName published = claim.published();
    String schema = claim.name().schema();
    if (published == null) {
      count(schemasOfUnpublished, schema, change);
      return;
    }
    count(databases, published.database(), change);
    count(publishedTables, new TableName(published.database(), published.table()), change);
    NavigableMap<Long, List<String>> byId =
        databasesBySchema.computeIfAbsent(schema, unused -> new TreeMap<>());
    if (change > 0) {
      byId.computeIfAbsent(claim.tableId(), id -> new ArrayList<>()).add(published.database());
    } else {
      byId.computeIfPresent(
          claim.tableId(),
          (id, names) -> names.remove(published.database()) && names.isEmpty() ? null : names);
    }
  }

  private static <K> void count(Map<K, Integer> counts, K key, int change) {
    counts.merge(key, change, (old, more) -> old + more == 0 ? null : old + more);
  }

  /**
   * Returns the database of each of a schema's published tables, beginning with the oldest table.
   */
  Stream<String> databasesOf(String schema) {
    return databasesBySchema.getOrDefault(schema, Collections.emptyNavigableMap()).values().stream()
        .flatMap(List::stream);
  }

  boolean hasDatabase(String database) {
    return databases.containsKey(database);
  }

  boolean hasUnpublishedTableIn(String schema) {
    return schemasOfUnpublished.containsKey(schema);
  }

  /** Whether a table other than {@code wanting} has that name in a database, or spells it so. */
  boolean hasTable(String database, String table, TableName wanting) {
    return publishedTables.containsKey(new TableName(database, table))
        || (!table.equals(wanting.table())
            && bySpelling.getOrDefault(new TableName(wanting.schema(), table), List.of()).stream()
                .map(Claim::published)
                .anyMatch(name -> name == null || !name.database().equals(database)));
  }
}
