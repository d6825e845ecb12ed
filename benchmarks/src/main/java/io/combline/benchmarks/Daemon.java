package io.combline.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;

/** A {@code combline run} that goes on until it is closed. */
record Daemon(Process process, Path log) implements AutoCloseable {
  /** Waits for that long, and throws if the process ends meanwhile. */
  void watch(long millis) throws IOException, InterruptedException {
    if (process.waitFor(millis, TimeUnit.MILLISECONDS)) {
      throw new IllegalStateException(Files.readString(log));
    }
  }

  /** Gives the process no chance to clean up. */
  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    process.destroy();
    process.onExit().join();
  }
}
