package io.combline.warehouse.offsets;

import io.combline.core.model.SourceState;
import io.combline.core.spi.CommitLog;
import java.net.URI;

/**
 * The commit to which a batch takes a source's tables.
 *
 * @param storage the URI of the source's folder
 * @param attempt is what {@link CommitLog#attemptOf} gives for that commit
 * @param completeThroughMillis the state has every transaction before this time; zero if unknown
 */
public record SourceOffset(
    String source,
    String storage,
    CommitLog commits,
    SourceState state,
    String attempt,
    long completeThroughMillis) {
  public static SourceOffset of(
      String source,
      URI storage,
      CommitLog commits,
      SourceState state,
      long completeThroughMillis) {
    return new SourceOffset(
        source,
        storage.toString(),
        commits,
        state,
        commits.attemptOf(state.commit()).orElse(""),
        completeThroughMillis);
  }
}
