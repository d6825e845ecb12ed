package io.combline.extractor.mysql.event;

import static io.combline.extractor.mysql.server.RowTooLargeException.MAX_ROW_BYTES;

import java.util.Arrays;
import java.util.zip.CRC32;

/** One event without its checksum. A reader reuses it, so it is valid until the next is read. */
public final class Event {
  static final int HEADER_BYTES = 19;
  static final int SIZE_AT = 9;
  static final int TYPE_AT = 4;
  static final int FLAGS_AT = 17;

  /** Parsing a statement takes many times its size. */
  static final int MAX_STATEMENT_BYTES = MAX_ROW_BYTES / 4;

  private static final int MAY_BE_IGNORED = 0x80;

  private final Bytes body = new Bytes(new byte[0]);
  private int start;
  private EventType type = EventType.UNKNOWN;

  void reset(byte[] bytes, int from, int end) {
    start = from;
    type = EventType.of(bytes[from + TYPE_AT] & 0xFF);
    body.reset(bytes, from + HEADER_BYTES, end);
    if (type == EventType.UNKNOWN && (flags() & MAY_BE_IGNORED) != 0) {
      type = EventType.IGNORABLE;
    }
  }

  public EventType type() {
    return type;
  }

  public int code() {
    return (int) header(TYPE_AT, 1);
  }

  /** Returns the event's time in seconds since 1970. */
  public long seconds() {
    return header(0, 4);
  }

  public long serverId() {
    return header(5, 4);
  }

  /**
   * Returns the low 32 bits of the offset just after the event, or zero if the server left it out.
   */
  long endOffset() {
    return header(13, 4);
  }

  int flags() {
    return (int) header(FLAGS_AT, 2);
  }

  private long header(int offset, int bytes) {
    return Bytes.littleEndian(body.array(), start + offset, bytes);
  }

  /** Returns a cursor at the start of what follows the header. */
  public Bytes body() {
    body.reset(body.array(), start + HEADER_BYTES, body.end());
    return body;
  }

  public int size() {
    return body.end() - start;
  }

  /** Returns the size that the header gives. */
  long statedSize() {
    return header(SIZE_AT, 4);
  }

  /**
   * Returns whether the event was too large to keep. Of a row event only the table's number and the
   * flags are then kept, and of a statement nothing.
   */
  public boolean isOversized() {
    return statedSize() > MAX_STATEMENT_BYTES
        && (type.hasRows()
            ? rowBytes() > MAX_ROW_BYTES
            : type.isQuery()
                || type == EventType.ANNOTATION
                || type == EventType.CONTEXT
                || type == EventType.IGNORABLE);
  }

  /** Returns the size of the row in a large row event, which always has just one row. */
  public long rowBytes() {
    return statedSize() / images();
  }

  /** Returns how many images a row event has of each row. An update has two: before and after. */
  public int images() {
    return (type == EventType.UPDATE_ROWS || type == EventType.PARTIAL_UPDATE_ROWS) ? 2 : 1;
  }

  /** Returns whether a row event is of version 2, whose header has a field of variable length. */
  public boolean hasExtraRowData() {
    return (code() >= 30 && code() <= 39) || code() >= 169;
  }

  /** Returns whether a row event is one of MariaDB's compressed ones, of either version. */
  public boolean hasCompressedRows() {
    return code() >= 166;
  }

  /** Returns a CRC of the event's bytes, whether or not the log has checksums. */
  public long fingerprint() {
    CRC32 crc = new CRC32();
    crc.update(body.array(), start, size());
    return crc.getValue();
  }

  public Event copy() {
    Event copy = new Event();
    copy.reset(Arrays.copyOfRange(body.array(), start, body.end()), 0, size());
    return copy;
  }
}
