package io.combline.cli.monitor;

import io.combline.cli.output.Times;
import io.combline.engine.status.Status;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the problems that should alert an operator. A failure that ends within the allowed lag is
 * not one of them.
 */
public final class Health {
  private Health() {}

  /** A paused source has no problems, since someone paused it on purpose. */
  public static List<String> problems(Status status, Duration maxLag) {
    List<String> problems = new ArrayList<>();
    if (status.pause().isPresent()) {
      return problems;
    }
    status.fault().ifPresent(fault -> problems.add(status.source() + ": " + fault));
    if (Times.lag(status).isEmpty()) {
      problems.add(status.source() + " has published nothing yet");
    } else if (Times.lag(status).get().compareTo(maxLag) > 0) {
      problems.add(status.source() + " is " + Times.brief(Times.lag(status).get()) + " behind");
    }
    for (Status.Row row : status.tables()) {
      if (isOverdue(row.completeThroughMillis(), maxLag) && row.stale()) {
        problems.add("%s: %s is stale: %s".formatted(status.source(), row.name(), row.reason()));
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

  private static boolean isOverdue(long millis, Duration maxLag) {
    return Times.age(millis).filter(age -> age.compareTo(maxLag) <= 0).isEmpty();
  }
}
