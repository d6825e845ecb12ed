package io.combline.extractor.mysql.server;

import io.combline.core.ComblineException;
import io.combline.core.jdbc.MySqlTls;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Decides whose fault a failure is, and writes its message. */
public final class SqlFailures {
  private static final int TLS_REQUIRED = 3159;
  private static final int LOCK_TIMEOUT = 1205;
  private static final String INTERRUPTED = "70100";
  private static final Set<Integer> LOGIN_REFUSED =
      Set.of(1045, 1130, 1251, 1698, 1820, 1862, 3118, 4151);
  private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143, 1227);

  /**
   * The errors that pass with time: too many connections, shutdown, deadlock, a killed or timed-out
   * query, and offline mode.
   */
  private static final Set<Integer> PASSING =
      Set.of(1040, 1053, 1129, 1203, 1213, 1226, 1317, 1412, 1927, 1969, 3024, 3032, 3169, 4031);

  private final String source;
  private final ServerUrl url;
  private final String user;

  SqlFailures(String source, ServerUrl url, String user) {
    this.source = source;
    this.url = url;
    this.user = user;
  }

  public static boolean denied(SQLException failure) {
    return DENIED.contains(failure.getErrorCode());
  }

  /** Returns whether the fault lies with one table, and would occur again at the next try. */
  public static boolean isOfTable(SQLException failure) {
    return !lockTimedOut(failure) && !isPassing(failure);
  }

  private static boolean isPassing(SQLException failure) {
    return PASSING.contains(failure.getErrorCode())
        || isOfConnection(failure)
        || INTERRUPTED.equals(failure.getSQLState());
  }

  /** Returns the server's or the driver's message as one line. */
  public static String cause(SQLException failure) {
    return String.valueOf(failure.getMessage())
        .replaceFirst("^\\(conn=-?\\d+\\) ", "")
        .replaceFirst("^Socket fail to connect to \\S+ ", "")
        .replaceFirst("(?s)\\.?(\n.*)?$", "");
  }

  /** Returns whether the connection could not be made, or has broken. */
  public static boolean isOfConnection(SQLException failure) {
    return String.valueOf(failure.getSQLState()).startsWith("08");
  }

  public static boolean lockTimedOut(SQLException failure) {
    return failure.getErrorCode() == LOCK_TIMEOUT;
  }

  /** Returns whether the driver refused a row for its length. */
  public static boolean rowTooLarge(SQLException failure) {
    return causes(failure)
        .anyMatch(e -> String.valueOf(e.getMessage()).contains("maxAllowedPacket"));
  }

  public ComblineException of(String purpose, RowTooLargeException failure) {
    return ComblineException.check(head(purpose) + failure.reason() + ".");
  }

  private String head(String purpose) {
    return "Cannot %s of %s (%s): ".formatted(purpose, source, url);
  }

  /**
   * Turns a driver's exception into ours.
   *
   * @param purpose completes "Cannot …" in the message
   */
  public ComblineException of(String purpose, SQLException failure) {
    String cause = cause(failure);
    String text = head(purpose) + cause + ".\n";
    int code = failure.getErrorCode();
    if (code == TLS_REQUIRED) {
      return ComblineException.user(text + "Add sslMode=VERIFY_IDENTITY to the source's url.");
    }
    if (LOGIN_REFUSED.contains(code)) {
      return ComblineException.user(
          "Cannot log in to %s (%s) as %s: %s.\nCorrect the source's user and password."
              .formatted(source, url, user, cause));
    }
    if (MySqlTls.isLackedByServer(failure) || isUntrusted(failure)) {
      return ComblineException.user(
          text
              + "Correct the url's sslMode, or name the server's CA in it with serverSslCert=FILE.");
    }
    if (cause.contains("RSA public key is not available")) {
      return ComblineException.user(
          head(purpose)
              + "the login needs TLS or the server's RSA key, and allowPublicKeyRetrieval is false.\n"
              + "Let the connection use TLS, or remove that option from the url.");
    }
    if (rowTooLarge(failure)) {
      return of(purpose, new RowTooLargeException(RowTooLargeException.MAX_ROW_BYTES));
    }
    if (denied(failure)) {
      return ComblineException.check(text + "Run `combline check` for the GRANT that it needs.");
    }
    if (lockTimedOut(failure)) {
      return ComblineException.outside(
          text + "Let the transaction or statement that holds the table end.", failure);
    }
    if (isPassing(failure)) {
      return ComblineException.outside(
          text + "Check that the server runs, and that this host can reach it.", failure);
    }
    return new ComblineException(ComblineException.Fault.CHECK, text.strip(), failure);
  }

  /** Turns a failure of the log connection's socket into our exception. */
  public ComblineException of(String purpose, IOException failure) {
    if (failure instanceof com.github.shyiko.mysql.binlog.network.ServerException refusal) {
      return of(
          purpose,
          new SQLException(refusal.getMessage(), refusal.getSqlState(), refusal.getErrorCode()));
    }
    String cause = Objects.requireNonNullElse(failure.getMessage(), "the connection was closed");
    return of(purpose, new SQLException(cause, "08000", failure));
  }

  private static boolean isUntrusted(SQLException failure) {
    return causes(failure)
        .anyMatch(
            e ->
                e instanceof GeneralSecurityException
                    || String.valueOf(e.getMessage())
                        .matches(
                            "(?is).*(self.signed cert|hostname verif|serverSslCert|(key|trust) ?store).*"));
  }

  private static Stream<Throwable> causes(Throwable failure) {
    return Stream.iterate(failure, Objects::nonNull, Throwable::getCause);
  }
}
