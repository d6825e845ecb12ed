package io.combline.extractor.postgres.server;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.time.Duration;

/**
 * Pauses when a socket's data comes in a rapid series of small pieces, so that it comes in large
 * ones instead.
 *
 * <p>The server sends each message of the log by itself. If we keep up, each one costs both sides a
 * packet and a wake-up, which take far longer than decoding it. While we pause, TCP holds back its
 * acknowledgements, and the server's kernel joins the messages into large packets.
 */
final class BatchingInputStream extends FilterInputStream {
  /** A read that finds less than this has caught up with the server. */
  private static final int SMALL_BYTES = 1 << 15;

  /** So many small reads in a row, within the time of one pause, lead to a pause. */
  static final int SMALL_READS = 16;

  /** The server writes a few megabytes in this time, which the sockets' buffers can hold. */
  private static final Duration PAUSE = Duration.ofMillis(15);

  private int smallReads;
  private long firstSmallReadNanos;

  BatchingInputStream(InputStream in) {
    super(in);
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    if (smallReads == SMALL_READS) {
      smallReads = 0;
      if (System.nanoTime() - firstSmallReadNanos < PAUSE.toNanos()) {
        pause();
      }
    }
    int count = in.read(into, offset, length);
    if (count >= Math.min(length, SMALL_BYTES)) {
      smallReads = 0;
    } else if (smallReads++ == 0) {
      firstSmallReadNanos = System.nanoTime();
    }
    return count;
  }

  private static void pause() throws InterruptedIOException {
    try {
      Thread.sleep(PAUSE.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("the wait for the log was interrupted");
    }
  }
}
