package io.combline.core.spi;

import io.combline.core.model.PauseReason;
import java.util.Optional;

/** Keeps every process from owning a source while it is set. */
public interface PauseFlag {
  Optional<PauseReason> read();

  void set(PauseReason reason);

  void clear();

  /**
   * Deletes everything that the source has in storage, except the flag that says it was removed.
   */
  void deleteSource();
}
