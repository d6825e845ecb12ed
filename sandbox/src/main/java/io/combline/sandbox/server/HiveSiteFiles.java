package io.combline.sandbox.server;

import io.combline.sandbox.ClusterFolder;
import io.combline.sandbox.Ports;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.apache.hadoop.conf.Configuration;

/**
 * Writes the site files, which Hive and Tez read from the class path. Whatever decides a query's
 * plan or result keeps Hive's default, so that a query that works here works on a real cluster.
 */
final class HiveSiteFiles {
  private static final String COMMON = "scratch-site.xml";

  private HiveSiteFiles() {}

  static void write(ClusterFolder folder, int port) throws IOException {
    Configuration site = new Configuration(false);
    server(site, port);
    scratch(site, folder.scratch());
    tez(site);
    Properties overrides = new Properties();
    try (Reader file = Files.newBufferedReader(folder.overrides())) {
      overrides.load(file);
    }
    overrides.stringPropertyNames().forEach(name -> site.set(name, overrides.getProperty(name)));
    write(site, folder.settings().resolve("hive-site.xml"));
    write(site, folder.settings().resolve("tez-site.xml"));
    // Hadoop keeps the local file system of whoever asks first, so HDFS needs this setting too.
    Configuration common = new Configuration(false);
    common.set("fs.file.impl", ScratchFileSystem.class.getName());
    common.set("fs.AbstractFileSystem.file.impl", ScratchFileSystem.ForFileContext.class.getName());
    write(common, folder.settings().resolve(COMMON));
    Configuration.addDefaultResource(COMMON);
  }

  private static void write(Configuration site, Path file) throws IOException {
    try (OutputStream out = Files.newOutputStream(file)) {
      site.writeXml(out);
    }
  }

  private static void server(Configuration site, int port) {
    site.set("fs.defaultFS", "hdfs://" + Ports.LOOPBACK + ":" + (port + 1));
    site.set("dfs.replication", "1");
    // Closing a file would often sleep for 400 ms.
    site.set("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "4");
    site.set("dfs.client.block.write.locateFollowingBlock.retries", "12");
    site.set("hive.server2.thrift.bind.host", Ports.LOOPBACK);
    site.setInt("hive.server2.thrift.port", port);
    site.set("hive.server2.webui.port", "0");
    site.set("hive.server2.enable.doAs", "false");
    // CDP sets this too. Without it, the cut cannot move while a reader compiles.
    site.set("hive.driver.parallel.compilation", "true");
    site.set("hive.server2.logging.operation.enabled", "false");
    site.set("javax.jdo.option.ConnectionURL", Metastore.URL);
    site.set("hive.metastore.schema.verification", "false");
    // Derby overflows its stack on the default, which is a thousand partitions in one statement.
    site.set("hive.metastore.direct.sql.batch.size", "100");
    site.set("hive.hmshandler.retry.interval", "200ms");
    site.set("hive.metastore.warehouse.dir", "/warehouse");
    // These poll for features that need tables which the metastore lacks.
    site.set("hive.notification.event.poll.interval", "0s");
    site.set("hive.scheduled.queries.executor.enabled", "false");
    site.set("hive.server2.materializedviews.registry.impl", "DUMMY");
  }

  private static void scratch(Configuration site, Path scratch) throws IOException {

    site.set("hadoop.tmp.dir", scratch.resolve("hadoop").toString());
    // On local disk, Tez works inside the session's folder, which Hive deletes with the session.
    site.set("hive.exec.scratchdir", "file://" + scratch.resolve("sessions"));
    site.set("hive.exec.local.scratchdir", scratch.resolve("local").toString());
    site.set("hive.downloaded.resources.dir", scratch + "/resources/${hive.session.id}");
    site.set("hive.user.install.directory", "file://" + scratch.resolve("jars"));
    // Tez hands this jar to its tasks. It can be empty, since they have Hive's classes here.
    Path emptyJar = scratch.resolve("empty.jar");
    new JarOutputStream(Files.newOutputStream(emptyJar), new Manifest()).close();
    site.set("hive.jar.path", "file://" + emptyJar);
  }

  private static void tez(Configuration site) {
    site.set("hive.execution.engine", "tez");
    site.set("tez.local.mode", "true");
    site.set("tez.local.mode.without.network", "true");
    site.set("tez.runtime.optimize.local.fetch", "true");
    site.set("tez.ignore.lib.uris", "true");
    // Two tasks at once in one JVM lose rows, whether of one query or of two.
    site.set("tez.am.inline.task.execution.max-tasks", "1");
    site.set("hive.query.lifetime.hooks", TezTurns.class.getName());
    // Unset, it is MapReduce's 120, which fails a query over several live views.
    site.set("tez.counters.max", "10000");
    // The defaults suit a network of machines; here they would be most of a small query's time.
    site.set("hive.tez.dag.status.check.interval", "20ms");
    site.set("tez.task.am.heartbeat.interval-ms.max", "5");
    site.set("tez.task.get-task.sleep.interval-ms.max", "5");
    site.set("tez.am.sleep.time.before.exit.millis", "0");
    site.set("tez.dag.recovery.enabled", "false");
    // Hive divides this among a vertex's outputs, and the cut has three for each view of a query.
    site.set("tez.runtime.io.sort.mb", "256");
    site.set("tez.runtime.pipelined.sorter.lazy-allocate.memory", "true");
    site.set("tez.runtime.unordered.output.buffer.size-mb", "16");
  }
}
