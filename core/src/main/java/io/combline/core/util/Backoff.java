package io.combline.core.util;

import java.time.Duration;

/** Says how long one job must pause after a failure. It is safe for many threads. */
public final class Backoff {
  /** How the pause grows with the number of failures in a row. */
  public record Rule(Duration first, int factor, Duration longest) {
    public static Rule fixed(Duration pause) {
      return new Rule(pause, 1, pause);
    }

    public static Rule doubling(Duration first, Duration longest) {
      return new Rule(first, 2, longest);
    }

    public Duration pauseAfter(int failures) {
      double nanos = first.toNanos() * Math.pow(factor, failures - 1.0);
      return Duration.ofNanos((long) Math.min(nanos, (double) longest.toNanos()));
    }
  }

  private final Rule rule;
  private final Clock clock;
  private int failures;
  private long untilNanos;

  public Backoff(Rule rule, Clock clock) {
    this.rule = rule;
    this.clock = clock;
    this.untilNanos = clock.nanos();
  }

  /** Counts a failure, and returns the pause that begins now. */
  public Duration failed() {
    return failed(Duration.ZERO);
  }

  /**
   * Counts a failure, and returns the pause that begins now.
   *
   * @param least a lower bound for this pause, such as a multiple of what the failed try cost
   */
  public synchronized Duration failed(Duration least) {
    Duration byRule = rule.pauseAfter(++failures);
    Duration pause = byRule.compareTo(least) < 0 ? least : byRule;
    untilNanos = clock.nanos() + pause.toNanos();
    return pause;
  }

  /** Ends the pause, and makes the next one the shortest. */
  public synchronized void reset() {
    failures = 0;
    untilNanos = clock.nanos();
  }

  public synchronized Duration remaining() {
    return Duration.ofNanos(Math.max(0, untilNanos - clock.nanos()));
  }

  public boolean hasElapsed() {
    return remaining().isZero();
  }
}
