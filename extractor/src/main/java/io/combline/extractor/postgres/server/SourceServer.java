package io.combline.extractor.postgres.server;

import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.jdbc.KeepAliveSockets;
import io.combline.core.jdbc.PostgresUrls;
import io.combline.core.model.Finding;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TablePattern;
import io.combline.extractor.common.RowSizeLimit;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.SocketFactory;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;
import org.postgresql.Driver;
import org.postgresql.jdbc.SslMode;
import org.postgresql.ssl.LibPQFactory;

/** Opens sessions in one database, and turns their failures into ours. */
public final class SourceServer implements AutoCloseable {
  public interface Work<T> {
    T run(SqlSession session) throws SQLException;
  }

  /** Work that has no result. */
  public interface Step {
    void run(SqlSession session) throws SQLException;
  }

  public static final String APPLICATION = "combline";

  /** The publication of inserts has the name of the main publication, followed by this. */
  public static final String INSERTS_SUFFIX = "__inserts";

  private static final int IDLE_SESSIONS = 2;
  private static final int ANSWER_SECONDS = 60;
  private static final int LONGEST_SILENCE_SECONDS = 3600;
  private static final Pattern NAME = Pattern.compile("[a-z0-9_]{1,57}");
  private static final Pattern PLAIN_URL =
      Pattern.compile("jdbc:postgresql://(?<address>[^/?@\\s]+/[^/?]+)(\\?.*)?");

  private final SourceSettings settings;
  private final String url;
  private final String address;
  private final Properties options;
  private final Deque<SqlSession> idle = new ArrayDeque<>();
  private final int answerSeconds;
  private final AtomicInteger silenceSeconds;

  /** The server's lc_monetary at the first connection. All rows must print money alike. */
  private final AtomicReference<@Nullable String> moneyLocale = new AtomicReference<>();

  private final Map<String, TextConverter> converters = new ConcurrentHashMap<>();

  private boolean closed;

  public SourceServer(SourceSettings settings) {
    this.settings = settings;
    url = PostgresUrls.checked("source " + settings.name(), settings.url());
    Matcher parts = PLAIN_URL.matcher(url);
    Properties parsed = parts.matches() ? Driver.parseURL(url, null) : null;
    if (parsed == null) {
      throw invalid("it must name a host and a database, then at most options");
    }
    address = parts.group("address");
    options = parsed;
    if (!NAME.matcher(slot()).matches()) {
      throw invalid("a slot's name takes up to 57 lower-case letters, digits and underscores");
    }
    String timeout = options.getProperty("socketTimeout", "0");
    if (!timeout.matches("\\d{1,6}")) {
      throw invalid("socketTimeout takes a number of seconds");
    }
    answerSeconds = Integer.parseInt(timeout) == 0 ? ANSWER_SECONDS : Integer.parseInt(timeout);
    silenceSeconds = new AtomicInteger(answerSeconds);
  }

  private ComblineException invalid(String cause) {
    return ComblineException.user(
        "Invalid url for source %s: %s.\nWrite it like jdbc:postgresql://db1:5432/shop?sslmode=require"
            .formatted(settings.name(), cause));
  }

  public String name() {
    return settings.name();
  }

  public String slot() {
    return options.getProperty("slot", "combline_" + settings.name());
  }

  /** Returns the names of the slot's two temporary copies, from which a backlog is read. */
  public List<String> slotCopies() {
    return List.of(slot() + "__copy", slot() + "__next");
  }

  /** Returns the publication that someone else maintains, if the URL names one. */
  public Optional<String> givenPublication() {
    return Optional.ofNullable(options.getProperty("publication"));
  }

  public String publication() {
    return givenPublication().orElse(slot());
  }

  /** Returns the name of the publication that has only inserts and truncates. */
  public String insertsPublication() {
    return publication() + INSERTS_SUFFIX;
  }

  /** Returns the value of pgoutput's option {@code publication_names}, as an SQL literal. */
  public String publicationNames(boolean withInserts) {
    return SqlSession.literal(
        SqlSession.quote(publication())
            + (withInserts ? "," + SqlSession.quote(insertsPublication()) : ""));
  }

  /** Returns the patterns of the tables whose rows are only ever inserted. */
  public List<TablePattern> appendOnly() {
    return settings.appendOnly();
  }

  /** Returns the name under which our connections show in pg_stat_activity. */
  public String application() {
    return options.getProperty("ApplicationName", APPLICATION);
  }

  /** Returns the host, port and database. */
  public String address() {
    return address;
  }

  /** Returns how long the log's connection may leave us without an answer. */
  public int silenceSeconds() {
    return silenceSeconds.get();
  }

  /**
   * Doubles {@link #silenceSeconds}, and returns its old value. A server that decodes a huge
   * transaction may otherwise time out on every try.
   */
  public int noteSilence() {
    return silenceSeconds.getAndUpdate(
        seconds -> Math.max(seconds, Math.min(2 * seconds, LONGEST_SILENCE_SECONDS)));
  }

  /**
   * Does some work on a pooled connection.
   *
   * @param purpose completes "Cannot …" in an error
   */
  public <T> T call(String purpose, Work<T> work) {
    try {
      SqlSession session = borrow();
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

  /** Does as {@link #call}, for work that has no result. */
  public void run(String purpose, Step step) {
    call(
        purpose,
        session -> {
          step.run(session);
          return true;
        });
  }

  private SqlSession borrow() throws SQLException {
    for (SqlSession session = nextIdle(); session != null; session = nextIdle()) {
      if (session.isAlive()) {
        return session;
      }
      session.close();
    }
    return open();
  }

  private synchronized @Nullable SqlSession nextIdle() {
    return idle.poll();
  }

  private synchronized boolean keep(SqlSession session) {
    return !closed && idle.size() < IDLE_SESSIONS && idle.add(session);
  }

  public SqlSession open() throws SQLException {
    return withSettings(connect(KeepAliveSockets.class, ""));
  }

  /** Opens a connection whose buffer suits a backlog's large results. */
  public SqlSession openForBacklog() throws SQLException {
    return withSettings(connect(LogSockets.class, ""));
  }

  public SqlSession openForReplication() throws SQLException {
    return withSettings(connect(LogSockets.class, "&replication=database&preferQueryMode=simple"));
  }

  /** Opens a connection for a user's query, which keeps the server's defaults for that user. */
  public SqlSession openForQuery() throws SQLException {
    return connect(
        KeepAliveSockets.class,
        "&socketFactory=%s&sslfactory=%1$s&%s=%s&maxResultBuffer=%d"
            .formatted(
                ServerZoneSockets.class.getName(),
                ServerZoneSockets.USERS_FACTORY,
                options.getProperty("sslfactory", LibPQFactory.class.getName()),
                RowSizeLimit.BYTES));
  }

  private SqlSession withSettings(SqlSession session) throws SQLException {
    try {
      session.applySettings();
      if (moneyLocale.get() == null) {
        moneyLocale.compareAndSet(null, session.value("current_setting('lc_monetary')"));
      }
      session.execute(
          "SET lc_monetary = " + SqlSession.literal(Objects.requireNonNull(moneyLocale.get())));
      return session;
    } catch (SQLException e) {
      session.close();
      throw e;
    }
  }

  /** Returns the converter for the encoding of a session's database. */
  public TextConverter converter(SqlSession session) throws SQLException {
    return converters.computeIfAbsent(
        Objects.requireNonNull(session.driver().getParameterStatus("server_encoding")),
        encoding -> new TextConverter(this, encoding));
  }

  /** Says whether a connection uses TLS and what it verifies, as {@code check} prints it. */
  public Finding transport(String which, Connection connection) throws SQLException {
    Socket socket = new CopyProtocol(connection).socket();
    String start = "The " + which + " connection to " + address;
    if (socket instanceof SSLSocket secure) {
      SslMode mode = SslMode.of(options);
      return Finding.ok(
          "%s uses %s, and verifies %s."
              .formatted(
                  start,
                  secure.getSession().getProtocol(),
                  mode.verifyPeerName()
                      ? "the server's certificate and name"
                      : mode.verifyCertificate() ? "the server's certificate" : "no certificate"));
    }
    String text = start + " does not use TLS.";
    return socket.getInetAddress().isLoopbackAddress()
        ? Finding.ok(text)
        : Finding.warning(
            text, "Turn on ssl in the server, and add sslmode=verify-full to the url.");
  }

  /**
   * @param sockets makes the socket, unless the URL names another factory
   * @param fixed options that come last in the URL, where they override the user's
   */
  private SqlSession connect(Class<? extends SocketFactory> sockets, String fixed)
      throws SQLException {
    Properties properties = new Properties();
    properties.setProperty("user", settings.user());
    String password = settings.password().value();
    if (!password.isEmpty()) {
      properties.setProperty("password", password);
    }
    properties.setProperty("ApplicationName", application());
    properties.setProperty("assumeMinServerVersion", "10");
    properties.setProperty("tcpKeepAlive", "true");
    properties.setProperty("socketFactory", sockets.getName());
    properties.setProperty("loginTimeout", "20");
    String whole = url + (url.contains("?") ? "&" : "?") + "binaryTransfer=false" + fixed;
    return new SqlSession(
        Objects.requireNonNull(new Driver().connect(whole, properties)), answerSeconds * 1000);
  }

  public ComblineException failure(String purpose, SQLException e) {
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
    // The driver's own words do not tell a frozen server from an unknown host or a cut connection.
    if (e.getCause() instanceof IOException cause
        && !text.contains(String.valueOf(cause.getMessage()))) {
      text += " (" + cause + ")";
    }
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
          text
              + "\nCorrect the url, user or password of "
              + name()
              + ", or the server's pg_hba.conf.",
          e);
    }
    // These failures pass with time: lost connections, conflicts, lack of resources, locks,
    // shutdowns and I/O errors. A missing file (58P01) does not.
    if (state.matches("(?!58P01)(08|40|53|57|58).*|55P03|55006|null")) {
      return ComblineException.outside(text, e);
    }
    return new ComblineException(Fault.CHECK, text + "\nSee `combline check`.", e);
  }

  @Override
  public synchronized void close() {
    closed = true;
    idle.forEach(SqlSession::close);
    idle.clear();
  }
}
