package io.combline.sandbox.server;

import io.combline.sandbox.ClusterFolder;
import io.combline.sandbox.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hive.service.Service;
import org.apache.hive.service.cli.CLIService;
import org.apache.hive.service.cli.thrift.ThriftHttpCLIService;
import org.apache.hive.service.server.HiveServer2;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.servlet.ServletContextHandler;

/** The JVM of one HiveServer2 that uses {@link EnsembleServices}. */
public final class EnsembleMember {
  private static final String KRB5 = "java.security.krb5.conf";

  private EnsembleMember() {}

  public static void main(String[] args) throws Exception {
    EnsembleServices.exitIfThisThreadFails();
    ClusterFolder folder = new ClusterFolder(Path.of(args[0]));
    int port = Integer.parseInt(args[1]);
    HiveSiteFiles.write(folder, port);
    LoopbackServer hive = new LoopbackServer();
    Optional.ofNullable(hive.settings.get(KRB5)).ifPresent(file -> System.setProperty(KRB5, file));
    hive.init(hive.settings);
    hive.start();
    ClusterServer.awaitListening(port);
    Files.createFile(folder.ready());
  }

  /**
   * Hive's HTTP service ignores the host to bind to, so one that listens on loopback replaces it.
   */
  private static final class LoopbackServer extends HiveServer2 {
    private final HiveConf settings = new HiveConf();

    @Override
    protected synchronized void addService(Service service) {
      if (service instanceof ThriftHttpCLIService) {
        // HiveServer2 still asks the original for the address to publish.
        service.init(settings);
        super.addService(new LoopbackHttpService((CLIService) getServices().iterator().next()));
      } else {
        super.addService(service);
      }
    }
  }

  private static final class LoopbackHttpService extends ThriftHttpCLIService {
    LoopbackHttpService(CLIService sessions) {
      super(sessions);
    }

    /** This is the last call before the server starts. */
    @Override
    public void constrainHttpMethods(ServletContextHandler context, boolean allowOptions) {
      super.constrainHttpMethods(context, allowOptions);
      ((ServerConnector) server.getConnectors()[0]).setHost(Ports.LOOPBACK);
    }
  }
}
