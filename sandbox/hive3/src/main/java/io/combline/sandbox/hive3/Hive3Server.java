package io.combline.sandbox.hive3;

import java.io.File;
import java.lang.reflect.Field;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.metastore.HiveMetaStore;
import org.apache.hadoop.hive.metastore.IHMSHandler;
import org.apache.hadoop.hive.metastore.RetryingHMSHandler;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.hadoop.hive.metastore.txn.TxnDbUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hive.service.Service;
import org.apache.hive.service.cli.thrift.ThriftCLIService;
import org.apache.hive.service.server.HiveServer2;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** HiveServer2 on {@code sandbox.port}, ZooKeeper on the next and the metastore on the third. */
public final class Hive3Server {
  private Hive3Server() {}

  public static void main(String[] args) {
    Fatal.unless(Hive3Server::serve);
  }

  private static void serve() throws Exception {
    int port = Integer.getInteger("sandbox.port");
    System.setProperty("sandbox.zookeeper", Integer.toString(port + 1));
    Configuration.addDefaultResource("plain-site.xml");
    // The locks end with the server, so none has to wait for the disk.
    System.setProperty("zookeeper.forceSync", "no");
    File locks = new File("zookeeper");
    ServerCnxnFactory.createFactory(loopback(port + 1), 100)
        .startup(new ZooKeeperServer(locks, locks, 2000));

    HiveConf settings = new HiveConf();
    if (UserGroupInformation.isSecurityEnabled()) {
      UserGroupInformation.loginUserFromKeytab(
          settings.getVar(HiveConf.ConfVars.HIVE_SERVER2_KERBEROS_PRINCIPAL),
          settings.getVar(HiveConf.ConfVars.HIVE_SERVER2_KERBEROS_KEYTAB));
    }
    IHMSHandler metastore = startMetastore();
    if (settings.getVar(HiveConf.ConfVars.HIVE_TXN_MANAGER).endsWith(".DbTxnManager")) {
      TxnDbUtil.prepDb(MetastoreConf.newMetastoreConf());
    }
    HiveServer2 hive = new HiveServer2();
    hive.init(settings);
    bindToLoopback(hive);
    hive.start();
    // Hive's own main method would listen on every address.
    TThreadPoolServer thrift =
        new TThreadPoolServer(
            new TThreadPoolServer.Args(new TServerSocket(loopback(port + 2)))
                .processor(new TSetIpAddressProcessor<>(metastore)));
    Files.createFile(Paths.get("ready"));
    thrift.serve();
  }

  /** Hive 3.1.3 reads its bind.host but never keeps it, and so would listen on every address. */
  private static void bindToLoopback(HiveServer2 hive) throws ReflectiveOperationException {
    Field host = ThriftCLIService.class.getDeclaredField("hiveHost");
    host.setAccessible(true);
    for (Service service : hive.getServices()) {
      if (service instanceof ThriftCLIService) {
        host.set(service, InetAddress.getLoopbackAddress().getHostAddress());
      }
    }
  }

  private static IHMSHandler startMetastore() throws Exception {
    Configuration settings = MetastoreConf.newMetastoreConf();
    IHMSHandler metastore =
        RetryingHMSHandler.getProxy(
            settings, new HiveMetaStore.HMSHandler("sandbox", settings, false), false);
    // This makes the tables. Only on Derby is a view limited to 32,700 characters.
    metastore.get_all_tables("default");
    // Iceberg's commits take the metastore's locks, which are in these further tables.
    TxnDbUtil.prepDb(settings);
    try (Connection derby =
            DriverManager.getConnection(settings.get("javax.jdo.option.ConnectionURL"));
        Statement statement = derby.createStatement()) {
      for (String text : new String[] {"ORIGINAL", "EXPANDED"}) {
        statement.execute("ALTER TABLE TBLS DROP COLUMN VIEW_" + text + "_TEXT");
        statement.execute("ALTER TABLE TBLS ADD COLUMN VIEW_" + text + "_TEXT CLOB");
      }
    }
    return metastore;
  }

  private static InetSocketAddress loopback(int port) {
    return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
  }
}
