package io.combline.core.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A copy in progress, which no reader sees yet.
 *
 * @param lowWatermark the table's log counts from here (P0)
 * @param remaining the keys still to be read
 * @param highWatermark once all are read, the copy is right from here on (P1)
 * @param exact whether it is one snapshot at {@code lowWatermark}, which a restart cannot resume
 * @param reason why an exact copy has stopped following the log; it is published all the same
 */
public record Copy(
    TableFileSet fileSet,
    Position lowWatermark,
    List<KeyRange> remaining,
    @Nullable Position highWatermark,
    boolean exact,
    @Nullable String reason) {
  public Copy {
    remaining = List.copyOf(remaining);
  }

  public Copy withFileSet(TableFileSet changed) {
    return new Copy(changed, lowWatermark, remaining, highWatermark, exact, reason);
  }

  public Copy withRemaining(List<KeyRange> changed) {
    return new Copy(fileSet, lowWatermark, changed, highWatermark, exact, reason);
  }

  public Copy withHighWatermark(Position changed) {
    return new Copy(fileSet, lowWatermark, remaining, changed, exact, reason);
  }

  public Copy withReason(String changed) {
    return new Copy(fileSet, lowWatermark, remaining, highWatermark, exact, changed);
  }
}
