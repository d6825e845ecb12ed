package io.combline.core.util;

/** Work for a thread, which ends early if that thread is interrupted. */
public interface Job {
  void run() throws InterruptedException;
}
