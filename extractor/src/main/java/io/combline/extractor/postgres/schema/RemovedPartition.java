package io.combline.extractor.postgres.schema;

import io.combline.core.model.TableSchema;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A partition that the catalog no longer has, but whose rows are still in the copy, since the log
 * may be at a point before it was dropped or detached.
 *
 * @param until a log position after the poll that found it gone
 * @param path the partitions from the table's top level down to this one
 * @param beside the partitions whose bounds a DEFAULT partition on that path leaves out
 * @param leaves the relations that held its rows
 */
public record RemovedPartition(
    long until,
    List<StoredPartition> path,
    List<StoredPartition> beside,
    List<StoredPartition> leaves) {
  private static final String ATTRIBUTE = "removedPartitions";

  /** Returns a table's removed partitions, in the order in which polls found them. */
  public static List<RemovedPartition> of(TableSchema schema) {
    String stored = schema.attributes().get(ATTRIBUTE);
    return stored == null
        ? List.of()
        : Stream.of(stored.split("\\|", -1)).map(RemovedPartition::parse).toList();
  }

  private static RemovedPartition parse(String entry) {
    String[] fields = entry.split(";", -1);
    return new RemovedPartition(
        Long.parseLong(fields[0]),
        StoredPartition.parseAll(fields[1]),
        StoredPartition.parseAll(fields[2]),
        StoredPartition.parseAll(fields[3]));
  }

  /** Returns a table's attributes with these as its removed partitions. */
  public static Map<String, String> store(
      List<RemovedPartition> removed, Map<String, String> others) {
    Map<String, String> attributes = new HashMap<>(others);
    attributes.remove(ATTRIBUTE);
    if (!removed.isEmpty()) {
      attributes.put(
          ATTRIBUTE,
          removed.stream().map(RemovedPartition::entry).collect(Collectors.joining("|")));
    }
    return attributes;
  }

  private String entry() {
    return Stream.of(path, beside, leaves)
        .map(list -> list.stream().map(StoredPartition::entry).collect(Collectors.joining(" ")))
        .collect(Collectors.joining(";", until + ";", ""));
  }

  /** Returns this without the bounds of a new partition beside a DEFAULT one on its path. */
  public RemovedPartition leavingOut(StoredPartition added) {
    return new RemovedPartition(
        until,
        path,
        Stream.concat(beside.stream(), Stream.of(added.withSince(StoredPartition.OLD))).toList(),
        leaves);
  }
}
