package io.combline.sandbox;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.JarURLConnection;
import java.net.Socket;
import java.net.URI;
import java.net.URL;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A Kudu master and one tablet server, for tests and benchmarks. Their class path must have
 * kudu-binary.
 */
public final class KuduCluster implements AutoCloseable {
  private static final String MARKER = "META-INF/apache-kudu-test-binary.properties";

  private final int port = Ports.freeRange(2);
  private final Path folder;
  private final Path home;
  private final List<ServerProcess> servers = new ArrayList<>();

  public KuduCluster(Path folder) {
    this.folder = folder.toAbsolutePath();
    this.home = this.folder.resolve("home");
    try {
      unpack();
      start("master", port, "--default_num_replicas=1");
      start(
          "tserver", port + 1, "--tserver_master_addrs=" + master(), "--heartbeat_interval_ms=100");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void unpack() throws IOException {
    URL marker =
        Objects.requireNonNull(KuduCluster.class.getClassLoader().getResource(MARKER), MARKER);
    Path jar =
        Path.of(
            URI.create(((JarURLConnection) marker.openConnection()).getJarFileURL().toString()));
    try (FileSystem zip = FileSystems.newFileSystem(jar);
        Stream<Path> files = Files.walk(zip.getPath("/"))) {
      for (Path file :
          files
              .filter(
                  path ->
                      path.toString().matches("/[^/]+/(bin|lib)/.*") && Files.isRegularFile(path))
              .toList()) {
        Path copy = home.resolve(file.subpath(1, file.getNameCount()).toString());
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy).toFile().setExecutable(true);
      }
    }
  }

  private void start(String kind, int ownPort, String... flags) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "env",
                // With the system's Kerberos libraries beside its own, it does not start.
                "LD_LIBRARY_PATH=" + home.resolve("lib"),
                "SASL_PATH=" + home.resolve("lib/sasl2"),
                home.resolve("bin/kudu-" + kind).toString(),
                "--rpc_bind_addresses=" + Ports.LOOPBACK + ":" + ownPort,
                "--webserver_enabled=false",
                "--fs_wal_dir=" + folder.resolve(kind),
                "--fs_data_dirs_reserved_bytes=0",
                "--fs_wal_dir_reserved_bytes=0",
                "--log_preallocate_segments=false",
                "--logtostderr",
                "--time_source=system_unsync",
                "--unlock_unsafe_flags",
                "--unlock_experimental_flags"));
    command.addAll(List.of(flags));
    ServerProcess server =
        ServerProcess.start("Kudu's " + kind, command, folder, folder.resolve(kind + ".log"));
    servers.add(server);
    server.awaitReady(() -> isListening(ownPort) && (ownPort == port || hasTabletServer()));
  }

  private static boolean isListening(int port) {
    try {
      new Socket(InetAddress.getLoopbackAddress(), port).close();
      return true;
    } catch (IOException starting) {
      return false;
    }
  }

  private boolean hasTabletServer() {
    try {
      return Files.readString(folder.resolve("master.log")).contains("Registered new tserver");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int port() {
    return port;
  }

  public String master() {
    return Ports.LOOPBACK + ":" + port;
  }

  @Override
  public void close() {
    servers.forEach(ServerProcess::stop);
  }
}
