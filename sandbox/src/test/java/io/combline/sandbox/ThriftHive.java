package io.combline.sandbox;

import io.combline.sandbox.server.ThriftHiveServer;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/** A sandbox whose metastore also has a port of its own, and the settings for MinIO. */
public final class ThriftHive implements AutoCloseable {
  private final int port = Ports.freeRange(10);
  private final ServerProcess process;
  private final Cluster cluster;

  public ThriftHive(Path folder) throws IOException {
    ClusterFolder files = new ClusterFolder(folder);
    Configuration site = new Configuration(false);
    Minio.settings(TestServers.minio().port()).forEach(site::set);
    try (OutputStream out =
        Files.newOutputStream(Files.createDirectories(files.settings()).resolve("core-site.xml"))) {
      site.writeXml(out);
    }
    process =
        new Launch(ZoneId.of("America/New_York"), 2, Map.of())
            .start("ThriftHiveServer", files, port, ServerJars.codeOf(getClass()));
    cluster = Cluster.running(folder).orElseThrow();
  }

  public Cluster cluster() {
    return cluster;
  }

  public String metastoreUri() {
    return "thrift://%s:%d".formatted(Ports.LOOPBACK, port + ThriftHiveServer.PORT_OFFSET);
  }

  @Override
  public void close() {
    process.stop();
  }
}
