package io.combline.extractor.mysql.server;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.concurrent.locks.ReentrantLock;
import javax.net.SocketFactory;

/**
 * Lets only one read at a time hold large rows, since the heap has room for only one row of the
 * largest size. The driver returns a row only once it holds all of it, so the bytes are counted at
 * the socket.
 */
public final class LargeRows implements AutoCloseable {
  private static final int LARGE_BYTES = RowTooLargeException.MAX_ROW_BYTES / 16;
  private static final ReentrantLock TURN = new ReentrantLock(true);
  private static final ThreadLocal<LargeRows> CURRENT = new ThreadLocal<>();

  private long rowBytes;
  private boolean hasTurn;

  private LargeRows() {}

  /**
   * Starts counting what this thread reads. A read that meets a large row keeps the lock until it
   * ends.
   */
  public static LargeRows watch() {
    LargeRows watch = new LargeRows();
    CURRENT.set(watch);
    return watch;
  }

  public void nextRow() {
    rowBytes = 0;
  }

  private void count(int bytes) throws InterruptedIOException {
    rowBytes += bytes;
    if (rowBytes > LARGE_BYTES && !hasTurn) {
      try {
        TURN.lockInterruptibly();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("the wait for memory was interrupted");
      }
      hasTurn = true;
    }
  }

  @Override
  public void close() {
    CURRENT.remove();
    if (hasTurn) {
      TURN.unlock();
    }
  }

  private static final class Counted extends FilterInputStream {
    Counted(InputStream in) {
      super(in);
    }

    @Override
    public int read(byte[] into, int from, int most) throws IOException {
      int count = in.read(into, from, Math.min(most, LARGE_BYTES));
      LargeRows watch = CURRENT.get();
      if (watch != null) {
        watch.count(count);
      }
      return count;
    }
  }

  /**
   * The driver creates this factory by its class name, and asks only for sockets that are not yet
   * connected.
   */
  public static final class Sockets extends SocketFactory {
    @Override
    public Socket createSocket() {
      return new Socket() {
        @Override
        public InputStream getInputStream() throws IOException {
          return new Counted(super.getInputStream());
        }
      };
    }

    @Override
    public Socket createSocket(String host, int port) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress local, int localPort) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
      throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress local, int localPort) {
      throw new UnsupportedOperationException();
    }
  }
}
