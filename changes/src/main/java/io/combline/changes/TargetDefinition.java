package io.combline.changes;

import io.combline.core.model.Finding;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.Target;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * One entry of the config's {@code targets}. Each type of target implements it as a record of its
 * own keys, since a reload restarts the pipelines if two definitions are not equal. Its {@code
 * toString} shows no secret.
 */
public interface TargetDefinition {
  TargetSettings settings();

  /**
   * Returns a limit for the default of {@code block.interval}, if the target is meant to be fresher
   * than that allows.
   */
  default Optional<Duration> longestBlock() {
    return Optional.empty();
  }

  /** Tests the prerequisites, and writes nothing. Throws if the target cannot be reached. */
  List<Finding> check();

  /** Returns the target of one source. It opens no connection yet. */
  Target open(String source, StoredSource storage);
}
