package io.combline.cli.logging;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.Marker;
import org.slf4j.event.Level;
import org.slf4j.helpers.LegacyAbstractLogger;
import org.slf4j.helpers.MessageFormatter;

/** Writes each event to stderr as one line of JSON. */
final class JsonLogger extends LegacyAbstractLogger {
  private static final long serialVersionUID = 1;

  /** Each message about one source starts with its name. */
  private static final String ABOUT_A_SOURCE = "{}: ";

  private final transient Logger levels;

  JsonLogger(Logger levels) {
    this.levels = levels;
    this.name = levels.getName();
  }

  @Override
  protected void handleNormalizedLoggingCall(
      Level level,
      @Nullable Marker marker,
      String pattern,
      Object @Nullable [] arguments,
      @Nullable Throwable failure) {
    ObjectNode event =
        JsonNodeFactory.instance
            .objectNode()
            .put("time", Instant.now().truncatedTo(ChronoUnit.MILLIS).toString())
            .put("level", level.name())
            .put("logger", name)
            .put("message", MessageFormatter.basicArrayFormat(pattern, arguments));
    if (arguments != null
        && arguments.length > 0
        && String.valueOf(pattern).startsWith(ABOUT_A_SOURCE)) {
      event.put("source", String.valueOf(arguments[0]));
    }
    if (failure != null) {
      event.put("stack", ExceptionUtils.getStackTrace(failure));
    }
    // One write keeps the lines of several threads apart.
    System.err.writeBytes((event + "\n").getBytes(StandardCharsets.UTF_8));
  }

  @Override
  protected @Nullable String getFullyQualifiedCallerName() {
    return null;
  }

  @Override
  public boolean isTraceEnabled() {
    return levels.isTraceEnabled();
  }

  @Override
  public boolean isDebugEnabled() {
    return levels.isDebugEnabled();
  }

  @Override
  public boolean isInfoEnabled() {
    return levels.isInfoEnabled();
  }

  @Override
  public boolean isWarnEnabled() {
    return levels.isWarnEnabled();
  }

  @Override
  public boolean isErrorEnabled() {
    return levels.isErrorEnabled();
  }
}
