package io.combline.extractor.mysql.server;

import io.combline.core.ComblineException;
import io.combline.core.jdbc.MySqlTls;
import io.combline.core.model.Password;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceSettings;
import io.combline.core.spi.UnknownServerException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Properties;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.mariadb.jdbc.Configuration;
import org.mariadb.jdbc.Driver;
import org.mariadb.jdbc.util.constants.Capabilities;

/**
 * Opens connections to one address, behind which the server may change at any time. If the URL has
 * several hosts, all connections go to the one that {@link #chooseHost} has chosen last.
 */
public final class SourceServer implements AutoCloseable {
  /** Work that needs a connection. */
  public interface Work<T> {
    T run(SqlSession session) throws SQLException;
  }

  private static final String IDENTIFY = "identify the server";
  private static final int CONNECT_MILLIS = 10_000;
  private static final int ANSWER_MILLIS = 60_000;
  private static final Duration TEST_OTHERS_EVERY = Duration.ofSeconds(5);
  private static final Duration KEEP_FOR = Duration.ofMinutes(1);

  static {
    // The driver would log each error that it also throws.
    System.setProperty("mariadb.logging.disable", "true");
  }

  private final String name;
  private final List<ServerUrl> hosts;
  private final Work<Boolean> getsChanges;
  private final String user;
  private final Password password;

  /**
   * The driver takes as long to parse its settings as to connect, so they are kept by host and TLS
   * mode.
   */
  private final Map<String, Configuration> configurations = new ConcurrentHashMap<>();

  private volatile ServerUrl url;
  private volatile boolean chosen;
  private volatile boolean lacksTls;
  private volatile boolean foldsNames;
  private volatile String lastIdentity = "";
  private volatile @Nullable SqlSession kept;
  private volatile long keptSince;
  private volatile long othersTestedAt = System.nanoTime() - TEST_OTHERS_EVERY.toNanos();

  public SourceServer(SourceSettings settings) {
    this(settings, session -> true);
  }

  /**
   * @param getsChanges tells whether a host is still getting changes. Such hosts are preferred
   */
  public SourceServer(SourceSettings settings, Work<Boolean> getsChanges) {
    this.getsChanges = getsChanges;
    name = settings.name();
    hosts = ServerUrl.parse(name, settings.url()).eachHost();
    url = hosts.get(0);
    user = settings.user().isEmpty() ? url.options().getOrDefault("user", "") : settings.user();
    password =
        settings.password().value().isEmpty()
            ? Password.of(url.options().getOrDefault("password", ""))
            : settings.password();
  }

  private SourceServer(SourceServer all, ServerUrl host) {
    name = all.name;
    hosts = List.of(host);
    getsChanges = all.getsChanges;
    user = all.user;
    password = all.password;
    url = host;
  }

  public boolean hasSeveralHosts() {
    return hosts.size() > 1;
  }

  /**
   * Sends all later connections to the best host that passes a test. The host in use is tried
   * first, then the known one, and then the others in the URL's order.
   *
   * @param known is the address that was read before
   * @param test gets a server for one host, and throws if that host must not be read
   */
  public void chooseHost(Optional<String> known, Consumer<SourceServer> test) {
    choose(known, test).requirePassed();
  }

  /** Chooses the host that has the known server. If none has, the best of the others is taken. */
  public void preferHost(ServerIdentity known) {
    choose(
        Optional.of(known.address()),
        host -> {
          if (!host.call(IDENTIFY, host::identity).id().equals(known.id())) {
            throw new UnknownServerException(name, "they came from " + known + ".");
          }
        });
  }

  private HostChoice choose(Optional<String> known, Consumer<SourceServer> test) {
    ServerUrl inUse = chosen ? url : null;
    Comparator<ServerUrl> order =
        Comparator.comparing((ServerUrl host) -> !host.equals(inUse))
            .thenComparing(host -> !known.equals(Optional.of(host.toString())));
    HostChoice choice =
        HostChoice.among(
            hosts.stream().sorted(order).map(host -> new SourceServer(this, host)).toList(),
            test,
            getsChanges);
    SourceServer best = choice.server();
    if (best != null) {
      if (!best.url.equals(url)) {
        // Two MariaDB hosts may have one server_id, so the shared connection could outlive this.
        keptSince = System.nanoTime() - KEEP_FOR.toNanos();
      }
      lacksTls = best.lacksTls;
      foldsNames = best.foldsNames;
      lastIdentity = best.lastIdentity;
      url = best.url;
      chosen = true;
    }
    return choice;
  }

  /**
   * Returns whether the host in use, among several, has stopped getting changes. Another host may
   * then have taken over, so the end of this one's log says nothing about the present.
   *
   * @throws ComblineException if another host does get changes. The reader then connects again,
   *     which has the hosts tested
   */
  public boolean mayBeDeposed() {
    if (!hasSeveralHosts() || poll(IDENTIFY, getsChanges)) {
      return false;
    }
    if (System.nanoTime() - othersTestedAt >= TEST_OTHERS_EVERY.toNanos()) {
      SourceServer best = HostChoice.among(otherHosts(), host -> {}, getsChanges).server();
      othersTestedAt = System.nanoTime();
      if (best != null && best.call(IDENTIFY, getsChanges)) {
        throw ComblineException.outside(
            "The host %s of %s is read-only and does not replicate, but %s gets changes.\nCombline goes on there if that server has taken over."
                .formatted(url, name, best.url),
            null);
      }
    }
    return true;
  }

  /** Returns a server for each of the URL's hosts but the one in use. */
  public List<SourceServer> otherHosts() {
    ServerUrl inUse = url;
    return hosts.stream()
        .filter(host -> !host.equals(inUse))
        .map(host -> new SourceServer(this, host))
        .toList();
  }

  private void chooseFirstHost() {
    if (hasSeveralHosts() && !chosen) {
      chooseHost(Optional.empty(), host -> {});
    }
  }

  public String name() {
    return name;
  }

  /** Returns the URL with only the host in use. */
  public ServerUrl url() {
    return url;
  }

  public SqlFailures failures() {
    return new SqlFailures(name, url, user);
  }

  /** Returns the identity of the server that a connection has reached. */
  public ServerIdentity identity(SqlSession session) {
    if (!session.isMariaDb()) {
      return new ServerIdentity(url.toString(), "server_uuid " + session.identity());
    }
    // Later releases derive server_uid from the host's network address and the port.
    String uid = session.variable("server_uid");
    return new ServerIdentity(
        url.toString(),
        "server_id %s on %s:%s%s"
            .formatted(
                session.identity(),
                session.variable("hostname"),
                session.variable("port"),
                uid.isEmpty() ? "" : ", server_uid " + uid));
  }

  /**
   * Returns the error for a server that is not the known one.
   *
   * @param known names the server that was read before
   * @param objection says why the server that the connection has reached is not its successor
   */
  public UnknownServerException unknown(SqlSession session, String known, String objection) {
    return new UnknownServerException(
        name,
        "they came from %s, but its url leads to %s, and %s."
            .formatted(known, identity(session), objection));
  }

  /** Returns whether the server ignores the case of table names, as of the last connection. */
  public boolean foldsNames() {
    return foldsNames;
  }

  /**
   * Does some work on a new connection.
   *
   * @param purpose completes "Cannot …" in an error
   */
  public <T> T call(String purpose, Work<T> work) {
    try (SqlSession session = connect()) {
      return work.run(session);
    } catch (SQLException e) {
      throw failures().of(purpose, e);
    }
  }

  /**
   * Does a quick read on a shared connection, which suits reads that are frequent. The connection
   * is renewed every minute, and as soon as another connection has reached a different server.
   */
  public synchronized <T> T poll(String purpose, Work<T> work) {
    SqlSession old = kept;
    if (old != null
        && old.identity().equals(lastIdentity)
        && System.nanoTime() - keptSince < KEEP_FOR.toNanos()) {
      try {
        return work.run(old);
      } catch (SQLException e) {
        // The kept connection may just be stale. A new one shows whether the server is at fault.
      }
    }
    close();
    try {
      SqlSession fresh = connect();
      kept = fresh;
      keptSince = System.nanoTime();
      return work.run(fresh);
    } catch (SQLException e) {
      close();
      throw failures().of(purpose, e);
    }
  }

  @Override
  public void close() {
    SqlSession old = kept;
    kept = null;
    if (old != null) {
      old.close();
    }
  }

  public SqlSession connect() throws SQLException {
    chooseFirstHost();
    SqlSession session = new SqlSession(logIn());
    lastIdentity = session.identity();
    foldsNames = !session.variable("lower_case_table_names").equals("0");
    return session;
  }

  /**
   * Logs in, with TLS if the server has it. The server logs each failed attempt at TLS, so we
   * remember that it has none until it offers it.
   */
  private Connection logIn() throws SQLException {
    boolean optional = url.tlsMode().equals(MySqlTls.PREFER);
    if (optional && lacksTls) {
      try {
        org.mariadb.jdbc.Connection plain = Driver.connect(configuration(MySqlTls.DISABLE));
        if (!plain.getContext().hasServerCapability(Capabilities.SSL)) {
          return plain;
        }
        plain.close();
      } catch (SQLException e) {
        // A server that has come to require TLS refuses the login.
        if (SqlFailures.isOfConnection(e) && e.getErrorCode() <= 0) {
          throw e;
        }
      }
      lacksTls = false;
    }
    try {
      return Driver.connect(configuration(optional ? MySqlTls.TRUST : url.tlsMode()));
    } catch (SQLException e) {
      if (optional && MySqlTls.isLackedByServer(e)) {
        lacksTls = true;
        return Driver.connect(configuration(MySqlTls.DISABLE));
      }
      throw e;
    }
  }

  /** Returns the driver's settings, with TLS as the last connection found it. */
  Configuration configuration() throws SQLException {
    chooseFirstHost();
    return configuration(!lacksTls);
  }

  Configuration configuration(boolean serverOffersTls) throws SQLException {
    if (url.tlsMode().equals(MySqlTls.PREFER)) {
      return configuration(serverOffersTls ? MySqlTls.TRUST : MySqlTls.DISABLE);
    }
    return configuration(url.tlsMode());
  }

  private Configuration configuration(String tlsMode) throws SQLException {
    ServerUrl host = url;
    String key = host + " " + tlsMode;
    Configuration known = configurations.get(key);
    // The password may come from a file, and may have been replaced since.
    if (known == null
        || !password.value().equals(Objects.requireNonNullElse(known.password(), ""))) {
      known = parseConfiguration(host, tlsMode);
      configurations.put(key, known);
    }
    return known;
  }

  private Configuration parseConfiguration(ServerUrl host, String tlsMode) throws SQLException {
    Properties properties = MySqlTls.forDriver(host.options());
    properties.setProperty("sslMode", tlsMode);
    properties.setProperty("socketFactory", LargeRows.Sockets.class.getName());
    properties.setProperty("user", user);
    properties.setProperty("password", password.value());
    properties.setProperty("allowLocalInfile", "false");
    properties.setProperty("tinyInt1isBit", "false");
    properties.setProperty("yearIsDateType", "false");
    properties.setProperty("connectTimeout", Integer.toString(CONNECT_MILLIS));
    properties.setProperty("socketTimeout", Integer.toString(ANSWER_MILLIS));
    properties.setProperty(
        "maxAllowedPacket", Integer.toString(RowTooLargeException.MAX_ROW_BYTES));
    return Configuration.parse("jdbc:mariadb://" + host + "/", properties);
  }
}
