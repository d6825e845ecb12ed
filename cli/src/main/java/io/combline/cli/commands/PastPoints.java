package io.combline.cli.commands;

import io.combline.core.ComblineException;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.NameRule;
import io.combline.core.model.Request;
import io.combline.core.model.SourceState;
import io.combline.engine.Pipeline;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/**
 * Checks the times and seqnos that a user gives for a history.
 *
 * @param action begins a refusal, and is followed by the point, as in "Cannot show shop as of"
 */
record PastPoints(Pipeline pipeline, String action) {
  static boolean isSeqno(String point) {
    return point.matches("\\d{1,18}");
  }

  /** Returns a published state with every transaction up to a time. It reads the log if it must. */
  SourceState reaching(Instant time) throws InterruptedException {
    if (time.isAfter(Instant.now())) {
      throw refusal(
          time.toString(), "that is in the future", "Times are in UTC unless they have an offset.");
    }
    // MariaDB logs whole seconds, so until this second is over the time may come to mean a later
    // transaction. A job that goes on from it would then skip that one.
    long settled = time.truncatedTo(ChronoUnit.SECONDS).plusSeconds(1).toEpochMilli();
    if (pipeline.status().completeThroughMillis() < settled) {
      Thread.sleep(Math.max(0, settled - System.currentTimeMillis()));
      catchUp();
    }
    SourceState state = published();
    if (!state.hasTransactionsSince(time)) {
      throw refusal(
          time.toString(),
          "the commit times of that period are past their retention, or were lost with a damaged file",
          "Give a seqno or a later time. " + hintForSeqnos());
    }
    return state;
  }

  /** Returns a published state that has a transaction. */
  SourceState reaching(long seqno) throws InterruptedException {
    SourceState state = published();
    if (seqno > state.seqno()) {
      throw refusal(
          "seqno " + seqno,
          "the last one is " + state.seqno(),
          "Run `combline sync`, or choose an earlier one.");
    }
    return state;
  }

  SourceState published() throws InterruptedException {
    Optional<SourceState> state = pipeline.published();
    if (state.isEmpty()) {
      catchUp();
    }
    return state.or(pipeline::published).orElseThrow();
  }

  private void catchUp() throws InterruptedException {
    pipeline.perform(Request.of(Request.Kind.CATCH_UP, List.of()));
  }

  /** Refuses a seqno at which a history does not have its table's rows. */
  ComblineException gap(History history, long seqno, String requested) {
    return refusal(
        requested,
        describeGap(history, seqno),
        "Choose a point outside that range. " + hintForSeqnos());
  }

  static String describeGap(History history, long seqno) {
    HistoryEpoch gap = history.epochAt(seqno).orElseThrow();
    String end =
        history.epochs().stream()
            .filter(epoch -> epoch.from() > gap.from() && epoch.kind() != gap.kind())
            .findFirst()
            .map(epoch -> "to " + (epoch.from() - 1))
            .orElse("on");
    String cause =
        switch (gap.kind()) {
          case UNKEPT -> "its history was turned off";
          case DROPPED -> "it was dropped, or no longer selected";
          default -> withoutFullStop(gap.reason());
        };
    return "%s has no history from seqno %d %s, when %s"
        .formatted(gap.name(), gap.from(), end, cause);
  }

  static String withoutFullStop(String sentence) {
    return sentence.replaceFirst("\\.$", "");
  }

  String hintForSeqnos() {
    return NameRule.internalDatabase(pipeline.context().name())
        + ".transactions has each seqno's time.";
  }

  ComblineException refusal(String requested, String cause, String fix) {
    return ComblineException.user("%s %s: %s.\n%s".formatted(action, requested, cause, fix));
  }
}
