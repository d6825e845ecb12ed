package io.combline.cli.commands;

import io.combline.core.ComblineException;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.NameRule;
import io.combline.core.model.Request;
import io.combline.core.model.SourceState;
import io.combline.engine.Pipeline;
import io.combline.hive.HiveJobs;
import io.combline.hive.session.HiveSettings;
import io.combline.workflows.history.PastSchema;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Creates Hive views that show one schema of a source as it was after one transaction. */
record AsOf(Pipeline pipeline, String schema) {
  /**
   * Describes the views that were created.
   *
   * @param warnings how the views differ from what the source held
   */
  record Result(long seqno, int views, List<String> warnings) {}

  /** Returns the schemas of a source that have some history. */
  static List<AsOf> choices(Pipeline pipeline) {
    return pipeline.state().stream()
        .flatMap(state -> state.histories().values().stream())
        .flatMap(history -> history.epochs().stream())
        .map(epoch -> new AsOf(pipeline, epoch.name().schema()))
        .distinct()
        .toList();
  }

  /** Shows the schema as it was just before the first transaction that committed after a time. */
  Result atTime(Instant time, HiveSettings settings, String database) throws InterruptedException {
    if (time.isAfter(Instant.now())) {
      throw refusal(
          time.toString(), "that is in the future", "Times are in UTC unless they have an offset.");
    }
    if (pipeline.status().completeThroughMillis() < time.toEpochMilli()) {
      catchUp();
    }
    SourceState state = published();
    if (!state.hasTransactionsSince(time)) {
      throw refusal(
          time.toString(),
          "the commit times of that period are past their retention, or were lost with a damaged file",
          "Give a seqno or a later time. " + hintForSeqnos());
    }
    try (HiveJobs hive = open(settings)) {
      return show(hive, state, hive.seqnoAt(time, state.seqno()), time.toString(), database);
    }
  }

  Result atSeqno(long seqno, HiveSettings settings, String database) throws InterruptedException {
    SourceState state = published();
    if (seqno > state.seqno()) {
      throw refusal(
          "seqno " + seqno,
          "the last one is " + state.seqno(),
          "Run `combline sync`, or choose an earlier one.");
    }
    try (HiveJobs hive = open(settings)) {
      return show(hive, state, seqno, "seqno " + seqno, database);
    }
  }

  private SourceState published() throws InterruptedException {
    Optional<SourceState> state = pipeline.published();
    if (state.isEmpty()) {
      catchUp();
    }
    return state.or(pipeline::published).orElseThrow();
  }

  private void catchUp() throws InterruptedException {
    pipeline.perform(Request.of(Request.Kind.CATCH_UP, List.of()));
  }

  private Result show(
      HiveJobs hive, SourceState state, long seqno, String requested, String database) {
    PastSchema past = new PastSchema(state, schema, seqno);
    List<History> shown = past.withRows();
    for (History history : shown) {
      String damage = history.stored().damage();
      if (damage != null) {
        throw refusal(
            requested,
            "the history of %s is damaged: %s"
                .formatted(past.name(history), withoutFullStop(damage)),
            "Choose a seqno since the damage was noticed, when a new history began. "
                + hintForSeqnos());
      }
    }
    if (seqno < past.firstSeqno()) {
      throw refusal(
          requested,
          "that is before its retained history, which begins at seqno " + past.firstSeqno(),
          "Choose a later one. " + hintForSeqnos());
    }
    if (!past.withGap().isEmpty()) {
      throw gap(past.withGap().get(0), seqno, requested);
    }
    hive.showAsOf(database, seqno, shown);
    return new Result(seqno, shown.size(), past.warnings());
  }

  private ComblineException gap(History history, long seqno, String requested) {
    HistoryEpoch gap = history.epochAt(seqno).orElseThrow();
    String end =
        history.epochs().stream()
            .filter(epoch -> epoch.from() > gap.from() && epoch.kind() != HistoryEpoch.Kind.GAP)
            .findFirst()
            .map(epoch -> "to " + (epoch.from() - 1))
            .orElse("on");
    return refusal(
        requested,
        "%s has no history from seqno %d %s, when %s"
            .formatted(gap.name(), gap.from(), end, withoutFullStop(gap.reason())),
        "Choose a point outside that range. " + hintForSeqnos());
  }

  private static String withoutFullStop(String sentence) {
    return sentence.replaceFirst("\\.$", "");
  }

  private String hintForSeqnos() {
    return NameRule.internalDatabase(pipeline.context().name())
        + ".transactions has each seqno's time.";
  }

  private ComblineException refusal(String requested, String cause, String fix) {
    return ComblineException.user(
        "Cannot show %s as of %s: %s.\n%s".formatted(this, requested, cause, fix));
  }

  private HiveJobs open(HiveSettings settings) {
    return new HiveJobs(
        settings, pipeline.context().name(), pipeline.context().storage().location());
  }

  @Override
  public String toString() {
    return pipeline.context().name() + "." + schema;
  }
}
