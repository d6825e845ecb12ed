package io.combline.sandbox;

import java.io.IOException;
import java.net.URI;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Real HDFS and HiveServer2 in a child JVM, on loopback, with all data in one folder. The child
 * ends when this JVM does. Every failure is a {@link SandboxException}.
 */
public final class Cluster implements AutoCloseable {
  private static final int PORTS = 10;
  private static final int LOWEST_PORT = 1024;
  static final int HIGHEST_PORT = 65_536 - PORTS;

  private final ClusterFolder folder;
  private final int port;
  private final @Nullable ServerProcess ownServer;

  private Cluster(ClusterFolder folder, int port, @Nullable ServerProcess ownServer) {
    this.folder = folder;
    this.port = port;
    this.ownServer = ownServer;
  }

  /**
   * Starts on the port that {@code dir} had before, or else on a free one. If a cluster already
   * runs there, attaches to it as {@link #running} does.
   */
  public static Cluster start(Path dir) {
    return start(dir, ZoneId.systemDefault());
  }

  /** As {@link #start(Path)}, with the server's JVM in {@code zone}. */
  public static Cluster start(Path dir, ZoneId zone) {
    return start(new ClusterFolder(dir), OptionalInt.empty(), Launch.in(zone));
  }

  /**
   * As {@link #start(Path)}, with that heap for the one JVM that runs the servers and all tasks.
   */
  public static Cluster startWithHeap(Path dir, int heapGib) {
    Launch launch = new Launch(ZoneId.systemDefault(), heapGib, Map.of());
    return start(new ClusterFolder(dir), OptionalInt.empty(), launch);
  }

  /**
   * Starts HiveServer2 on {@code port} and the NameNode on the next, using none beyond {@code port
   * + 9}. Fails if a cluster already runs in {@code dir}, or if its data has another port.
   */
  public static Cluster start(Path dir, int port) {
    if (port < LOWEST_PORT || port > HIGHEST_PORT) {
      throw new SandboxException(
          "Cannot start the sandbox on port %d. Choose a port from %d to %d."
              .formatted(port, LOWEST_PORT, HIGHEST_PORT));
    }
    return start(new ClusterFolder(dir), OptionalInt.of(port), Launch.in(ZoneId.systemDefault()));
  }

  // This is synchronized because a file lock excludes only other processes.
  static synchronized Cluster start(ClusterFolder folder, OptionalInt wantedPort, Launch launch) {
    ServerJars.requirePresent();
    if (folder.root().toString().matches(".*([,:]|\\$\\{).*")) {
      throw new SandboxException(
          "Cannot start the sandbox in %s: Hadoop cannot use a path with ',', ':' or '${'.\n"
                  .formatted(folder.root())
              + "Choose another folder.");
    }
    try {
      Files.createDirectories(folder.root());
      try (FileChannel starting = folder.openStartLock()) {
        starting.lock();
        if (!awaitServingOrGone(folder)) {
          int port = choosePort(folder, wantedPort);
          return new Cluster(folder, port, launch.start("ClusterServer", folder, port));
        }
        Cluster running = attach(folder);
        if (wantedPort.isPresent()) {
          throw new SandboxException(
              "Cannot start the sandbox in %s: it is already running, at %s.\n"
                      .formatted(folder.root(), running.hiveUrl())
                  + "Use that one, or stop it first.");
        }
        return running;
      }
    } catch (IOException e) {
      throw unusable(folder, e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw unusable(folder, e);
    }
  }

  /** Attaches to the cluster that runs in {@code dir}, if any. Closing it leaves it running. */
  public static Optional<Cluster> running(Path dir) {
    ClusterFolder folder = new ClusterFolder(dir);
    try {
      return folder.isServing() ? Optional.of(attach(folder)) : Optional.empty();
    } catch (IOException e) {
      throw unusable(folder, e);
    }
  }

  /** The JDBC URL. Any user name will do, with no password. */
  public String hiveUrl() {
    return "jdbc:hive2://" + Ports.LOOPBACK + ":" + port + "/default";
  }

  /** The file system's address, with no path: {@code hdfs://127.0.0.1:10001}. */
  public URI hdfsUri() {
    return URI.create("hdfs://" + Ports.LOOPBACK + ":" + (port + 1));
  }

  /** A command that runs Beeline, already connected to this cluster, with {@code args}. */
  public List<String> beelineCommand(String... args) {
    return Stream.of(
            ServerJars.clientJava(),
            List.of("-Xmx512m", "-XX:+UseSerialGC", "-Dsandbox.log.level=off"),
            List.of("org.apache.hive.beeline.BeeLine", "-u", hiveUrl()),
            List.of(args))
        .flatMap(List::stream)
        .toList();
  }

  /** The first port after this cluster's. */
  int nextPort() {
    return port + PORTS;
  }

  /** The server's log, which each start begins anew. */
  public Path log() {
    return folder.log();
  }

  /** Blocks until the server has ended. */
  public void waitFor() throws InterruptedException {
    if (ownServer != null) {
      ownServer.waitFor();
      return;
    }
    try {
      while (folder.isServerAlive()) {
        Thread.sleep(200);
      }
    } catch (IOException e) {
      throw unusable(folder, e);
    }
  }

  /** Shuts the server down and waits for it, unless this object only attached to it. */
  @Override
  public void close() {
    if (ownServer != null) {
      ownServer.stop();
    }
  }

  private static Cluster attach(ClusterFolder folder) throws IOException {
    int port = folder.recordedPort().orElseThrow(() -> new IOException("no " + folder.port()));
    return new Cluster(folder, port, null);
  }

  /** Waits out a server that is shutting down, and tells whether one is serving. */
  private static boolean awaitServingOrGone(ClusterFolder folder)
      throws IOException, InterruptedException {
    long deadline = System.nanoTime() + ServerProcess.START_TIMEOUT.toNanos();
    while (folder.isServerAlive()) {
      if (folder.isServing()) {
        return true;
      }
      if (System.nanoTime() - deadline > 0) {
        throw new SandboxException(
            "Cannot start the sandbox in %s: an earlier one there neither serves nor ends.\n"
                    .formatted(folder.root())
                + "Its log is "
                + folder.log());
      }
      Thread.sleep(50);
    }
    return false;
  }

  private static int choosePort(ClusterFolder folder, OptionalInt wanted) throws IOException {
    OptionalInt recorded = folder.recordedPort();
    int port = wanted.orElseGet(() -> recorded.orElseGet(() -> Ports.freeRange(PORTS)));
    if (recorded.isPresent() && recorded.getAsInt() != port) {
      throw new SandboxException(
          ("Cannot start the sandbox in %s on port %d: its tables' locations are tied to port %d.\n"
                  + "Use that port, or another folder.")
              .formatted(folder.root(), port, recorded.getAsInt()));
    }
    OptionalInt taken = Ports.firstTaken(port, PORTS);
    if (taken.isPresent()) {
      throw new SandboxException(
          "Cannot start the sandbox in %s: it needs ports %d to %d, and %d is in use.\n%s"
              .formatted(
                  folder.root(),
                  port,
                  port + PORTS - 1,
                  taken.getAsInt(),
                  recorded.isPresent()
                      ? "Its data is tied to these ports, so stop the program that uses that one."
                      : "Choose another port."));
    }
    return port;
  }

  private static SandboxException unusable(ClusterFolder folder, Exception cause) {
    return new SandboxException(
        "Cannot use %s for the sandbox: %s\nChoose a folder that you can write to."
            .formatted(folder.root(), cause),
        cause);
  }
}
