package io.combline.core.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * A folder of staging files in a version.
 *
 * @param id the number of the commit that opened it
 * @param partial whether it has partial rows
 * @param closed whether new blocks go to another segment, so that this one can be merged
 * @param files its files in the order of their commits. Their rows and bytes add up to the
 *     segment's
 */
public record Segment(
    long id,
    int version,
    long openedAtMillis,
    long lines,
    long bytes,
    boolean partial,
    boolean closed,
    List<DataFile> files) {
  public Segment {
    files = List.copyOf(files);
  }

  public static Segment empty(long id, int version, long openedAtMillis) {
    return new Segment(id, version, openedAtMillis, 0, 0, false, false, List.of());
  }

  public Segment plus(DataFile file, boolean hasPartialRows) {
    return new Segment(
        id,
        version,
        openedAtMillis,
        lines + file.rows(),
        bytes + file.bytes(),
        partial || hasPartialRows,
        closed,
        Stream.concat(files.stream(), Stream.of(file)).toList());
  }

  public Segment close() {
    return new Segment(id, version, openedAtMillis, lines, bytes, partial, true, files);
  }
}
