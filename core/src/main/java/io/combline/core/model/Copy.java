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
 * @param deferring whether its owner keeps changes back until it has all its rows, as after a
 *     cascade. Those are not in storage, so another owner cannot go on with it
 */
public record Copy(
    TableFileSet fileSet,
    Position lowWatermark,
    List<KeyRange> remaining,
    @Nullable Position highWatermark,
    boolean exact,
    @Nullable String reason,
    boolean deferring) {
  public Copy {
    remaining = List.copyOf(remaining);
  }

  /** Returns a copy that has yet to read every row. */
  public static Copy begin(TableFileSet fileSet, Position lowWatermark, boolean exact) {
    return new Copy(fileSet, lowWatermark, List.of(KeyRange.ALL), null, exact, null, false);
  }

  public Copy withFileSet(TableFileSet changed) {
    return new Copy(changed, lowWatermark, remaining, highWatermark, exact, reason, deferring);
  }

  public Copy withRemaining(List<KeyRange> changed) {
    return new Copy(fileSet, lowWatermark, changed, highWatermark, exact, reason, deferring);
  }

  public Copy withHighWatermark(Position changed) {
    return new Copy(fileSet, lowWatermark, remaining, changed, exact, reason, deferring);
  }

  public Copy withReason(String changed) {
    return new Copy(fileSet, lowWatermark, remaining, highWatermark, exact, changed, deferring);
  }

  public Copy withDeferring(boolean changed) {
    return new Copy(fileSet, lowWatermark, remaining, highWatermark, exact, reason, changed);
  }
}
