package io.combline.hive.session;

import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import java.net.UnknownHostException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Turns the driver's exceptions into short messages. Those exceptions hold whole stack traces and
 * may quote the URL, so they are not kept as causes, and no password reaches a log.
 */
public final class HiveErrors {
  /** The SQL state of a lost connection, which the server also gives to some of its own errors. */
  static final String LINK_FAILURE = "08S01";

  private static final int MAX_REASON = 500;
  private static final int MAX_STATEMENT = 80;
  private static final String CAUSED_BY = "Caused by: ";
  private static final Pattern NOISE =
      Pattern.compile(
          "Error while (compiling|processing) statement: |FAILED: |(\\w+\\.){2,}\\w*(Exception|Error): ");

  /**
   * What HiveServer2 says when it, its metastore, its locks or the file system are out of order.
   */
  private static final Pattern OUTAGE =
      Pattern.compile(
          String.join(
              "|",
              "(Connect|Socket|Timeout|UnknownHost|NoRouteToHost|EOF|TTransport)Exception",
              "(SafeMode|Standby|Retriable|Lock|Interrupted|InterruptedIO|RejectedExecution)Exception",
              "SQL(Recoverable|TransientConnection|NonTransientConnection)Exception",
              "Connection (refused|reset|is not available)",
              "Communications link failure",
              "Could not connect to meta store",
              "Unable to instantiate",
              "in safe mode",
              "OutOfMemoryError",
              "compile lock"));

  /** What the metastore's database says when other statements are in the way. */
  private static final Pattern CONTENTION =
      Pattern.compile(
          String.join(
              "|",
              "SQLTransactionRollbackException",
              "[Dd]eadlock (found|detected|victim)",
              "Lock wait timeout",
              "lock could not be obtained",
              "could not serialize access",
              "[Tt]oo many (clients|connections)",
              "remaining connection slots"));

  /** What a server says of a session that timed out, or that a gateway had opened on another. */
  private static final Pattern FORGOTTEN = Pattern.compile("Invalid (Session|Operation)Handle");

  /** The server did not refuse the statement: it is gone, or has forgotten the session. */
  public static final class ConnectionLost extends ComblineException {
    private static final long serialVersionUID = 1;

    ConnectionLost(String message) {
      super(Fault.OUTSIDE, message, null);
    }
  }

  /** Other statements were in the way of this one, so it may succeed later. */
  static final class Contended extends ComblineException {
    private static final long serialVersionUID = 1;

    Contended(String message) {
      super(Fault.OUTSIDE, message, null);
    }
  }

  /** The server works, and will not carry out this statement. Others may succeed. */
  public static final class Refused extends ComblineException {
    private static final long serialVersionUID = 1;

    Refused(String message) {
      super(Fault.OUTSIDE, message, null);
    }

    /** Returns the statement's start and the server's reason, in one line. */
    public String line() {
      return getMessage().replace("\n", ": ");
    }
  }

  private HiveErrors() {}

  static ComblineException statementFailed(HiveSettings settings, String sql, SQLException e) {
    return failed(Fault.OUTSIDE, settings, sql, e);
  }

  static ComblineException userStatementFailed(HiveSettings settings, String sql, SQLException e) {
    // Hive 4 says "while compiling" even of a job that failed while it ran.
    String message = String.valueOf(e.getMessage());
    boolean compiling =
        (message.contains("while compiling") && !message.contains("Execution Error"))
            || String.valueOf(e.getSQLState()).startsWith("42");
    return failed(compiling ? Fault.USER : Fault.OUTSIDE, settings, sql, e);
  }

  static Refused lockedOut(HiveSettings settings, String sql) {
    return new Refused(
        describe(settings, sql, "A query has a lock on it, which SHOW LOCKS EXTENDED shows."));
  }

  public static ComblineException interrupted(InterruptedException e) {
    Thread.currentThread().interrupt();
    return ComblineException.outside("Interrupted while waiting for Hive.", e);
  }

  private static ComblineException failed(
      Fault fault, HiveSettings settings, String sql, SQLException e) {
    String message = describe(settings, sql, reason(settings, e));
    if (isConnectionLost(e) || FORGOTTEN.matcher(message).find()) {
      return new ConnectionLost(message);
    }
    if (fault != Fault.OUTSIDE || !isFromServer(e) || mentions(e, OUTAGE)) {
      return new ComblineException(fault, message, null);
    }
    return mentions(e, CONTENTION) ? new Contended(message) : new Refused(message);
  }

  static boolean isConnectionLost(SQLException e) {
    return LINK_FAILURE.equals(e.getSQLState()) && !isFromServer(e);
  }

  private static String describe(HiveSettings settings, String sql, String reason) {
    String start = shorten(settings.redact(sql).strip().replaceAll("\\s+", " "), MAX_STATEMENT);
    return "Hive at %s failed on: %s\n%s".formatted(settings, start, reason);
  }

  static boolean mentions(Throwable failure, Pattern pattern) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
        .anyMatch(cause -> pattern.matcher(cause.toString()).find());
  }

  /**
   * Whether the server reported the failure. It uses other words if a Java Error is thrown while it
   * compiles.
   */
  private static boolean isFromServer(Throwable failure) {
    return hasReason(failure)
        || String.valueOf(failure.getMessage()).startsWith("Error running query");
  }

  private static boolean hasReason(Throwable failure) {
    return String.valueOf(failure.getMessage()).startsWith("Error while ");
  }

  /** Returns the innermost cause. For a failed job, that is a line of the message. */
  static String reason(HiveSettings settings, Throwable failure) {
    Throwable root = failure;
    while (!hasReason(failure) && root.getCause() != null) {
      root = root.getCause();
    }
    if (root instanceof UnknownHostException) {
      return "unknown host";
    }
    String unexplained = isFromServer(failure) ? root.toString() : "the connection was closed";
    List<String> lines = Objects.toString(root.getMessage(), unexplained).lines().toList();
    String line =
        lines.stream()
            .filter(text -> text.startsWith(CAUSED_BY))
            .map(text -> text.substring(CAUSED_BY.length()))
            .reduce((outer, inner) -> inner)
            .orElse(lines.isEmpty() ? root.toString() : lines.get(0));
    return shorten(settings.redact(NOISE.matcher(line).replaceAll("").strip()), MAX_REASON);
  }

  private static String shorten(String text, int length) {
    return text.length() <= length ? text : text.substring(0, length) + "...";
  }
}
