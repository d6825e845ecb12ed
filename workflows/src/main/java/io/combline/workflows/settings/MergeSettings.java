package io.combline.workflows.settings;

import io.combline.core.model.MergePolicy;
import java.util.Optional;

/**
 * Says when, where and how Hive merges.
 *
 * @param concurrency how many merges of one source run at once
 * @param partBytes the size of the parts that a merge writes
 * @param localBytes a table that is smaller, with its staged lines, is merged without a Hive job
 * @param queue the plain name of a YARN queue; empty for the default
 */
public record MergeSettings(
    MergePolicy policy,
    int concurrency,
    long partBytes,
    long localBytes,
    Optional<String> queue,
    Scheduler scheduler,
    OozieSettings oozie) {
  /** Says what runs the automatic merges: a timer in {@code run}, or Oozie. */
  public enum Scheduler {
    TIMER,
    OOZIE
  }

  /** Returns the script with the SET statements that make it run in the queue. */
  public String inQueue(String script) {
    return queue
            .map("SET tez.queue.name=%1$s;\nSET mapreduce.job.queuename=%1$s;\n"::formatted)
            .orElse("")
        + script;
  }
}
