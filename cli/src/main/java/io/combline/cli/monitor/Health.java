package io.combline.cli.monitor;

import io.combline.cli.output.SourceReport;
import io.combline.cli.output.Times;
import io.combline.core.model.JobFailure;
import io.combline.core.model.Recopies;
import io.combline.engine.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * Finds the problems that should alert an operator. A failure that ends within the allowed lag is
 * not one of them.
 */
public final class Health {
  /** A source that is on time is never behind by this much more than its block's interval. */
  private static final Duration UNUSUAL_LAG = Duration.ofSeconds(30);

  private Health() {}

  /**
   * Returns what fails the health check. A paused source has nothing, since someone paused it on
   * purpose.
   *
   * @param lastSeenWell when this process last saw that a table was not stale; zero if never
   */
  public static List<String> problems(
      SourceReport report, Duration maxLag, ToLongFunction<Status.Row> lastSeenWell) {
    Status status = report.status();
    List<String> problems = new ArrayList<>(report.stoppages());
    if (status.pause().isPresent()) {
      return problems;
    }
    status.fault().ifPresent(fault -> problems.add(status.source() + ": " + fault));
    if (Times.lag(status).isEmpty()) {
      problems.add(status.source() + " has published nothing yet");
    } else if (Times.lag(status).get().compareTo(maxLag) > 0) {
      problems.add(behind(status, Times.lag(status).get()));
    }
    for (Status.Row row : status.tables()) {
      // A snapshot is old even while all is well, and a new table has no time yet.
      long wellUntil = Math.max(row.completeThroughMillis(), lastSeenWell.applyAsLong(row));
      if (row.stale() && isOverdue(wellUntil, maxLag.plus(plannedPause(row, wellUntil)))) {
        problems.add(staleness(status, row));
      }
    }
    status
        .targets()
        .forEach(
            (name, mark) -> {
              // A target gets a batch only once in its interval, so it may lag by that much
              // more.
              Duration allowed = maxLag.plusMillis(mark.intervalMillis());
              if (isOverdue(mark.completeThroughMillis(), allowed)) {
                problems.add(
                    status.source()
                        + Times.age(mark.completeThroughMillis())
                            .map(lag -> " is " + Times.brief(lag) + " behind in ")
                            .orElse(" has applied nothing yet to ")
                        + name);
              }
              problems.addAll(
                  status.behindIn(name, row -> isOverdue(row.behindSinceMillis(), allowed)));
            });
    return problems;
  }

  /**
   * A table that goes stale soon after a copy waits for up to five minutes by design. If that
   * counted as lag, the check would fail for a moment before each copy.
   */
  private static Duration plannedPause(Status.Row row, long staleSinceMillis) {
    Recopies last = row.recopies();
    return last != null && last.lastMillis() + last.pause().toMillis() > staleSinceMillis
        ? last.pause()
        : Duration.ZERO;
  }

  private static String behind(Status status, Duration lag) {
    return status.source() + " is " + Times.brief(lag) + " behind";
  }

  private static String staleness(Status status, Status.Row row) {
    return "%s: %s is stale: %s".formatted(status.source(), row.name(), row.reason());
  }

  /** Returns all that is amiss, whether or not it has lasted long enough to be a problem. */
  static List<String> warnings(SourceReport report) {
    Status status = report.status();
    String prefix = report.name() + ": ";
    List<String> warnings = new ArrayList<>();
    status.pause().ifPresent(pause -> warnings.add(pause.explain(report.name())));
    if (report.state().equals("stopped")) {
      warnings.add(prefix + "no process follows it");
    }
    // A server that hangs causes no error until a read times out, but its lag shows at once.
    Duration usual = UNUSUAL_LAG.plus(report.policy().blocks().interval());
    Times.lag(status)
        .filter(lag -> status.pause().isEmpty() && lag.compareTo(usual) > 0)
        .ifPresent(lag -> warnings.add(behind(status, lag)));
    report.failures().stream()
        .filter(failure -> failure.kind() == JobFailure.Kind.OUTAGE)
        .forEach(failure -> warnings.add(prefix + failure.summary()));
    status.tables().stream()
        .filter(Status.Row::stale)
        .forEach(row -> warnings.add(staleness(status, row)));
    report.mergeErrors().values().forEach(error -> warnings.add(prefix + error));
    status
        .targets()
        .forEach(
            (name, mark) -> {
              if (mark.error() != null && report.failures().isEmpty()) {
                warnings.add(prefix + "the last batch for " + name + " failed");
              }
              warnings.addAll(status.behindIn(name, row -> true));
            });
    return warnings;
  }

  private static boolean isOverdue(long millis, Duration maxLag) {
    return Times.age(millis).filter(age -> age.compareTo(maxLag) <= 0).isEmpty();
  }
}
