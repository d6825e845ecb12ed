package io.combline.sandbox;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/**
 * How to start a JVM that runs Hive.
 *
 * @param settings that override the sandbox's hive-site.xml
 */
record Launch(ZoneId zone, int heapGib, Map<String, String> settings) {
  static final int HEAP_GIB = 4;

  static Launch in(ZoneId zone) {
    return new Launch(zone, HEAP_GIB, Map.of());
  }

  /**
   * Runs a class of the package {@code server}, and returns once it serves.
   *
   * @param classes what its class path needs beside the sandbox's own
   */
  ServerProcess start(String main, ClusterFolder folder, int port, Path... classes)
      throws IOException {
    Files.deleteIfExists(folder.ready());
    Files.createDirectories(folder.settings());
    Files.createDirectories(folder.scratch());
    writeOverrides(folder);
    List<String> command = new ArrayList<>(ServerJars.serverJava(folder.settings(), classes));
    // Hive serializes each plan by reflection, and a plan may hold any of the JDK's objects.
    Object.class
        .getModule()
        .getPackages()
        .forEach(name -> command.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    command.addAll(
        List.of(
            "-Xms1g",
            "-Xmx" + heapGib + "g",
            "-Xmn400m",
            "-XX:+UseParallelGC",
            "-XX:MetaspaceSize=256m",
            "-XX:ReservedCodeCacheSize=160m",
            "-Duser.timezone=" + zone.getId(),
            "-Duser.language=en",
            "-Duser.country=US",
            "-Djava.io.tmpdir=" + folder.scratch(),
            "io.combline.sandbox.server." + main,
            folder.root().toString(),
            Integer.toString(port),
            Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath().toString()));
    ServerProcess server =
        ServerProcess.start("the sandbox", command, folder.scratch(), folder.log());
    server.awaitReady(() -> Files.exists(folder.ready()));
    return server;
  }

  private void writeOverrides(ClusterFolder folder) throws IOException {
    Properties overrides = new Properties();
    settings.forEach(overrides::setProperty);
    try (Writer file = Files.newBufferedWriter(folder.overrides())) {
      overrides.store(file, null);
    }
  }
}
