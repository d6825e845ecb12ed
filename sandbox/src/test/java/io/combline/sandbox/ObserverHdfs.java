package io.combline.sandbox;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * HDFS with an active, a standby and an Observer NameNode, in a JVM of its own. The Observer is up
 * to a second behind. Its three DataNodes can hold the erasure-coded folder {@code /striped}.
 */
public final class ObserverHdfs implements AutoCloseable {
  public static final String ADDRESS = "hdfs://observed";
  static final String SETTINGS = "client-site.xml";
  static final String ACTIVE = "active";
  static final String READY = "ready";

  private final Path folder;
  private final ServerProcess process;

  public ObserverHdfs(Path folder) throws IOException {
    this.folder = folder.toAbsolutePath();
    List<String> command = new ArrayList<>(ServerJars.clientJava());
    Path tests = ServerJars.codeOf(getClass());
    command.add(command.remove(command.size() - 1) + File.pathSeparator + tests);
    command.addAll(
        List.of(
            "-Xmx768m",
            "--add-opens=java.base/java.lang=ALL-UNNAMED",
            "-Djava.io.tmpdir=" + this.folder,
            getClass().getName() + "Server"));
    process = ServerProcess.start("HDFS", command, this.folder, this.folder.resolve("server.log"));
    process.awaitReady(() -> Files.exists(this.folder.resolve(READY)));
  }

  /** The site file of a client that reads from the Observer. */
  public Path settings() {
    return folder.resolve(SETTINGS);
  }

  /** The active NameNode's address, for a client without that file. */
  public String activeAddress() throws IOException {
    return Files.readString(folder.resolve(ACTIVE));
  }

  @Override
  public void close() {
    process.stop();
  }
}
