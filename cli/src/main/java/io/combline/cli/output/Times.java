package io.combline.cli.output;

import io.combline.engine.status.Status;
import java.time.Duration;
import java.util.Optional;

/** Lengths of time for people to read. */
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

  /** How long ago a time was; empty for zero, which stands for an unknown time. */
  public static Optional<Duration> age(long millis) {
    return Optional.of(Duration.ofMillis(Math.max(0, System.currentTimeMillis() - millis)))
        .filter(unused -> millis > 0);
  }

  /** How long ago a source's views were last known to be complete; empty if they never were. */
  public static Optional<Duration> lag(Status status) {
    return age(status.completeThroughMillis());
  }
}
