package io.combline.core.model;

import java.time.Duration;
import java.util.List;

/**
 * The jobs of a source that were failing when a process last had any such.
 *
 * @param sinceMillis when the first of them began to fail
 * @param seenAtMillis when they were last seen to fail
 * @param ended whether they work again, or their process has ended
 */
public record FailureReport(
    List<JobFailure> failures, long sinceMillis, long seenAtMillis, boolean ended) {
  /** A process writes its report again this often, for as long as the failures last. */
  public static final Duration RENEW_EVERY = Duration.ofSeconds(15);

  private static final Duration OUTDATED_AFTER = RENEW_EVERY.multipliedBy(4);

  public FailureReport {
    failures = List.copyOf(failures);
  }

  /** A process that is killed cannot end its report, so a report also ends by its age. */
  public boolean isOngoing(long nowMillis) {
    return !ended && nowMillis - seenAtMillis < OUTDATED_AFTER.toMillis();
  }

  public FailureReport asEnded() {
    return new FailureReport(failures, sinceMillis, seenAtMillis, true);
  }
}
