package io.combline.extractor.mysql.event;

import io.combline.extractor.mysql.server.ReplicaConnection;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Set;

/**
 * Cuts the bytes of a log connection into messages, which are read in place from its buffer. A
 * message that is too large for the buffer is read from this object as an input stream.
 */
public final class Packets extends InputStream {
  private static final int BUFFER_BYTES = 1 << 19;
  private static final int HEADER_BYTES = 4;
  private static final int FULL_PACKET = 0xFFFFFF;
  private static final int END_OF_LOG = 0xFE;
  private static final int ERROR = 0xFF;
  private static final Set<Integer> DENIED = Set.of(1045, 1227);

  /** The server sends a heartbeat several times a second. */
  private static final Duration LONGEST_SILENCE = Duration.ofSeconds(30);

  private final InputStream in;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private int at;
  private int limit;
  private int sequence = 1;
  private long silentMillis;
  private int leftInPacket;
  private boolean continues;

  /**
   * @param in a stream whose reads time out after {@link ReplicaConnection#POLL_MILLIS}
   */
  public Packets(InputStream in) {
    this.in = in;
  }

  /** Returns false if the server's first answer refuses the request for lack of a privilege. */
  public boolean isPermitted() throws IOException {
    try {
      next(new Bytes(buffer));
      return true;
    } catch (com.github.shyiko.mysql.binlog.network.ServerException e) {
      return !DENIED.contains(e.getErrorCode());
    }
  }

  boolean hasBuffered() {
    return at < limit;
  }

  /** Waits for a moment for more bytes, and says whether some came. */
  boolean poll() throws IOException {
    if (at > 0) {
      System.arraycopy(buffer, at, buffer, 0, limit - at);
      limit -= at;
      at = 0;
    }
    try {
      int count = in.read(buffer, limit, buffer.length - limit);
      if (count < 0) {
        throw new EOFException("the server closed the connection");
      }
      limit += count;
      silentMillis = 0;
      return true;
    } catch (SocketTimeoutException e) {
      silentMillis += ReplicaConnection.POLL_MILLIS;
      if (silentMillis > LONGEST_SILENCE.toMillis()) {
        throw new IOException("no heartbeat came for " + LONGEST_SILENCE.toSeconds() + " s", e);
      }
      return false;
    }
  }

  /**
   * Points the cursor at the next message.
   *
   * @return false if the message is large, and must be read from this stream instead
   * @throws EOFException at the end of the log
   */
  boolean next(Bytes message) throws IOException {
    beginPacket();
    if (leftInPacket == 0) {
      throw new DamagedLogException("a packet is empty");
    }
    boolean fits = leftInPacket <= buffer.length;
    require(fits ? leftInPacket : 1);
    int kind = buffer[at] & 0xFF;
    if (kind == ERROR && fits) {
      throw ReplicaConnection.error(Arrays.copyOfRange(buffer, at, at + leftInPacket));
    }
    if (kind == END_OF_LOG) {
      throw new EndOfLogException();
    }
    if (kind != 0) {
      throw new DamagedLogException("a packet holds no event");
    }
    at++;
    leftInPacket--;
    if (fits) {
      message.reset(buffer, at, at + leftInPacket);
      at += leftInPacket;
      leftInPacket = 0;
    }
    return fits;
  }

  private void beginPacket() throws IOException {
    require(HEADER_BYTES);
    leftInPacket = (int) Bytes.littleEndian(buffer, at, 3);
    continues = leftInPacket == FULL_PACKET;
    if (buffer[at + 3] != (byte) sequence++) {
      throw new DamagedLogException("a packet is out of order");
    }
    at += HEADER_BYTES;
  }

  private void require(int bytes) throws IOException {
    while (limit - at < bytes) {
      poll();
    }
  }

  @Override
  public int read(byte[] into, int from, int most) throws IOException {
    while (leftInPacket == 0) {
      if (!continues) {
        return -1;
      }
      beginPacket();
    }
    require(1);
    int count = Math.min(most, Math.min(leftInPacket, limit - at));
    System.arraycopy(buffer, at, into, from, count);
    at += count;
    leftInPacket -= count;
    return count;
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }
}
