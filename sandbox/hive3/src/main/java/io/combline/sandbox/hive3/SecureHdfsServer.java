package io.combline.sandbox.hive3;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.util.ToolRunner;
import org.apache.kerby.KOptions;
import org.apache.kerby.kerberos.kerb.client.KrbClient;
import org.apache.kerby.kerberos.kerb.client.KrbOption;

/**
 * A KDC on {@code sandbox.port}, and HDFS with two NameNodes on the ports after it. In its folder
 * it leaves a keytab for each user and the clients' settings. It carries out each file {@code
 * order}, a word a line: {@code failover}, or the arguments of {@code hdfs dfs}.
 */
public final class SecureHdfsServer {
  private static final int PORT = Integer.getInteger("sandbox.port");

  private SecureHdfsServer() {}

  public static void main(String[] args) {
    Fatal.unless(SecureHdfsServer::serve);
  }

  private static void serve() throws Exception {
    startKdc();
    Configuration site = new Configuration(false);
    site.addResource("secure-site.xml");
    site.set("dfs.namenode.rpc-address.pair.first", "127.0.0.1:" + (PORT + 1));
    site.set("dfs.namenode.rpc-address.pair.second", "127.0.0.1:" + (PORT + 2));
    try (OutputStream file =
        Files.newOutputStream(
            Files.createDirectories(Paths.get("conf")).resolve("core-site.xml"))) {
      site.writeXml(file);
    }
    MiniDFSCluster hdfs = startHdfs(site);
    Files.createFile(Paths.get("ready"));
    for (Path order = Paths.get("order"); ; Thread.sleep(50)) {
      if (Files.exists(order)) {
        carryOut(Files.readAllLines(order), hdfs, site);
        Files.delete(order);
      }
    }
  }

  private static void startKdc() throws Exception {
    Properties settings = MiniKdc.createConf();
    settings.setProperty(MiniKdc.KDC_BIND_ADDRESS, "127.0.0.1");
    settings.setProperty(MiniKdc.KDC_PORT, Integer.toString(PORT));
    settings.setProperty(MiniKdc.MIN_TICKET_LIFETIME, "1");
    MiniKdc kdc = new MiniKdc(settings, Files.createDirectories(Paths.get("kdc")).toFile());
    kdc.start();
    kdc.createPrincipal(new File("hdfs.keytab"), "hdfs/localhost", "HTTP/localhost");
    kdc.createPrincipal(new File("hive.keytab"), "hive/localhost");
    for (String user : new String[] {"combline", "analyst", "stranger"}) {
      kdc.createPrincipal(new File(user + ".keytab"), user);
    }
    // This writes a ticket cache as kinit would, with a ticket that lasts two seconds.
    KrbClient kinit = new KrbClient(kdc.getKrb5conf().getParentFile());
    kinit.init();
    KOptions options = new KOptions();
    options.add(KrbOption.CLIENT_PRINCIPAL, "combline@EXAMPLE.COM");
    options.add(KrbOption.USE_KEYTAB, true);
    options.add(KrbOption.KEYTAB_FILE, new File("combline.keytab"));
    options.add(KrbOption.LIFE_TIME, 2);
    kinit.storeTicket(kinit.requestTgt(options), new File("expired.ticket"));
  }

  private static MiniDFSCluster startHdfs(Configuration site) throws IOException {
    Configuration settings = new HdfsConfiguration();
    site.forEach(entry -> settings.set(entry.getKey(), entry.getValue()));
    for (String key :
        new String[] {
          "dfs.namenode.keytab.file",
          "dfs.datanode.keytab.file",
          "dfs.web.authentication.kerberos.keytab"
        }) {
      settings.set(key, new File("hdfs.keytab").getAbsolutePath());
    }
    settings.setInt("dfs.heartbeat.interval", 1);
    settings.setInt("dfs.ha.tail-edits.period", 1);
    settings.setBoolean("dfs.namenode.redundancy.considerLoad", false);
    UserGroupInformation.setConfiguration(settings);
    MiniDFSNNTopology pair =
        new MiniDFSNNTopology()
            .addNameservice(
                new MiniDFSNNTopology.NSConf("pair")
                    .addNN(new MiniDFSNNTopology.NNConf("first").setIpcPort(PORT + 1))
                    .addNN(new MiniDFSNNTopology.NNConf("second").setIpcPort(PORT + 2)));
    MiniDFSCluster hdfs =
        new MiniDFSCluster.Builder(settings, new File("hdfs").getAbsoluteFile())
            .nnTopology(pair)
            .checkExitOnShutdown(false)
            .build();
    hdfs.transitionToActive(0);
    return hdfs;
  }

  private static void carryOut(List<String> words, MiniDFSCluster hdfs, Configuration site)
      throws Exception {
    PrintStream usual = System.out;
    try (PrintStream answer = new PrintStream("answer", "UTF-8")) {
      if (words.get(0).equals("failover")) {
        hdfs.shutdownNameNode(0);
        hdfs.transitionToActive(1);
        answer.print("0");
        return;
      }
      Configuration settings = new HdfsConfiguration();
      settings.addResource(site);
      System.setOut(answer);
      answer.print(ToolRunner.run(new FsShell(settings), words.toArray(new String[0])));
    } finally {
      System.setOut(usual);
    }
  }
}
