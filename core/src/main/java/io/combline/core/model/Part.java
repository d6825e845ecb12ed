package io.combline.core.model;

import java.util.List;

/**
 * A folder of Parquet files in a version's base. Its id is unique within the source.
 *
 * @param lowest no key in it is lower, as {@link SortKey} spells keys; empty if that is unknown
 * @param highest no key in it is higher
 * @param files its files, whose rows and bytes add up to the part's
 * @param period that of all its rows, under its version's {@link Partitioning}; otherwise {@link
 *     Partitioning#MIXED}
 * @param rawBytes its size before compression; zero if that is unknown
 */
public record Part(
    long id,
    int version,
    long rows,
    long bytes,
    List<String> lowest,
    List<String> highest,
    List<DataFile> files,
    String period,
    long rawBytes) {
  /** What Hive assumes of a file whose raw size it does not know. */
  public static final int USUAL_COMPRESSION = 10;

  public Part {
    lowest = List.copyOf(lowest);
    highest = List.copyOf(highest);
    files = List.copyOf(files);
  }

  /** Makes a part whose rows may be of any period. */
  public Part(
      long id,
      int version,
      long rows,
      long bytes,
      List<String> lowest,
      List<String> highest,
      List<DataFile> files) {
    this(id, version, rows, bytes, lowest, highest, files, Partitioning.MIXED, 0);
  }

  public boolean hasPeriod() {
    return !period.equals(Partitioning.MIXED);
  }

  public Part withPeriod(String changed) {
    return new Part(id, version, rows, bytes, lowest, highest, files, changed, rawBytes);
  }

  public Part withRawBytes(long changed) {
    return new Part(id, version, rows, bytes, lowest, highest, files, period, changed);
  }

  /**
   * Estimates the size of its rows in memory. Parquet's encodings can make a column smaller than
   * its values, so each value counts for some bytes at least.
   */
  public long bytesInMemory(TableSchema schema) {
    long raw = rawBytes > 0 ? rawBytes : bytes * USUAL_COMPRESSION;
    return Math.max(raw, rows * schema.columns().size() * Long.BYTES);
  }
}
