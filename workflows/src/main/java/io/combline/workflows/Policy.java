package io.combline.workflows;

import io.combline.core.model.TableFileSet;
import io.combline.workflows.oozie.OozieSettings;
import java.time.Duration;
import java.time.LocalTime;
import java.util.Optional;

/**
 * When to commit, how to copy and when to merge.
 *
 * @param keepDropped how long the last state of a dropped table stays
 */
public record Policy(Blocks blocks, Copying copying, Merging merging, Duration keepDropped) {
  /** A block closes when it is this old or this large. */
  public record Blocks(Duration interval, long rows) {}

  /**
   * @param rowsPerSecond over all of a source's copies; empty for as fast as they go
   * @param maxRecopyBytes a larger table is copied again only on request or within the window
   */
  public record Copying(
      int connections,
      Optional<Long> rowsPerSecond,
      long maxRecopyBytes,
      Optional<Window> recopyWindow) {}

  /**
   * @param interval a table is due when a line has been staged this long
   * @param rows or when this many are staged
   * @param partBytes the size of the parts that a merge writes
   * @param grace how long files stay after the last view has stopped reading them
   * @param queue YARN's, a plain name; empty for the default
   */
  public record Merging(
      Duration interval,
      long rows,
      int concurrency,
      long partBytes,
      Duration grace,
      Optional<String> queue,
      Scheduler scheduler,
      OozieSettings oozie) {
    public boolean due(TableFileSet fileSet) {
      long horizon = System.currentTimeMillis() - interval.toMillis();
      return fileSet.unmergedLines() >= rows
          || fileSet.segments().stream().anyMatch(one -> one.openedAtMillis() <= horizon);
    }

    public String inQueue(String script) {
      return queue
              .map("SET tez.queue.name=%1$s;\nSET mapreduce.job.queuename=%1$s;\n"::formatted)
              .orElse("")
          + script;
    }
  }

  /** Who runs the merges that nobody asked for. */
  public enum Scheduler {
    TIMER,
    OOZIE
  }

  /** A stretch of each day, which may span midnight. */
  public record Window(LocalTime from, LocalTime until) {
    public boolean contains(LocalTime time) {
      boolean started = !time.isBefore(from);
      boolean ended = !time.isBefore(until);
      return from.isBefore(until) ? started && !ended : started || !ended;
    }
  }
}
