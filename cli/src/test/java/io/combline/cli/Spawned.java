package io.combline.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A command in a process of its own, for signals, heap limits and what really reaches stderr. */
final class Spawned implements AutoCloseable {
  private final Process process;
  private final Path out;
  private final Path err;

  Spawned(Path folder, String heap, List<String> args, Map<String, String> environment)
      throws IOException {
    out = Files.createTempFile(folder, "out", ".log");
    err = Files.createTempFile(folder, "err", ".log");
    // As the launcher does.
    String classPath =
        System.getProperty("java.class.path")
            + Optional.ofNullable(environment.get("HADOOP_CONF_DIR"))
                .map(dir -> File.pathSeparator + dir)
                .orElse("");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // What fits in a heap depends on the collector, so this is the launcher's.
    command.addAll(List.of("-Xmx" + heap, "-XX:+UseSerialGC", "-Duser.timezone=Pacific/Chatham"));
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> option.startsWith("-XX:TieredStopAtLevel"))
        .forEach(command::add);
    Optional.ofNullable(environment.get("COMBLINE_OPTS"))
        .ifPresent(options -> command.addAll(List.of(options.split(" "))));
    command.addAll(List.of("-cp", classPath, Main.class.getName()));
    command.addAll(args);
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectInput(new File("/dev/null"))
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(environment);
    process = builder.start();
  }

  String log() throws IOException {
    return Files.readString(err);
  }

  void awaitLog(String text) {
    await()
        .atMost(Duration.ofMinutes(3))
        .untilAsserted(() -> assertThat(Files.readString(out) + log()).contains(text));
  }

  /** Such as TERM, KILL, STOP or CONT. */
  void signal(String name) throws IOException, InterruptedException {
    assertThat(process.isAlive()).as("alive, after:%n%s", log()).isTrue();
    new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start().waitFor();
  }

  /** Writes past that many bytes of a file then fail, as they would on a full disk. */
  void limitFileSize(String bytes) throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("prlimit", "--pid", "" + process.pid(), "--fsize=" + bytes + ":")
                .start()
                .waitFor())
        .isZero();
  }

  Outcome awaitEnd() throws IOException, InterruptedException {
    assertThat(process.waitFor(15, TimeUnit.MINUTES)).as("ended, after:%n%s", log()).isTrue();
    return new Outcome(process.exitValue(), Files.readString(out), log());
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
