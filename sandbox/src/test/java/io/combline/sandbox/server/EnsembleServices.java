package io.combline.sandbox.server;

import io.combline.sandbox.ClusterFolder;
import io.combline.sandbox.Ports;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HMSHandler;
import org.apache.hadoop.hive.metastore.HMSHandlerProxyFactory;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.TUGIBasedProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.security.TUGIContainingTransport;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.apache.zookeeper.common.ClientX509Util;
import org.apache.zookeeper.server.NettyServerCnxnFactory;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.quorum.QuorumPeerConfig;

/**
 * The JVM with what several HiveServer2s share: the metastore on its port, ZooKeeper on the next,
 * and the same ZooKeeper with TLS on the third.
 */
public final class EnsembleServices {
  private static final int TICK_MILLIS = 2000;
  private static final int CLIENTS = 100;

  private EnsembleServices() {}

  public static void main(String[] args) throws Exception {
    exitIfThisThreadFails();
    ClusterFolder folder = new ClusterFolder(Path.of(args[0]));
    int port = Integer.parseInt(args[1]);
    HiveSiteFiles.write(folder, port);
    Metastore.open(folder, true);
    Configuration settings = MetastoreConf.newMetastoreConf();
    IHMSHandler metastore =
        HMSHandlerProxyFactory.getProxy(settings, new HMSHandler("sandbox", settings), false);
    // Hive's own main method would listen on every address.
    TThreadPoolServer thrift =
        new TThreadPoolServer(
            new TThreadPoolServer.Args(new TServerSocket(Ports.address(port)))
                .transportFactory(new TUGIContainingTransport.Factory())
                .processor(new TUGIBasedProcessor<>(metastore)));
    startZooKeeper(folder.scratch().toFile(), port + 1, settings);
    Files.createFile(folder.ready());
    thrift.serve();
  }

  private static void startZooKeeper(File data, int port, Configuration settings) throws Exception {
    String keys = settings.get("hive.server2.keystore.path");
    String password = settings.get("hive.server2.keystore.password");
    try (ClientX509Util names = new ClientX509Util()) {
      System.setProperty(names.getSslKeystoreLocationProperty(), keys);
      System.setProperty(names.getSslKeystorePasswdProperty(), password);
      System.setProperty(names.getSslTruststoreLocationProperty(), keys);
      System.setProperty(names.getSslTruststorePasswdProperty(), password);
    }
    QuorumPeerConfig.configureSSLAuth();
    System.setProperty("zookeeper.forceSync", "no");
    ZooKeeperServer zooKeeper = new ZooKeeperServer(data, data, TICK_MILLIS);
    // A dead server stays listed for as long as Hive asks, which is two minutes.
    zooKeeper.setMaxSessionTimeout(Integer.MAX_VALUE);
    ServerCnxnFactory.createFactory(Ports.address(port), CLIENTS).startup(zooKeeper);
    System.setProperty(
        ServerCnxnFactory.ZOOKEEPER_SERVER_CNXN_FACTORY, NettyServerCnxnFactory.class.getName());
    ServerCnxnFactory secure = ServerCnxnFactory.createFactory();
    secure.configure(Ports.address(port + 1), CLIENTS, -1, true);
    secure.startup(zooKeeper, false);
  }

  /** Otherwise the threads that have started would keep a useless JVM alive. */
  static void exitIfThisThreadFails() {
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, failure) -> {
              System.err.println("[ERROR] " + ExceptionUtils.getStackTrace(failure));
              Runtime.getRuntime().halt(1);
            });
  }
}
