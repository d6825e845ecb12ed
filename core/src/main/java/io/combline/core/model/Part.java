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
}
