package io.combline.cli.process;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CancellationException;
import org.slf4j.LoggerFactory;

/**
 * Holds what a command has opened, and closes it in reverse order when the command ends or a signal
 * stops it.
 */
public final class Resources implements AutoCloseable {
  private final Deque<AutoCloseable> open = new ArrayDeque<>();
  private volatile boolean closed;

  /**
   * Registers a resource to be closed, and returns it.
   *
   * @throws CancellationException if the command is being stopped
   */
  public synchronized <T extends AutoCloseable> T add(T resource) {
    open.push(resource);
    if (closed) {
      close();
      throw new CancellationException();
    }
    return resource;
  }

  public void onClose(AutoCloseable step) {
    add(step);
  }

  public boolean closed() {
    return closed;
  }

  @Override
  public synchronized void close() {
    closed = true;
    while (!open.isEmpty()) {
      try {
        open.pop().close();
      } catch (Exception e) {
        LoggerFactory.getLogger(Resources.class).debug("Closing failed", e);
      }
    }
  }
}
