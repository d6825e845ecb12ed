package io.combline.core.model;

import java.util.List;

/**
 * A folder of Parquet files in a version's base. Its id is unique within the source.
 *
 * @param lowest no key in it is lower, as {@link SortKey} spells keys; empty if that is unknown
 * @param highest no key in it is higher
 * @param files its files, whose rows and bytes add up to the part's
 */
public record Part(
    long id,
    int version,
    long rows,
    long bytes,
    List<String> lowest,
    List<String> highest,
    List<DataFile> files) {
  public Part {
    lowest = List.copyOf(lowest);
    highest = List.copyOf(highest);
    files = List.copyOf(files);
  }
}
