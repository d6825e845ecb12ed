package io.combline.cli.process;

import io.combline.core.util.Job;
import io.combline.core.util.Threads;

/** Starts threads that end when they are interrupted, and never keep the process alive. */
public final class BackgroundThreads {
  private BackgroundThreads() {}

  public static Thread start(String name, Job job) {
    Thread thread =
        Threads.named(name)
            .newThread(
                () -> {
                  try {
                    job.run();
                  } catch (InterruptedException e) {
                    Thread.currentThread().interrupt();
                  }
                });
    thread.start();
    return thread;
  }
}
