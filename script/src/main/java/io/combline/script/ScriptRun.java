package io.combline.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.ComblineException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/** Runs the script once, on a batch's folder. */
final class ScriptRun {
  private static final int LAST_LINES = 10;
  private static final int LAST_BYTES = 2000;

  private ScriptRun() {}

  /**
   * Returns if the script exits with 0, and otherwise throws with its last lines.
   *
   * @param cancelled kills the script when it is done
   */
  static void run(ScriptDefinition script, BatchFolder folder, CompletableFuture<?> cancelled)
      throws IOException {
    Process process = start(script, folder);
    String outcome;
    try {
      process.getOutputStream().close();
      CompletableFuture.anyOf(process.onExit(), cancelled)
          .get(script.timeout().toMillis(), TimeUnit.MILLISECONDS);
      if (!process.isAlive() && process.exitValue() == 0) {
        return;
      }
      outcome = process.isAlive() ? "was stopped" : "exited with " + process.exitValue();
    } catch (TimeoutException e) {
      outcome = "was stopped at its `timeout` of " + script.timeout().toSeconds() + " s";
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      outcome = "was stopped";
    } catch (ExecutionException e) {
      throw new IllegalStateException(e);
    } finally {
      kill(process);
    }
    throw ComblineException.outside(
        "The script of %s %s, so it gets the same batch again.%s"
            .formatted(script.settings().name(), outcome, lastLines(folder)),
        null);
  }

  private static Process start(ScriptDefinition script, BatchFolder folder) {
    try {
      return new ProcessBuilder(
              Stream.concat(script.command().stream(), Stream.of(folder.files().toString()))
                  .toList())
          .directory(script.folder().toFile())
          .redirectErrorStream(true)
          .redirectOutput(folder.output().toFile())
          .start();
    } catch (IOException e) {
      throw ComblineException.outside(e.getMessage() + "\n" + script.fix(), e);
    }
  }

  /** The children are listed first, since they are nobody's once the script has died. */
  private static void kill(Process process) {
    if (process.isAlive()) {
      List<ProcessHandle> children = process.descendants().toList();
      process.destroyForcibly();
      children.forEach(ProcessHandle::destroyForcibly);
    }
  }

  private static String lastLines(BatchFolder folder) throws IOException {
    try (InputStream in = Files.newInputStream(folder.output())) {
      in.skipNBytes(Math.max(0, Files.size(folder.output()) - LAST_BYTES));
      List<String> lines =
          new String(in.readNBytes(LAST_BYTES), UTF_8)
              .lines()
              .filter(line -> !line.isBlank())
              .map(line -> line.replaceAll("\\p{Cntrl}", " "))
              .toList();
      return lines.isEmpty()
          ? " It printed nothing."
          : " Its last lines:\n"
              + String.join(
                  "\n", lines.subList(Math.max(0, lines.size() - LAST_LINES), lines.size()));
    }
  }
}
