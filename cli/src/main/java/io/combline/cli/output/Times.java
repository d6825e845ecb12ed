package io.combline.cli.output;

import io.combline.engine.status.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Computes lags, and formats durations for people to read. */
public final class Times {
  private Times() {}

  public static String brief(Duration time) {
    if (time.toDays() > 0) {
      return time.toDays() + "d " + time.toHoursPart() + "h";
    }
    if (time.toHours() > 0) {
      return time.toHours() + "h " + time.toMinutesPart() + "m";
    }
    return (time.toMinutes() > 0 ? time.toMinutes() + "m " : "") + time.toSecondsPart() + "s";
  }

  /**
   * Returns how long ago a time was. The result is empty for zero, which stands for an unknown
   * time.
   */
  public static Optional<Duration> age(long millis) {
    return Optional.of(Duration.ofMillis(Math.max(0, System.currentTimeMillis() - millis)))
        .filter(unused -> millis > 0);
  }

  /**
   * Returns how long ago a source's views were last known to be complete, or nothing if they never
   * were.
   */
  public static Optional<Duration> lag(Status status) {
    return age(status.completeThroughMillis());
  }

  /** Returns a duration as JSON has it. */
  static @Nullable Double seconds(Optional<Duration> time) {
    return time.map(known -> known.toMillis() / 1000.0).orElse(null);
  }

  /** Formats a time in UTC. The result is empty for zero, which stands for an unknown time. */
  static Optional<String> instant(long millis) {
    return millis == 0 ? Optional.empty() : Optional.of(Instant.ofEpochMilli(millis).toString());
  }

  /** Formats a time in UTC, without the fraction of its second. */
  static String toTheSecond(long millis) {
    return Instant.ofEpochSecond(millis / 1000).toString();
  }
}
