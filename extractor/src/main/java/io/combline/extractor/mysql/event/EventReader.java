package io.combline.extractor.mysql.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.extractor.mysql.server.RowTooLargeException;
import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads events from a log connection. It verifies their checksums, unpacks compressed transactions,
 * and tracks the file and offset.
 */
public final class EventReader {
  private static final int CHECKSUM_BYTES = 4;
  private static final int ARTIFICIAL = 0x20;
  private static final int FILE_IN_USE = 1;
  private static final int VERSION_BYTES = 50;
  private static final int TABLE_AND_FLAGS_BYTES = 8;
  private static final long WRAP = 1L << 32;

  private final Packets packets;
  private final Bytes message = new Bytes(new byte[0]);
  private final Event event = new Event();
  private final CRC32 crc = new CRC32();
  private int checksumBytes = CHECKSUM_BYTES;
  private @Nullable TransactionPayload payload;
  private boolean payloadIsStreamed;
  private boolean lastWasPacked;
  private String file = "";
  private long offset;
  private long startOffset;
  private long fileCreated = -1;
  private String serverVersion = "";

  public EventReader(InputStream stream) {
    packets = new Packets(stream);
  }

  public String file() {
    return file;
  }

  /** Returns the offset just after the last event. */
  public long offset() {
    return offset;
  }

  /** Returns the offset at which the last event starts. */
  public long startOffset() {
    return startOffset;
  }

  /**
   * Returns when the file was created, in seconds since 1970. It is negative until the file's first
   * event is read.
   */
  public long fileCreated() {
    return fileCreated;
  }

  /** Returns the version of the server that wrote the file. */
  public String serverVersion() {
    return serverVersion;
  }

  /** Returns whether another event has begun to arrive. */
  public boolean hasBuffered() {
    return payload != null || packets.hasBuffered();
  }

  /** Waits a moment for another event, and returns whether one has begun to arrive. */
  public boolean poll() throws IOException {
    return hasBuffered() || packets.poll();
  }

  public Event next() throws IOException {
    if (payload == null) {
      if (packets.next(message)) {
        accept(message.array(), message.at(), message.end());
      } else {
        readLarge();
      }
    }
    TransactionPayload open = payload;
    lastWasPacked = open != null;
    if (open != null && open.next(event)) {
      payload = null;
      if (payloadIsStreamed) {
        finishStreamed();
      }
    }
    return event;
  }

  /** Returns the last event if it is a commit that a new connection could ask for by its offset. */
  public @Nullable Event lastCommit() {
    return event.type() == EventType.XID && !lastWasPacked ? event : null;
  }

  /** Reads on until an offset in the present file, and says whether an event ends there. */
  public boolean skipTo(long goal) throws IOException {
    while (fileCreated >= 0 && (payload != null || offset < goal)) {
      next();
    }
    return fileCreated >= 0 && offset == goal;
  }

  private void accept(byte[] bytes, int from, int end) throws IOException {
    int size = end - from;
    if (size < Event.HEADER_BYTES || Bytes.littleEndian(bytes, from + Event.SIZE_AT, 4) != size) {
      throw new DamagedLogException("an event's length is wrong");
    }
    boolean isFormat = EventType.of(bytes[from + Event.TYPE_AT] & 0xFF) == EventType.FORMAT;
    if (isFormat) {
      checksumBytes = bytes[end - CHECKSUM_BYTES - 1] == 0 ? 0 : CHECKSUM_BYTES;
      bytes[from + Event.FLAGS_AT] &= (byte) ~FILE_IN_USE;
    }
    int contentEnd = end - checksumBytes;
    if (checksumBytes > 0) {
      crc.reset();
      crc.update(bytes, from, contentEnd - from);
      requireChecksum(bytes, contentEnd);
    }
    event.reset(bytes, from, contentEnd);
    advance(size);
    switch (event.type()) {
      case ROTATE -> rotate(event.body());
      case FORMAT -> {
        Bytes body = event.body();
        body.skip(2);
        serverVersion = body.text(VERSION_BYTES).trim();
        fileCreated = event.seconds();
      }
      case PAYLOAD -> {
        Bytes body = event.body();
        payload =
            new TransactionPayload(
                new ByteArrayInputStream(bytes, body.at(), body.end() - body.at()));
        payloadIsStreamed = false;
      }
      default -> {}
    }
  }

  private void requireChecksum(byte[] bytes, int at) {
    if (crc.getValue() != Bytes.littleEndian(bytes, at, CHECKSUM_BYTES)) {
      throw new DamagedLogException("an event fails its checksum");
    }
  }

  private void readLarge() throws IOException {
    byte[] header = packets.readNBytes(Event.HEADER_BYTES);
    long size = Bytes.littleEndian(header, Event.SIZE_AT, 4);
    event.reset(header, 0, header.length);
    if (event.type() == EventType.PAYLOAD) {
      advance(size);
      crc.reset();
      crc.update(header);
      payload = new TransactionPayload(new CheckedInputStream(packets, crc));
      payloadIsStreamed = true;
      return;
    }
    if (event.isOversized()) {
      advance(size);
      crc.reset();
      crc.update(header);
      skipRows(event, header, new CheckedInputStream(packets, crc), size - checksumBytes);
      finishStreamed();
      return;
    }
    byte[] whole = complete(header, packets);
    requireEndOfMessage();
    accept(whole, 0, whole.length);
  }

  /** Reads the rest of an oversized event, and keeps only its start. */
  static void skipRows(Event event, byte[] header, InputStream in, long size) throws IOException {
    byte[] start = Arrays.copyOf(header, header.length + TABLE_AND_FLAGS_BYTES);
    in.readNBytes(start, header.length, TABLE_AND_FLAGS_BYTES);
    event.reset(start, 0, start.length);
    try {
      in.skipNBytes(size - start.length);
    } catch (EOFException e) {
      throw new DamagedLogException("an event is cut short");
    }
  }

  /** Reads the rest of an event whose header was already read. */
  static byte[] complete(byte[] header, InputStream in) throws IOException {
    long size = Bytes.littleEndian(header, Event.SIZE_AT, 4);
    if (size < header.length || size > 2L * RowTooLargeException.MAX_ROW_BYTES + 1) {
      throw new DamagedLogException("an event's length is wrong");
    }
    byte[] whole = Arrays.copyOf(header, (int) size);
    int rest = whole.length - header.length;
    if (in.readNBytes(whole, header.length, rest) != rest) {
      throw new DamagedLogException("an event is cut short");
    }
    return whole;
  }

  /**
   * Verifies the checksum of an event that was too large to buffer. This runs before the
   * transaction's last event is handed out, so nothing damaged can commit.
   */
  private void finishStreamed() throws IOException {
    byte[] checksum = packets.readNBytes(checksumBytes);
    if (checksum.length != checksumBytes) {
      throw new DamagedLogException("an event is cut short");
    }
    if (checksumBytes > 0) {
      requireChecksum(checksum, 0);
    }
    requireEndOfMessage();
  }

  private void requireEndOfMessage() throws IOException {
    if (packets.read() >= 0) {
      throw new DamagedLogException("an event's length is wrong");
    }
  }

  /**
   * Moves the offset past an event. MariaDB leaves the offset out of most events inside a
   * transaction, so their sizes are added instead.
   */
  private void advance(long size) {
    long stated = event.endOffset();
    if (event.type() == EventType.HEARTBEAT && !event.body().restEquals(file.getBytes(UTF_8))) {
      return;
    }
    if (stated != 0) {
      long end = offset - offset % WRAP + stated;
      offset = Math.max(offset, end < offset - WRAP / 2 ? end + WRAP : end);
    } else if (event.type() != EventType.FORMAT && (event.flags() & ARTIFICIAL) == 0) {
      offset += size;
    }
    startOffset = offset - size;
  }

  private void rotate(Bytes body) {
    offset = body.number(8);
    file = new String(body.takeRest(), UTF_8);
    fileCreated = -1;
    if (offset < 0 || !file.matches(".+\\.\\d{1,18}")) {
      throw new DamagedLogException("a rotation names no log file");
    }
  }
}
