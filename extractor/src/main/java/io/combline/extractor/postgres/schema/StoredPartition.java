package io.combline.extractor.postgres.schema;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.stream.Stream;

/**
 * What is stored of a partition at any level, so that its rows can be found after it is gone.
 *
 * @param attachment differs each time that it is attached to its parent
 * @param file its file number, which is "0" if it has partitions of its own
 * @param since is {@link #OLD} unless the log may still have transactions from before it was
 *     attached. Its rows then count from this position
 * @param bound its bounds as the server prints them, or "" if format 1 stored the table
 */
public record StoredPartition(
    long oid, String attachment, long parent, String file, long since, String bound) {

  public static final long OLD = -1;

  private static final String SEPARATOR = ":";

  static StoredPartition of(Relation partition) {
    return new StoredPartition(
        partition.oid(),
        partition.attachment(),
        partition.parent(),
        partition.file(),
        OLD,
        partition.bound());
  }

  static List<StoredPartition> parseAll(String entries) {
    return entries.isEmpty()
        ? List.of()
        : Stream.of(entries.split(" ", -1)).map(StoredPartition::parse).toList();
  }

  private static StoredPartition parse(String entry) {
    String[] fields = entry.split(SEPARATOR, -1);
    long oid = Long.parseLong(fields[0]);
    return fields.length == 2
        ? new StoredPartition(oid, fields[1], 0, "", OLD, "")
        : new StoredPartition(
            oid,
            fields[1],
            Long.parseLong(fields[2]),
            fields[3],
            Long.parseLong(fields[4]),
            URLDecoder.decode(fields[5], StandardCharsets.UTF_8));
  }

  /** Returns the stored text, which has no spaces. */
  String entry() {
    return String.join(
        SEPARATOR,
        Long.toString(oid),
        attachment,
        Long.toString(parent),
        file,
        Long.toString(since),
        URLEncoder.encode(bound, StandardCharsets.UTF_8));
  }

  /** Returns whether both are one relation, which was not detached in between. */
  public boolean isSameAs(StoredPartition other) {
    return oid == other.oid && attachment.equals(other.attachment);
  }

  public boolean isLeaf() {
    return !file.equals("0");
  }

  public boolean isDefault() {
    return bound.equals("DEFAULT");
  }

  public boolean isRecent() {
    return since != OLD;
  }

  public StoredPartition withSince(long lsn) {
    return new StoredPartition(oid, attachment, parent, file, lsn, bound);
  }
}
