package io.combline.sandbox;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A child process that writes to a log file and ends when this JVM does, however that ends. */
final class ServerProcess {
  static final Duration START_TIMEOUT = Duration.ofMinutes(5);
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(60);

  // The system closes our end of the pipe even after kill -9, which wakes the watcher. Ctrl-C is
  // ignored, so that the parent can still use the server while it finishes its own work.
  private static final String TIED_TO_PARENT =
      """
      trap '' INT
      exec 3<&0
      input=$1
      shift
      (read -r _ <&3; kill $$) >/dev/null 2>&1 &
      exec "$@" <"$input" 3<&-
      """;

  private static final Pattern ERROR = Pattern.compile("(?m)(?:\\[ERROR]|^ERROR:?|^Error:?) (.+)$");
  private static final Pattern MISSING_LIBRARY =
      Pattern.compile("(?:error while loading shared libraries|Library not loaded): ([^:\\s]+)");
  private static final Map<String, String> PACKAGES =
      Map.of(
          "libsystemd", "the package libsystemd0 (Debian, Ubuntu) or systemd-libs (Fedora, RHEL)",
          "libcrypt.", "the package libcrypt1 (Debian, Ubuntu) or libxcrypt-compat (Fedora, RHEL)",
          "libstdc++", "the package libstdc++6 (Debian, Ubuntu) or libstdc++ (Fedora, RHEL)",
          "libpcre2", "pcre2 with Homebrew",
          "openssl", "openssl@3 with Homebrew");

  private final String name;
  private final Process process;
  private final Path log;

  private ServerProcess(String name, Process process, Path log) {
    this.name = name;
    this.process = process;
    this.log = log;
  }

  static ServerProcess start(String name, List<String> command, Path folder, Path log)
      throws IOException {
    return start(name, command, folder, log, Path.of("/dev/null"));
  }

  static ServerProcess start(String name, List<String> command, Path folder, Path log, Path input)
      throws IOException {
    List<String> tied =
        new ArrayList<>(List.of("/bin/sh", "-c", TIED_TO_PARENT, "sh", input.toString()));
    tied.addAll(command);
    Files.deleteIfExists(log);
    ProcessBuilder builder =
        new ProcessBuilder(tied)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(Redirect.appendTo(log.toFile()));
    // Settings for the user's real servers must not reach these.
    builder
        .environment()
        .keySet()
        .removeIf(
            key ->
                key.matches("(HADOOP|YARN|OOZIE|HIVE|METASTORE|TEZ|MYSQL|MARIADB)_.*|PG[A-Z_]+"));
    return new ServerProcess(name, builder.start(), log);
  }

  /** Returns once the server is ready. Otherwise it is stopped. */
  void awaitReady(BooleanSupplier ready) {
    long deadline = System.nanoTime() + START_TIMEOUT.toNanos();
    try {
      while (!ready.getAsBoolean()) {
        if (process.waitFor(25, TimeUnit.MILLISECONDS)) {
          throw failure(cause());
        }
        if (System.nanoTime() - deadline > 0) {
          stop();
          throw failure("it was not ready after " + START_TIMEOUT.toMinutes() + " minutes.");
        }
      }
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  /** Waits for a process that does one job and exits. */
  void awaitSuccess() {
    try {
      if (process.waitFor() != 0) {
        throw failure(cause());
      }
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  ProcessHandle handle() {
    return process.toHandle();
  }

  void waitFor() throws InterruptedException {
    process.waitFor();
  }

  /** Asks the server to shut down, and waits until it is gone even if interrupted. */
  void stop() {
    process.destroy();
    process
        .onExit()
        .completeOnTimeout(process, STOP_TIMEOUT.toSeconds(), TimeUnit.SECONDS)
        .join()
        .destroyForcibly()
        .onExit()
        .join();
  }

  private SandboxException interrupted() {
    stop();
    Thread.currentThread().interrupt();
    return failure("interrupted.");
  }

  private SandboxException failure(String cause) {
    return new SandboxException("Cannot run %s: %s\nIts log is %s".formatted(name, cause, log));
  }

  private String cause() {
    String text;
    try {
      text = new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
    } catch (IOException unreadable) {
      text = "";
    }
    Matcher library = MISSING_LIBRARY.matcher(text);
    if (library.find()) {
      return "the library %s is missing. Install %s."
          .formatted(library.group(1), packageOf(library.group(1)));
    }
    Matcher error = ERROR.matcher(text);
    return error.find() ? error.group(1) : "it exited with code " + process.exitValue() + ".";
  }

  private static String packageOf(String library) {
    return PACKAGES.entrySet().stream()
        .filter(entry -> library.contains(entry.getKey()))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse("the package that provides it");
  }
}
