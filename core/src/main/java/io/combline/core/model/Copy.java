package io.combline.core.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A copy of a table that is in progress, and that no reader sees yet. The watermarks are log
 * positions, as in DBLog.
 *
 * @param lowWatermark every chunk sees the changes before it, and the changes after it are staged
 * @param remaining the ranges of keys that have yet to be read
 * @param highWatermark the log's end after the last chunk; null until then. The copy is right once
 *     the log has been read to there
 * @param exact whether it is one snapshot at {@code lowWatermark}, which a restart cannot resume
 * @param reason why an exact copy has stopped following the log; null if it has not. The copy is
 *     still served, as a stale table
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
