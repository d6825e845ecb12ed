package io.combline.workflows.upkeep;

import io.combline.core.model.Request;
import io.combline.workflows.Loop;
import java.util.List;
import java.util.Map;

/** Keeps staged lines from piling up. A method that gives lines says in them what it did. */
public interface Upkeep {
  /** For {@code run}: the jobs to repeat every second, by name. */
  Map<String, Loop.Job> timers();

  /**
   * @param timed whether the timers run
   */
  void afterSync(boolean timed) throws InterruptedException;

  List<String> merge(Request request) throws InterruptedException;

  /** Leaves no deleted row or dropped column in the files that are in force. */
  List<String> purge(Request request) throws InterruptedException;

  /** From any thread: makes the work in progress fail. */
  void cancel();
}
