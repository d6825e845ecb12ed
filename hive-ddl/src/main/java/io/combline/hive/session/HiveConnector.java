package io.combline.hive.session;

import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.AUTH_PASSWD;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.AUTH_USER;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.RETRIES;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.SERVICE_DISCOVERY_MODE;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.SERVICE_DISCOVERY_MODE_ZOOKEEPER;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.SERVICE_DISCOVERY_MODE_ZOOKEEPER_HA;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.SOCKET_TIMEOUT;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.hive.jdbc.HiveConnection;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Connects to the HiveServer2 that a URL names, or to any that answers of those in ZooKeeper. */
final class HiveConnector {
  private static final Logger LOG = LoggerFactory.getLogger(HiveConnector.class);

  /** A server that works answers a login or a ping within this time. */
  static final TimeLimit PROMPTLY = new TimeLimit(Duration.ofSeconds(15));

  /** A running statement is polled every few seconds, so only a dead server is silent this long. */
  private static final Duration SILENCE_TIMEOUT = Duration.ofMinutes(10);

  private final HiveSettings settings;

  HiveConnector(HiveSettings settings) {
    this.settings = settings;
  }

  Connection connect() {
    try {
      HiveUrl url = new HiveUrl(settings.url());
      String discovery = url.option(SERVICE_DISCOVERY_MODE).orElse("");
      if (discovery.equalsIgnoreCase(SERVICE_DISCOVERY_MODE_ZOOKEEPER_HA)) {
        throw ConnectErrors.activePassive(settings);
      }
      return discovery.equalsIgnoreCase(SERVICE_DISCOVERY_MODE_ZOOKEEPER)
          ? connectToAny(discover(url))
          : connectTo(url);
    } catch (IllegalArgumentException e) {
      throw ConnectErrors.invalidUrl(settings);
    } catch (ExecutionException e) {
      throw ConnectErrors.cannotConnect(settings, TimeLimit.causeOf(e));
    } catch (InterruptedException e) {
      throw HiveErrors.interrupted(e);
    }
  }

  private List<HiveUrl> discover(HiveUrl url) throws InterruptedException {
    try {
      List<HiveUrl> servers = PROMPTLY.call(() -> ZooKeeperDiscovery.servers(url));
      if (servers.isEmpty()) {
        throw ConnectErrors.noneRegistered(settings, ZooKeeperDiscovery.namespace(url));
      }
      return servers;
    } catch (ExecutionException e) {
      throw ConnectErrors.noZooKeeper(settings, TimeLimit.causeOf(e));
    }
  }

  /** Tries the servers in random order, which spreads the sessions over them. */
  private Connection connectToAny(List<HiveUrl> servers) throws InterruptedException {
    List<HiveUrl> shuffled = new ArrayList<>(servers);
    Collections.shuffle(shuffled);
    Map<String, Throwable> failures = new TreeMap<>();
    for (HiveUrl server : shuffled) {
      try {
        return connectTo(server);
      } catch (ExecutionException e) {
        String address = server.parts().getSuppliedURLAuthority();
        Throwable failure = TimeLimit.causeOf(e);
        LOG.debug("Cannot connect to {}: {}", address, HiveErrors.reason(settings, failure));
        failures.put(address, failure);
      }
    }
    throw ConnectErrors.noneAnswers(settings, failures);
  }

  private Connection connectTo(HiveUrl server) throws ExecutionException, InterruptedException {
    String url = withOurOptions(server).text();
    Properties login = new Properties();
    if (settings.user() != null || server.option(AUTH_USER).isEmpty()) {
      login.put(
          AUTH_USER, Objects.requireNonNullElse(settings.user(), System.getProperty("user.name")));
    }
    if (settings.password() != null) {
      login.put(AUTH_PASSWD, settings.password().value());
    }
    return PROMPTLY.call(() -> new HiveConnection(url, login), HiveConnector::close);
  }

  static HiveUrl withOurOptions(HiveUrl server) {
    long timeoutMillis =
        server.option(SOCKET_TIMEOUT).map(Long::parseLong).orElse(SILENCE_TIMEOUT.toMillis());
    HiveUrl url = server.withDefault("thrift.client.max.message.size", Integer.MAX_VALUE);
    if (!url.isHttp()) {
      return url.with(SOCKET_TIMEOUT, timeoutMillis);
    }
    // Over HTTP the driver reads the timeout as seconds. It would also repeat a request whose
    // answer was lost, which runs a statement twice, or silently skips a batch of a result's rows.
    return url.with(SOCKET_TIMEOUT, (timeoutMillis + 999) / 1000).with(RETRIES, 0);
  }

  static void close(Connection connection) {
    try {
      connection.close();
    } catch (SQLException e) {
      LOG.debug("The connection was already lost", e);
    }
  }
}
