package io.combline.core.spi;

import io.combline.core.model.FailureReport;
import java.util.Optional;

/**
 * Tells any process who works on a source, and what has gone wrong there. It serves the status, and
 * no guarantee rests on it.
 */
public interface Activity {
  /** Names the process whose lease shows a recent sign of life, as in "pid 812 on etl1". */
  Optional<String> owner();

  Optional<FailureReport> lastFailures();

  void saveFailures(FailureReport report);
}
