package io.combline.sandbox;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.OptionalInt;

/** The files of one cluster, as both the server and the processes that use it see them. */
public record ClusterFolder(Path root) {
  public ClusterFolder {
    root = root.toAbsolutePath().normalize();
  }

  public Path hdfs() {
    return root.resolve("hdfs");
  }

  public Path metastore() {
    return root.resolve("metastore");
  }

  /** This folder is first on the server's class path. */
  public Path settings() {
    return root.resolve("sandbox-settings");
  }

  /** Holds the settings that override the sandbox's own. Each start writes it anew. */
  public Path overrides() {
    return settings().resolve("overrides.properties");
  }

  /** The server's working folder, emptied at every start. */
  public Path scratch() {
    return root.resolve("sandbox-scratch");
  }

  /** This file exists until the first start has finished. Until then the data is worthless. */
  public Path unfinished() {
    return root.resolve("sandbox.unfinished");
  }

  /** Holds the server's process id while it serves. A killed server leaves it behind. */
  public Path ready() {
    return root.resolve("sandbox.pid");
  }

  /** Holds the port that the data is tied to. */
  public Path port() {
    return root.resolve("sandbox.port");
  }

  Path log() {
    return root.resolve("sandbox.log");
  }

  /** The server locks this file for as long as it lives. */
  public FileChannel openServerLock() throws IOException {
    return open("sandbox.lock");
  }

  /** Whoever starts the server locks this file meanwhile. */
  FileChannel openStartLock() throws IOException {
    return open("sandbox.start.lock");
  }

  boolean isServerAlive() throws IOException {
    // Two threads of one JVM may not lock the same file. The lock is shared, so that two
    // processes that ask at once do not take each other for the server.
    synchronized (ClusterFolder.class) {
      try (FileChannel lock = openServerLock()) {
        return lock.tryLock(0, Long.MAX_VALUE, true) == null;
      }
    }
  }

  boolean isServing() throws IOException {
    return Files.exists(ready()) && isServerAlive();
  }

  OptionalInt recordedPort() throws IOException {
    if (Files.exists(unfinished()) || !Files.exists(port())) {
      return OptionalInt.empty();
    }
    String text = Files.readString(port()).strip();
    if (!text.matches("[0-9]{1,5}")) {
      throw new SandboxException(
          "Cannot read %s: '%s' is not a port.\nWrite the sandbox's port into it."
              .formatted(port(), text));
    }
    return OptionalInt.of(Integer.parseInt(text));
  }

  private FileChannel open(String name) throws IOException {
    return FileChannel.open(
        root.resolve(name),
        StandardOpenOption.CREATE,
        StandardOpenOption.READ,
        StandardOpenOption.WRITE);
  }
}
