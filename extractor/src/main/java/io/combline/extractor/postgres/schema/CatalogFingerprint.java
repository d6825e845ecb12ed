package io.combline.extractor.postgres.schema;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The parts of a table's catalog rows that are stored in order to notice DDL, which the log does
 * not show. They include the ids of the rows and of the transactions that wrote them, so even a
 * change that was undone shows.
 *
 * @param keyFile the file number of the key's index, or "" if it has none or that was not stored
 * @param published the result of {@link PublicationProof#entries}, or "" if the table is not
 *     published
 * @param columnRows each column's number and the transaction that last wrote its catalog row
 * @param partitions its partitions at every level
 * @param money the result of {@link PgTable#moneyFormat}, or "" if format 1 stored the table
 */
public record CatalogFingerprint(
    long oid,
    boolean partitioned,
    String key,
    String keyFile,
    String published,
    String files,
    Set<String> columnRows,
    List<StoredPartition> partitions,
    String money) {
  /** This and the next name the attributes that are stored with each column. */
  static final String TYPE = "type";

  public static final String DEFINITION = "definition";

  private static final String PARTITIONS = "partitions";

  public static CatalogFingerprint of(TableDescription description) {
    PgTable table = description.table();
    return new CatalogFingerprint(
        table.relation().oid(),
        table.partitioned(),
        table.key().map(PgTable.Index::id).orElse(""),
        table.key().map(PgTable.Index::file).orElse(""),
        description.proof().entries(),
        table.files(),
        table.attributes().stream().map(CatalogFingerprint::entry).collect(Collectors.toSet()),
        table.descendants().stream().map(StoredPartition::of).toList(),
        table.moneyFormat());
  }

  public static String entry(PgTable.Attribute column) {
    return column.number() + ":" + column.xmin();
  }

  /** Returns the id of a stored column's type. */
  public static long type(Column column) {
    return Long.parseLong(column.attributes().getOrDefault(TYPE, "0"));
  }

  public static CatalogFingerprint of(TableSchema schema) {
    Map<String, String> stored = schema.attributes();
    return new CatalogFingerprint(
        Long.parseLong(stored.getOrDefault("oid", "0")),
        Boolean.parseBoolean(stored.get("partitioned")),
        stored.getOrDefault("key", ""),
        stored.getOrDefault("keyFile", ""),
        stored.getOrDefault("published", ""),
        stored.getOrDefault("files", ""),
        split(stored.getOrDefault("columnRows", "")),
        StoredPartition.parseAll(stored.getOrDefault(PARTITIONS, "")),
        stored.getOrDefault("money", ""));
  }

  static Set<String> split(String text) {
    return text.isEmpty() ? Set.of() : Set.of(text.split(" ", -1));
  }

  /** Returns the ids of the table and of its partitions. */
  public List<Long> relations() {
    return Stream.concat(Stream.of(oid), partitions.stream().map(StoredPartition::oid)).toList();
  }

  /** Returns the one attribute that stores a table's partitions. */
  public static Map<String, String> attributeOf(List<StoredPartition> partitions) {
    return Map.of(
        PARTITIONS,
        partitions.stream().map(StoredPartition::entry).sorted().collect(Collectors.joining(" ")));
  }

  Map<String, String> toAttributes() {
    Map<String, String> attributes =
        new HashMap<>(
            Map.of(
                "oid",
                Long.toString(oid),
                "partitioned",
                Boolean.toString(partitioned),
                "key",
                key,
                "keyFile",
                keyFile,
                "published",
                published,
                "files",
                files,
                "columnRows",
                String.join(" ", new TreeSet<>(columnRows))));
    attributes.putAll(attributeOf(partitions));
    if (!money.isEmpty()) {
      attributes.put("money", money);
    }
    return attributes;
  }
}
