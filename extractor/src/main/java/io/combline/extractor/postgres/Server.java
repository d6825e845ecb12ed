package io.combline.extractor.postgres;

import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.KeepAliveSockets;
import io.combline.core.SourceSettings;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;

/** Opens sessions in one database, and turns their failures into ours. */
final class Server implements AutoCloseable {
  interface Work<T> {
    T run(Session session) throws SQLException;
  }

  private static final int IDLE_SESSIONS = 2;
  private static final Pattern NAME = Pattern.compile("[a-z0-9_]{1,57}");
  private static final Pattern PLAIN_URL =
      Pattern.compile("jdbc:postgresql://(?<address>[^/?@\\s]+/[^/?]+)(\\?.*)?");

  private final SourceSettings settings;
  private final String address;
  private final Properties options;
  private final Deque<Session> idle = new ArrayDeque<>();
  private boolean closed;

  Server(SourceSettings settings) {
    this.settings = settings;
    Matcher url = PLAIN_URL.matcher(settings.url());
    Properties parsed = url.matches() ? Driver.parseURL(settings.url(), null) : null;
    if (parsed == null) {
      throw invalid("it must name a host and a database, then at most options");
    }
    address = url.group("address");
    options = parsed;
    if (!NAME.matcher(slot()).matches()) {
      throw invalid("a slot's name takes up to 57 lower-case letters, digits and underscores");
    }
  }

  private ComblineException invalid(String cause) {
    return ComblineException.user(
        "Invalid url for source %s: %s.\nWrite it like jdbc:postgresql://db1:5432/shop?sslmode=require"
            .formatted(settings.name(), cause));
  }

  String name() {
    return settings.name();
  }

  String slot() {
    return options.getProperty("slot", "combline_" + settings.name());
  }

  /** The publication that someone else keeps, if the URL names one. */
  Optional<String> givenPublication() {
    return Optional.ofNullable(options.getProperty("publication"));
  }

  String publication() {
    return givenPublication().orElse(slot());
  }

  /** How our connections show in pg_stat_activity. */
  String application() {
    return "combline";
  }

  /**
   * @param purpose completes "Cannot …" in an error
   */
  <T> T call(String purpose, Work<T> work) {
    try {
      Session session = borrow();
      boolean reusable = false;
      try {
        T result = work.run(session);
        reusable = true;
        return result;
      } finally {
        if (!reusable || !keep(session)) {
          session.close();
        }
      }
    } catch (SQLException e) {
      throw failure(purpose, e);
    }
  }

  private Session borrow() throws SQLException {
    for (Session session = nextIdle(); session != null; session = nextIdle()) {
      if (session.isAlive()) {
        return session;
      }
      session.close();
    }
    return open();
  }

  private synchronized @Nullable Session nextIdle() {
    return idle.poll();
  }

  private synchronized boolean keep(Session session) {
    return !closed && idle.size() < IDLE_SESSIONS && idle.add(session);
  }

  Session open() throws SQLException {
    return Session.start(connect(new Properties()));
  }

  Session openForReplication() throws SQLException {
    Properties replication = new Properties();
    replication.setProperty("replication", "database");
    replication.setProperty("preferQueryMode", "simple");
    return Session.start(connect(replication));
  }

  /**
   * For a user's query: values print as in the copies, and names resolve as they do for the user.
   */
  Connection connectForQuery() throws SQLException {
    Session session = open();
    session.execute("RESET search_path; RESET row_security; RESET jit; RESET lock_timeout");
    return session.connection();
  }

  private Connection connect(Properties properties) throws SQLException {
    properties.setProperty("user", settings.user());
    if (!settings.password().isEmpty()) {
      properties.setProperty("password", settings.password());
    }
    properties.setProperty("ApplicationName", application());
    properties.setProperty("assumeMinServerVersion", "10");
    properties.setProperty("binaryTransfer", "false");
    properties.setProperty("tcpKeepAlive", "true");
    properties.setProperty("socketFactory", KeepAliveSockets.class.getName());
    properties.setProperty("loginTimeout", "20");
    return Objects.requireNonNull(new Driver().connect(settings.url(), properties));
  }

  ComblineException failure(String purpose, SQLException e) {
    String state = String.valueOf(e.getSQLState());
    String text =
        "Cannot %s on %s: %s"
            .formatted(
                purpose,
                address,
                String.valueOf(e.getMessage())
                    .lines()
                    .findFirst()
                    .orElse("")
                    .replaceFirst("^(ERROR|FATAL): ", ""));
    if (text.matches(".*(SSL root certificate|PKIX|could not be verified|TrustAnchor).*")) {
      return new ComblineException(
          Fault.USER,
          text
              + "\nCorrect the url's sslmode, or name the server's CA in it with sslrootcert=FILE.",
          e);
    }
    if (state.startsWith("28") || state.equals("3D000") || state.equals("08004")) {
      return new ComblineException(
          Fault.USER,
          text + "\nMend the url, user or password of " + name() + ", or the server's pg_hba.conf.",
          e);
    }
    // Lost connections, conflicts, lack of resources, locks, shutdowns and I/O errors.
    if (state.matches("(08|40|53|57|58).*|55P03|55006|null")) {
      return ComblineException.outside(text, e);
    }
    return new ComblineException(Fault.CHECK, text + "\nSee `combline check`.", e);
  }

  @Override
  public synchronized void close() {
    closed = true;
    idle.forEach(Session::close);
    idle.clear();
  }
}
