package io.combline.benchmarks;

import io.combline.benchmarks.peer.Discard;
import io.combline.sandbox.Cluster;
import io.combline.sandbox.Database;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** The servers that the benchmarks share, each started when it is first needed. */
final class Rig implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("combline.root", "."));
  static final String LAUNCHER = ROOT.resolve("combline").toString();

  /** How much to do. */
  record Effort(int runs, double scale, boolean withPeers) {
    long scaled(long size) {
      return Math.round(size * scale);
    }
  }

  /** A peer's seconds from its start, and from its first row, to its end. */
  record Times(double whole, double reading) {}

  private static final String PEER_LOG = "peer.log";

  private final Path dir;
  private final Path servers;
  private final Effort effort;
  private final Map<SourceKind, Origin> origins = new EnumMap<>(SourceKind.class);
  private final Process sandbox;
  private final Cluster cluster;

  Rig(Path dir, Path servers, Effort effort) throws IOException, InterruptedException {
    this.dir = dir;
    this.servers = servers;
    this.effort = effort;
    Path folder = dir.resolve("cluster");
    FileUtils.deleteDirectory(folder.toFile());
    Path log = dir.resolve("sandbox.log");
    // The sandbox is set up for small queries, without the optimizing compiler that real clusters
    // use.
    sandbox =
        start(
            List.of(LAUNCHER, "sandbox", "--dir", folder.toString()),
            Map.of("_JAVA_OPTIONS", "-XX:TieredStopAtLevel=4 -XX:ReservedCodeCacheSize=400m"),
            log);
    Runtime.getRuntime().addShutdownHook(new Thread(sandbox::destroy));
    while (Cluster.running(folder).isEmpty()) {
      if (sandbox.waitFor(1, TimeUnit.SECONDS)) {
        throw new IllegalStateException(Files.readString(log));
      }
    }
    cluster = Cluster.running(folder).orElseThrow();
  }

  Path dir() {
    return dir;
  }

  Path servers() {
    return servers;
  }

  Effort effort() {
    return effort;
  }

  Sql hive() {
    return new Sql(cluster.hiveUrl(), "analyst");
  }

  FileSystem hdfs() throws IOException {
    return FileSystem.get(cluster.hdfsUri(), new Configuration());
  }

  Origin origin(SourceKind kind) throws SQLException {
    Origin origin = origins.get(kind);
    if (origin == null) {
      Path data = dir.resolve(kind.key());
      origin =
          new Origin(
              kind,
              kind == SourceKind.MYSQL
                  ? Database.mysql(
                      servers.resolve("mysql-8.4"),
                      data,
                      "--innodb-buffer-pool-size=4G",
                      "--innodb-redo-log-capacity=2G",
                      "--performance-schema=OFF")
                  : Database.postgres(
                      servers.resolve("postgresql-18"),
                      data,
                      "--shared_buffers=3GB",
                      "--max_wal_size=4GB",
                      "--autovacuum=off"));
      origins.put(kind, origin);
      origin.prepare();
    }
    origin.forgetLog();
    return origin;
  }

  /** MariaDB or PostgreSQL, which flushes each commit to disk, as a real one does. */
  Database warehouse(SourceKind kind) throws IOException {
    Path data = dir.resolve("warehouse");
    FileUtils.deleteDirectory(data.toFile());
    return kind == SourceKind.MYSQL
        ? Database.mariaDb(
            data,
            "--skip-log-bin",
            "--innodb-flush-log-at-trx-commit=1",
            "--innodb-buffer-pool-size=2G",
            "--innodb-log-file-size=1G")
        : Database.postgres(
            servers.resolve("postgresql-18"),
            data,
            "--fsync=on",
            "--wal_level=replica",
            "--shared_buffers=2GB",
            "--max_wal_size=4GB");
  }

  /** Runs a peer in a JVM of its own. Its last line is the seconds since its first row. */
  Times peer(Class<?> program, Object... args) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms2g",
                "-Xmx2g",
                "-XX:+UseParallelGC",
                "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
                "-cp",
                System.getProperty("java.class.path"),
                program.getName()));
    Stream.of(args).map(String::valueOf).forEach(command::add);
    double whole = time(command, Map.of(), dir.resolve(PEER_LOG));
    return new Times(whole, peerFigure(1));
  }

  /** The seconds for which the last peer ran on a CPU. */
  double peerCpuSeconds() throws IOException {
    return peerFigure(2);
  }

  private double peerFigure(int linesFromEnd) throws IOException {
    List<String> lines = Files.readAllLines(dir.resolve(PEER_LOG));
    return Double.parseDouble(lines.get(lines.size() - linesFromEnd));
  }

  /** Runs {@link Discard} with its arguments, and has it write some bytes to HDFS as it reads. */
  Times passThrough(long bytes, Object... args) throws IOException, InterruptedException {
    String folder = cluster.hdfsUri() + "/benchmarks/filled";
    Times times =
        peer(Discard.class, Stream.concat(Stream.of(args), Stream.of(folder, bytes)).toArray());
    hdfs().delete(new org.apache.hadoop.fs.Path(folder), true);
    return times;
  }

  /** The seconds for which HDFS and Hive have run on a CPU so far. */
  double clusterCpuSeconds() {
    return sandbox
            .descendants()
            .flatMap(child -> child.info().totalCpuDuration().stream())
            .mapToLong(Duration::toMillis)
            .sum()
        / 1e3;
  }

  /** Runs a command that must succeed, once the writes of the last have reached the disk. */
  static double time(List<String> command, Map<String, String> environment, Path log)
      throws IOException, InterruptedException {
    start(List.of("sync"), Map.of(), log).waitFor();
    long began = System.nanoTime();
    if (start(command, environment, log).waitFor() != 0) {
      throw new IllegalStateException(Files.readString(log));
    }
    return secondsSince(began);
  }

  static Process start(List<String> command, Map<String, String> environment, Path log)
      throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().putAll(environment);
    return builder.start();
  }

  static double secondsSince(long nanos) {
    return (System.nanoTime() - nanos) / 1e9;
  }

  @Override
  public void close() {
    origins.values().forEach(origin -> origin.server().close());
    sandbox.destroy();
    sandbox.onExit().join();
  }
}
