package io.combline.sandbox.server;

import io.combline.sandbox.ClusterFolder;
import io.combline.sandbox.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.HMSHandler;
import org.apache.hadoop.hive.metastore.HMSHandlerProxyFactory;
import org.apache.hadoop.hive.metastore.TSetIpAddressProcessor;
import org.apache.hadoop.hive.metastore.conf.MetastoreConf;
import org.apache.thrift.server.TThreadPoolServer;
import org.apache.thrift.transport.TServerSocket;

/** Runs the sandbox, and serves its metastore to other programs. */
public final class ThriftHiveServer {
  /** The metastore's port is this far after HiveServer2's. */
  public static final int PORT_OFFSET = 7;

  private ThriftHiveServer() {}

  public static void main(String[] args) throws Exception {
    // Clients wait in the socket's backlog until the sandbox is ready.
    TServerSocket socket =
        new TServerSocket(Ports.address(Integer.parseInt(args[1]) + PORT_OFFSET));
    new Thread(() -> serve(new ClusterFolder(Path.of(args[0])), socket)).start();
    ClusterServer.main(args);
  }

  private static void serve(ClusterFolder folder, TServerSocket socket) {
    try {
      while (!Files.exists(folder.ready())) {
        Thread.sleep(50);
      }
      Configuration settings = MetastoreConf.newMetastoreConf();
      new TThreadPoolServer(
              new TThreadPoolServer.Args(socket)
                  .processor(
                      new TSetIpAddressProcessor<>(
                          HMSHandlerProxyFactory.getProxy(
                              settings, new HMSHandler("sandbox", settings), false))))
          .serve();
    } catch (Exception e) {
      e.printStackTrace();
      System.exit(1);
    }
  }
}
