package io.combline.cli.daemon;

import io.combline.core.ComblineException;
import io.combline.core.model.FailureReport;
import io.combline.core.model.JobFailure;
import io.combline.core.spi.Activity;
import io.combline.engine.Pipeline;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts a pipeline's failures into the storage, where {@code status} finds them. */
final class FailureReporter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FailureReporter.class);

  private final Pipeline pipeline;
  private final Activity activity;

  /** Our report of the failures that go on; null while there are none. */
  private @Nullable FailureReport ongoing;

  /** Whether an earlier process's report has been ended, which only an owner may do. */
  private boolean tookOver;

  private boolean closed;

  FailureReporter(Pipeline pipeline) {
    this.pipeline = pipeline;
    this.activity = pipeline.context().storage().activity();
  }

  /** Writes the report if it has changed or is due to be renewed. */
  synchronized void update() {
    List<JobFailure> failures = closed ? List.of() : pipeline.context().metrics().failures();
    try {
      if (!failures.isEmpty()) {
        report(failures);
      } else if (ongoing != null || (!tookOver && !closed && pipeline.isOwner())) {
        activity
            .lastFailures()
            .filter(stored -> !stored.ended() && (stored.equals(ongoing) || pipeline.isOwner()))
            .ifPresent(stored -> activity.saveFailures(stored.asEnded()));
        tookOver = pipeline.isOwner();
        ongoing = null;
      }
    } catch (ComblineException e) {
      LOG.debug("The failures cannot be reported now", e);
    }
  }

  private void report(List<JobFailure> failures) {
    long now = pipeline.context().clock().millis();
    FailureReport last = ongoing;
    boolean fresh =
        last != null
            && last.failures().equals(failures)
            && now - last.seenAtMillis() < FailureReport.RENEW_EVERY.toMillis();
    if (!fresh && speaksForTheSource()) {
      FailureReport next = FailureReport.of(failures, Optional.ofNullable(last), now);
      activity.saveFailures(next);
      ongoing = next;
    }
  }

  /**
   * A standby's trouble is not the source's, and a removed source's folder must stay empty. This
   * throws for the storage of a newer release, which must stay untouched too.
   */
  private boolean speaksForTheSource() {
    pipeline.context().storage().commits().requireKnownFormat();
    return pipeline.context().storage().pauseFlag().read().isEmpty()
        && (pipeline.isOwner() || activity.owner().isEmpty());
  }

  @Override
  public synchronized void close() {
    closed = true;
    update();
  }
}
