package io.combline.benchmarks.peer;

import java.util.concurrent.CompletableFuture;

/** Times a peer from its first row. */
final class Stopwatch {
  private final CompletableFuture<Long> began = new CompletableFuture<>();

  void startOnce() {
    if (!began.isDone()) {
      began.complete(System.nanoTime());
    }
  }

  CompletableFuture<?> started() {
    return began;
  }

  /** Prints the program's CPU seconds and then the timed ones, and ends it at once. */
  void finish(boolean succeeded) {
    System.out.println(
        ProcessHandle.current().info().totalCpuDuration().orElseThrow().toMillis() / 1e3);
    System.out.println((System.nanoTime() - began.join()) / 1e9);
    Runtime.getRuntime().halt(succeeded ? 0 : 1);
  }
}
