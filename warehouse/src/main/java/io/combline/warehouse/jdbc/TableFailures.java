package io.combline.warehouse.jdbc;

import io.combline.changes.TableDelivery;
import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides which failures make one table stale. Only an outage ends the whole batch. */
final class TableFailures {
  private static final Logger LOG = LoggerFactory.getLogger(TableFailures.class);

  private TableFailures() {}

  /** Runs one table's step, and returns the reason if it fails. */
  static Optional<String> of(Runnable step) {
    try {
      step.run();
      return Optional.empty();
    } catch (OutOfMemoryError e) {
      return Optional.of("Its rows are too large for this heap. Raise -Xmx in COMBLINE_OPTS.");
    } catch (RuntimeException e) {
      ComblineException failure =
          e instanceof ComblineException known ? known : ComblineException.internal(e);
      if (TableDelivery.isOutage(failure)) {
        throw failure;
      }
      if (failure.fault() == Fault.INTERNAL) {
        LOG.error(failure.getMessage(), e);
      }
      return Optional.of(failure.summary());
    }
  }
}
