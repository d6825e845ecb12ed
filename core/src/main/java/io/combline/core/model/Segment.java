package io.combline.core.model;

import java.util.List;
import java.util.stream.Stream;

/**
 * A folder of staging files in a version.
 *
 * @param id the number of the commit that opened it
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
    LineStatistics statistics,
    boolean closed,
    List<DataFile> files) {
  public Segment {
    files = List.copyOf(files);
  }

  /** Makes a segment of whose lines it is only known whether some are partial rows. */
  public Segment(
      long id,
      int version,
      long openedAtMillis,
      long lines,
      long bytes,
      boolean partial,
      boolean closed,
      List<DataFile> files) {
    this(id, version, openedAtMillis, lines, bytes, LineStatistics.unknown(partial), closed, files);
  }

  public static Segment empty(long id, int version, long openedAtMillis) {
    return new Segment(
        id, version, openedAtMillis, 0, 0, LineStatistics.NO_LINES, false, List.of());
  }

  public Segment plus(DataFile file, LineStatistics ofFile) {
    return new Segment(
        id,
        version,
        openedAtMillis,
        lines + file.rows(),
        bytes + file.bytes(),
        statistics.and(ofFile),
        closed,
        Stream.concat(files.stream(), Stream.of(file)).toList());
  }

  public Segment close() {
    return new Segment(id, version, openedAtMillis, lines, bytes, statistics, true, files);
  }

  /** Whether it has partial rows. */
  public boolean partial() {
    return statistics.partial();
  }
}
