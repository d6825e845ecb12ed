package io.combline.cli.logging;

import java.io.StringWriter;
import org.slf4j.LoggerFactory;

/**
 * Logs a command's own error messages, so that stderr has nothing but JSON. Each flush ends one.
 */
public final class LoggingWriter extends StringWriter {
  @Override
  public void flush() {
    synchronized (lock) {
      String message = toString().stripTrailing();
      getBuffer().setLength(0);
      if (!message.isEmpty()) {
        LoggerFactory.getLogger("io.combline.cli").error("{}", message);
      }
    }
  }
}
