package io.combline.sandbox;

import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.qjournal.MiniQJMHACluster;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;
import org.apache.hadoop.hdfs.server.namenode.ha.ObserverReadProxyProvider;

/** The child JVM of {@link ObserverHdfs}. It keeps its files in its working folder. */
public final class ObserverHdfsServer {
  private static final String POLICY = "XOR-2-1-1024k";

  private ObserverHdfsServer() {}

  public static void main(String[] args) throws Exception {
    Configuration settings = new HdfsConfiguration();
    settings.setBoolean("dfs.permissions.enabled", false);
    settings.setBoolean("dfs.namenode.redundancy.considerLoad", false);
    settings.setBoolean("dfs.namenode.state.context.enabled", true);
    settings.setBoolean("dfs.ha.tail-edits.in-progress", true);
    settings.set("dfs.ha.tail-edits.period", "1s");
    settings.set("dfs.namenode.http-bind-host", Ports.LOOPBACK);
    MiniQJMHACluster.Builder builder = new MiniQJMHACluster.Builder(settings).setNumNameNodes(3);
    builder.getDfsBuilder().numDataNodes(3);
    MiniDFSCluster cluster = builder.build().getDfsCluster();
    cluster.transitionToActive(0);
    cluster.waitActive(0);
    cluster.transitionToObserver(2);

    DistributedFileSystem active = cluster.getFileSystem(0);
    org.apache.hadoop.fs.Path striped = new org.apache.hadoop.fs.Path("/striped");
    active.enableErasureCodingPolicy(POLICY);
    active.mkdirs(striped);
    active.setErasureCodingPolicy(striped, POLICY);

    Configuration client = new Configuration(false);
    HATestUtil.setFailoverConfigurations(
        cluster,
        client,
        URI.create(ObserverHdfs.ADDRESS).getHost(),
        0,
        ObserverReadProxyProvider.class);
    try (OutputStream file = Files.newOutputStream(Path.of(ObserverHdfs.SETTINGS))) {
      client.writeXml(file);
    }
    Files.writeString(Path.of(ObserverHdfs.ACTIVE), active.getUri().toString());
    Files.createFile(Path.of(ObserverHdfs.READY));
    Thread.currentThread().join();
  }
}
