package io.combline.core.model;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The jobs of a source that were failing when a process last had any such.
 *
 * @param sinceMillis when each job began to fail, by its name
 * @param seenAtMillis when they were last seen to fail
 * @param ended whether they work again, or their process has ended
 */
public record FailureReport(
    List<JobFailure> failures, Map<String, Long> sinceMillis, long seenAtMillis, boolean ended) {
  /** A process writes its report again this often, for as long as the failures last. */
  public static final Duration RENEW_EVERY = Duration.ofSeconds(15);

  private static final Duration OUTDATED_AFTER = RENEW_EVERY.multipliedBy(4);

  public FailureReport {
    failures = List.copyOf(failures);
    sinceMillis = Map.copyOf(sinceMillis);
  }

  /** Reports what fails now. A job that still failed in the last report keeps its first time. */
  public static FailureReport of(
      List<JobFailure> failures, Optional<FailureReport> last, long nowMillis) {
    Map<String, Long> known =
        last.filter(report -> report.isOngoing(nowMillis))
            .map(report -> report.sinceMillis)
            .orElse(Map.of());
    Map<String, Long> since = new HashMap<>();
    failures.forEach(
        failure -> since.put(failure.job(), known.getOrDefault(failure.job(), nowMillis)));
    return new FailureReport(failures, since, nowMillis, false);
  }

  public long sinceMillis(JobFailure failure) {
    return sinceMillis.getOrDefault(failure.job(), seenAtMillis);
  }

  /** A process that is killed cannot end its report, so a report also ends by its age. */
  public boolean isOngoing(long nowMillis) {
    return !ended && nowMillis - seenAtMillis < OUTDATED_AFTER.toMillis();
  }

  public FailureReport asEnded() {
    return new FailureReport(failures, sinceMillis, seenAtMillis, true);
  }
}
