package io.combline.cli.commands;

import io.combline.changes.StoredSource;
import io.combline.core.model.History;
import io.combline.core.model.SourceState;
import io.combline.engine.Pipeline;
import io.combline.hive.HiveJobs;
import io.combline.hive.session.HiveSettings;
import io.combline.workflows.history.PastSchema;
import java.time.Instant;
import java.util.List;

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
  Result atTime(Instant time, StoredSource storage, HiveSettings settings, String database)
      throws InterruptedException {
    SourceState state = points().reaching(time);
    return show(settings, state, storage.seqnoAt(state, time), time.toString(), database);
  }

  Result atSeqno(long seqno, HiveSettings settings, String database) throws InterruptedException {
    return show(settings, points().reaching(seqno), seqno, "seqno " + seqno, database);
  }

  private PastPoints points() {
    return new PastPoints(pipeline, "Cannot show " + this + " as of");
  }

  private Result show(
      HiveSettings settings, SourceState state, long seqno, String requested, String database) {
    PastSchema past = new PastSchema(state, schema, seqno);
    List<History> shown = past.withRows();
    for (History history : shown) {
      String damage = history.stored().damage();
      if (damage != null) {
        throw points()
            .refusal(
                requested,
                "the history of %s is damaged: %s"
                    .formatted(past.name(history), PastPoints.withoutFullStop(damage)),
                "Choose a seqno since the damage was noticed, when a new history began. "
                    + points().hintForSeqnos());
      }
    }
    if (seqno < past.firstSeqno()) {
      throw points()
          .refusal(
              requested,
              "that is before its retained history, which begins at seqno " + past.firstSeqno(),
              "Choose a later one. " + points().hintForSeqnos());
    }
    if (!past.withGap().isEmpty()) {
      throw points().gap(past.withGap().get(0), seqno, requested);
    }
    try (HiveJobs hive = open(settings)) {
      hive.showAsOf(database, seqno, shown);
    }
    return new Result(seqno, shown.size(), past.warnings());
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
