package io.combline.hive.session;

import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.AUTH_PRINCIPAL;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.AUTH_QOP;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.AUTH_SIMPLE;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.AUTH_TYPE;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.HTTP_PATH;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.SERVICE_DISCOVERY_MODE;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.TRANSPORT_MODE;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.USE_SSL;
import static org.apache.hive.jdbc.Utils.JdbcConnectionParams.ZOOKEEPER_NAMESPACE;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.common.SSLZookeeperFactory;
import org.apache.hive.jdbc.Utils.JdbcConnectionParams;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.Watcher;
import org.apache.zookeeper.ZooKeeper;

/**
 * Finds the HiveServer2s that have registered in ZooKeeper, and makes a direct URL for each.
 *
 * <p>The driver's own discovery would wait for one silent server for as long as for a statement,
 * keep the first server's HTTP port when it tries the next, and take any node for a server.
 */
final class ZooKeeperDiscovery {
  /** The client divides this time among the ensemble's hosts when it connects. */
  private static final Duration SESSION_TIMEOUT = Duration.ofSeconds(12);

  private static final Pattern SERVER_NODE = Pattern.compile("serverUri=([^;/?#]+):(\\d+);.*");

  /** The setting that a server publishes for each option of a URL. */
  private static final Map<String, String> SETTING_OF_OPTION =
      Map.of(
          TRANSPORT_MODE, "hive.server2.transport.mode",
          HTTP_PATH, "hive.server2.thrift.http.path",
          USE_SSL, "hive.server2.use.SSL",
          AUTH_QOP, "hive.server2.thrift.sasl.qop",
          AUTH_PRINCIPAL, "hive.server2.authentication.kerberos.principal");

  private ZooKeeperDiscovery() {}

  static String namespace(HiveUrl url) {
    String name = StringUtils.strip(url.option(ZOOKEEPER_NAMESPACE).orElse(""), "/");
    return "/" + (name.isEmpty() ? "hiveserver2" : name);
  }

  /** Returns no server if the namespace does not exist. A server that just died may be listed. */
  static List<HiveUrl> servers(HiveUrl url) throws Exception {
    CountDownLatch connected = new CountDownLatch(1);
    Watcher watcher =
        event -> {
          if (event.getState() == Watcher.Event.KeeperState.SyncConnected) {
            connected.countDown();
          }
        };
    try (ZooKeeper zooKeeper = open(url.parts(), watcher)) {
      if (!connected.await(SESSION_TIMEOUT.toSeconds(), TimeUnit.SECONDS)) {
        throw new TimeoutException("no answer within " + SESSION_TIMEOUT.toSeconds() + " s");
      }
      return read(zooKeeper, url);
    }
  }

  private static ZooKeeper open(JdbcConnectionParams parts, Watcher watcher) throws Exception {
    return new SSLZookeeperFactory(
            parts.isZooKeeperSslEnabled(),
            parts.getZookeeperKeyStoreLocation(),
            parts.getZookeeperKeyStorePassword(),
            parts.getZookeeperKeyStoreType(),
            parts.getZookeeperTrustStoreLocation(),
            parts.getZookeeperTrustStorePassword(),
            parts.getZookeeperTrustStoreType())
        .newZooKeeper(
            parts.getZooKeeperEnsemble(), (int) SESSION_TIMEOUT.toMillis(), watcher, false);
  }

  private static List<HiveUrl> read(ZooKeeper zooKeeper, HiveUrl url)
      throws KeeperException, InterruptedException {
    String namespace = namespace(url);
    List<HiveUrl> servers = new ArrayList<>();
    if (zooKeeper.exists(namespace, false) == null) {
      return servers;
    }
    for (String node : zooKeeper.getChildren(namespace, false)) {
      Matcher server = SERVER_NODE.matcher(node);
      try {
        if (server.matches()) {
          byte[] data = zooKeeper.getData(namespace + "/" + node, false, null);
          String published = data == null ? "" : new String(data, StandardCharsets.UTF_8);
          servers.add(direct(url, server.group(1), server.group(2), published));
        }
      } catch (KeeperException.NoNodeException gone) {
        // The server has left since it was listed.
      }
    }
    return servers;
  }

  /**
   * Returns the URL of one server. The user's options take precedence over what it publishes.
   *
   * @param published its settings, as {@code name=value;name=value}
   */
  static HiveUrl direct(HiveUrl url, String host, String port, String published) {
    Map<String, String> settings = new HashMap<>();
    for (String setting : StringUtils.split(published, ';')) {
      // These two characters would end the URL's options.
      String value =
          StringUtils.substringAfter(setting, "=").replace("?", "%3F").replace("#", "%23");
      settings.put(StringUtils.substringBefore(setting, "="), value);
    }
    HiveUrl direct = url.at(host + ":" + port);
    for (Map.Entry<String, String> option : SETTING_OF_OPTION.entrySet()) {
      String value = settings.get(option.getValue());
      direct = value == null ? direct : direct.withDefault(option.getKey(), value);
    }
    if ("NOSASL".equalsIgnoreCase(settings.get("hive.server2.authentication"))) {
      direct = direct.withDefault(AUTH_TYPE, AUTH_SIMPLE);
    }
    // A server with both transports has a port for each.
    String portSetting =
        direct.isHttp() ? "hive.server2.thrift.http.port" : "hive.server2.thrift.port";
    return direct
        .at(host + ":" + settings.getOrDefault(portSetting, port))
        .without(SERVICE_DISCOVERY_MODE);
  }
}
