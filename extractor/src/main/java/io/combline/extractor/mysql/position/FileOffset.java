package io.combline.extractor.mysql.position;

import java.util.Comparator;

/** A byte offset in one of a server's log files. */
public record FileOffset(String file, long offset) implements Comparable<FileOffset> {
  /** The offset of a file's first event. */
  public static final int FILE_START = 4;

  /** A request for the log has four bytes for its offset. */
  public static final long LAST_REQUESTABLE = (1L << 32) - 1;

  private static final Comparator<FileOffset> ORDER =
      Comparator.comparingLong(FileOffset::fileNumber).thenComparingLong(FileOffset::offset);

  public long fileNumber() {
    return Long.parseLong(file, file.lastIndexOf('.') + 1, file.length(), 10);
  }

  public boolean isBefore(FileOffset other) {
    return compareTo(other) < 0;
  }

  @Override
  public int compareTo(FileOffset other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return file + ":" + offset;
  }
}
