package io.combline.extractor.mysql.event;

import io.combline.extractor.mysql.server.Server;
import java.util.Arrays;
import java.util.zip.CRC32;

/** One event without its checksum. A reader reuses it, so it is valid until the next is read. */
public final class Event {
  static final int HEADER_BYTES = 19;
  static final int SIZE_AT = 9;
  static final int TYPE_AT = 4;
  static final int FLAGS_AT = 17;

  private final Bytes body = new Bytes(new byte[0]);
  private int start;
  private EventType type = EventType.UNKNOWN;

  void reset(byte[] bytes, int from, int end) {
    start = from;
    type = EventType.of(bytes[from + TYPE_AT] & 0xFF);
    body.reset(bytes, from + HEADER_BYTES, end);
  }

  public EventType type() {
    return type;
  }

  public int code() {
    return (int) header(TYPE_AT, 1);
  }

  /** Since 1970. */
  public long seconds() {
    return header(0, 4);
  }

  public long serverId() {
    return header(5, 4);
  }

  /** The low 32 bits of the offset after it, or zero. */
  long endOffset() {
    return header(13, 4);
  }

  int flags() {
    return (int) header(FLAGS_AT, 2);
  }

  private long header(int offset, int bytes) {
    return Bytes.littleEndian(body.array(), start + offset, bytes);
  }

  /** What follows the header, from its start. */
  public Bytes body() {
    body.reset(body.array(), start + HEADER_BYTES, body.end());
    return body;
  }

  public int size() {
    return body.end() - start;
  }

  /** As its header gives it. */
  long statedSize() {
    return header(SIZE_AT, 4);
  }

  /**
   * Whether it was too large to keep, so that of rows only the table's number and flags are there.
   */
  public boolean isOversized() {
    return (type.hasRows() || type == EventType.ANNOTATION) && statedSize() > Server.MAX_ROW_BYTES;
  }

  /** Of its bytes, whether or not the log has checksums. */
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
