package io.combline.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * A server that only tests use, in a JVM and a folder of its own. Its module's jar must be on the
 * test's class path.
 */
public class Guest implements AutoCloseable {
  protected final Path folder;
  protected final int port = Ports.freeRange(10);
  private ServerProcess process;

  protected Guest(Path folder) {
    this.folder = folder.toAbsolutePath();
  }

  /** Spark SQL, which takes each query as an order. */
  public static Guest spark(Path folder, Hive3 hive) {
    List<String> options = new ArrayList<>(List.of("-Duser.timezone=Asia/Tokyo"));
    Stream.of("java.lang", "java.nio", "java.net", "java.util", "sun.nio.ch", "sun.util.calendar")
        .forEach(name -> options.add("--add-opens=java.base/" + name + "=ALL-UNNAMED"));
    Guest spark = new Guest(folder);
    spark.start(
        Path.of(System.getProperty("java.home")),
        "spark.SparkQueries",
        List.of(),
        options,
        hive.metastoreUri());
    return spark;
  }

  /**
   * @param main its class, in a package below this one that is named like its module
   * @param settings folders that go first on its class path
   */
  protected void start(
      Path javaHome, String main, List<Path> settings, List<String> options, String... args) {
    String module = main.substring(0, main.indexOf('.'));
    Path jar =
        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
            .map(Path::of)
            .filter(entry -> entry.endsWith("combline-sandbox-" + module + ".jar"))
            .findFirst()
            .orElseThrow();
    try {
      Path resources = jar.resolveSibling("classes/io/combline/sandbox/" + module);
      List<String> classPath = new ArrayList<>(settings.stream().map(Path::toString).toList());
      classPath.addAll(
          List.of(
              resources.toString(),
              jar.toString(),
              Files.readString(jar.resolveSibling("server.classpath")).strip()));
      List<String> command = new ArrayList<>(List.of(javaHome.resolve("bin/java").toString()));

      command.addAll(
          List.of(
              "-Xmx2000m",
              "-XX:+UseSerialGC",
              "-XX:TieredStopAtLevel=1",
              "-Dfile.encoding=UTF-8",
              "-Djava.net.preferIPv4Stack=true"));
      command.addAll(
          List.of(
              "-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")),
              "-Dsandbox.port=" + port,
              "-Dsandbox.jar=" + jar));
      command.addAll(options);
      command.addAll(
          List.of(
              "-cp", String.join(File.pathSeparator, classPath), "io.combline.sandbox." + main));
      command.addAll(List.of(args));
      process = ServerProcess.start(main, command, folder, folder.resolve("server.log"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    process.awaitReady(() -> Files.exists(folder.resolve("ready")));
  }

  /** Has the server carry out an order, a word a line, and gives the lines of its answer. */
  public synchronized List<String> order(String... words) {
    try {
      Path order =
          Files.move(Files.write(folder.resolve("draft"), List.of(words)), folder.resolve("order"));
      process.awaitReady(() -> !Files.exists(order));
      List<String> lines = Files.readAllLines(folder.resolve("answer"));
      assertThat(lines).as("the answer to %s", List.of(words)).endsWith("0");
      return lines.subList(0, lines.size() - 1);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.stop();
  }

  public List<Listeners.Listener> listeners() throws IOException {
    return Listeners.of(process.handle().pid());
  }
}
