package io.combline.engine.context;

import io.combline.core.model.MergePolicy;
import java.time.Duration;
import java.time.LocalTime;
import java.util.Optional;

/**
 * The settings that say when to commit, how to copy and when to merge.
 *
 * @param keepDropped how long the last state of a dropped table stays
 */
public record Policy(
    Blocks blocks,
    Copying copying,
    MergePolicy merging,
    Duration keepDropped,
    Retention retention) {
  /** How long the rows of the table of transactions and the hours' flags stay; empty for ever. */
  public record Retention(Optional<Duration> transactions, Optional<Duration> flags) {
    public static final Retention FOREVER = new Retention(Optional.empty(), Optional.empty());
  }

  /** A block is committed when it is this old or has this many lines. */
  public record Blocks(Duration interval, long rows) {}

  /**
   * @param rowsPerSecond the limit for all of a source's copies together; empty for none
   * @param maxRecopyBytes a larger table is copied again only on request or within the window
   */
  public record Copying(
      int connections,
      Optional<Long> rowsPerSecond,
      long maxRecopyBytes,
      Optional<Window> recopyWindow) {}

  /** A period of each day in UTC, which may span midnight. */
  public record Window(LocalTime from, LocalTime until) {
    public boolean contains(LocalTime time) {
      boolean started = !time.isBefore(from);
      boolean ended = !time.isBefore(until);
      return from.isBefore(until) ? started && !ended : started || !ended;
    }
  }
}
