package io.combline.cli.check;

import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.model.FailureReport;
import io.combline.core.model.Finding;
import io.combline.core.model.JobFailure;
import io.combline.core.spi.Activity;
import io.combline.engine.status.Status;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Leaves word in the storage of why a command could not start on a source. Cron or systemd may have
 * run the command, and then {@code status} is where people look first.
 */
public final class FailedChecks {
  private static final Logger LOG = LoggerFactory.getLogger(FailedChecks.class);

  private FailedChecks() {}

  public static void record(Services services, Prerequisites outcome) {
    if (outcome.storageIsDown()) {
      return;
    }
    for (Prerequisites.CheckResult source : outcome.sources()) {
      List<JobFailure> failures =
          Stream.concat(Stream.of(source), outcome.shared().stream())
              .flatMap(FailedChecks::failures)
              .toList();
      try {
        if (!failures.isEmpty()) {
          record(services, source.name(), failures);
        }
      } catch (ComblineException e) {
        LOG.debug("The failed check cannot be recorded", e);
      }
    }
  }

  private static Stream<JobFailure> failures(Prerequisites.CheckResult result) {
    JobFailure.Kind kind = result.isDown() ? JobFailure.Kind.OUTAGE : JobFailure.Kind.BLOCKED;
    return result.findings().stream()
        .filter(finding -> finding.level() == Finding.Level.FAILED)
        .map(finding -> (finding.text() + "\n" + finding.fix()).strip())
        .map(message -> new JobFailure("the check of " + result.name(), kind, message));
  }

  private static void record(Services services, String source, List<JobFailure> failures) {
    // A config that has never worked must leave no folder behind.
    Status status = services.status(source);
    if (status.position() == null || status.pause().isPresent()) {
      return;
    }
    Activity activity = services.storageOf(source).activity();
    long now = System.currentTimeMillis();
    // A running process knows better how the source is.
    if (activity.owner().isEmpty()
        && activity.lastFailures().filter(report -> report.isOngoing(now)).isEmpty()) {
      activity.saveFailures(FailureReport.of(failures, Optional.empty(), now).asEnded());
    }
  }
}
