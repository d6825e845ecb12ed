package io.combline.workflows.history;

import static java.util.stream.Collectors.toSet;

import io.combline.core.ComblineException;
import io.combline.core.History;
import io.combline.core.Look;
import io.combline.core.SourceState;
import io.combline.hive.HiveNames;
import io.combline.hive.HiveViews;
import io.combline.workflows.Pipeline;
import io.combline.workflows.Request;
import io.combline.workflows.Setup;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Shows one schema of a source as it stood at one transaction. */
public record AsOf(Pipeline pipeline, String schema) {
  /**
   * What was made.
   *
   * @param warnings how the views differ from what the source held
   */
  public record Result(long seqno, int views, List<String> warnings) {}

  /** The schemas of which a source has some history. */
  public static List<AsOf> choices(Pipeline pipeline) {
    return pipeline.state().stream()
        .flatMap(state -> state.histories().values().stream())
        .flatMap(history -> history.looks().stream())
        .map(look -> new AsOf(pipeline, look.name().schema()))
        .distinct()
        .toList();
  }

  /** At the last transaction before the first that committed after a time. */
  public Result atTime(Instant time, String database) throws InterruptedException {
    if (time.isAfter(Instant.now())) {
      throw refusal(
          time.toString(), "that is in the future", "Times are in UTC unless they have an offset.");
    }
    if (pipeline.status().completeThroughMillis() < time.toEpochMilli()) {
      catchUp();
    }
    SourceState state = published();
    try (HiveViews hive = hive()) {
      return show(state, hive.seqnoAt(time, state.seqno()), time.toString(), database);
    }
  }

  public Result atSeqno(long seqno, String database) throws InterruptedException {
    SourceState state = published();
    if (seqno > state.seqno()) {
      throw refusal(
          "seqno " + seqno,
          "the last one is " + state.seqno(),
          "Run `combline sync`, or choose an earlier one.");
    }
    return show(state, seqno, "seqno " + seqno, database);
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

  private Result show(SourceState state, long seqno, String asked, String database) {
    List<History> histories =
        state.histories().values().stream()
            .filter(
                history ->
                    history
                        .lookAt(seqno)
                        .orElse(history.looks().get(0))
                        .name()
                        .schema()
                        .equals(schema))
            .toList();
    long first =
        Math.max(
            histories.stream().mapToLong(History::horizon).max().orElse(0),
            histories.stream()
                .mapToLong(history -> history.looks().get(0).from())
                .min()
                .orElse(seqno + 1));
    if (seqno < first) {
      throw refusal(
          asked,
          "that is before its retained history, which begins at seqno " + first,
          "Choose a later one. " + whereToLook());
    }
    List<History> shown = new ArrayList<>();
    List<String> warnings = new ArrayList<>();
    for (History history : histories) {
      Optional<Look> look = history.lookAt(seqno);
      if (look.isEmpty()) {
        Look later = history.looks().get(0);
        warnings.add(
            "%s is left out: its history begins at seqno %d."
                .formatted(later.name(), later.from()));
      } else if (look.get().kind() == Look.Kind.GAP) {
        throw gap(history, look.get(), asked);
      } else if (look.get().kind() == Look.Kind.UNKEPT) {
        warnings.add(look.get().name() + " is left out: its history had been turned off.");
      } else if (look.get().kind() == Look.Kind.ROWS) {
        shown.add(history);
      }
    }
    warnings.addAll(withoutHistory(state));
    if (histories.stream().anyMatch(history -> history.purgedSeqno() > seqno)) {
      warnings.add("A later purge has erased the rows, columns and tables that were gone by then.");
    }
    try (HiveViews hive = hive()) {
      hive.showAsOf(database, seqno, shown);
    }
    return new Result(seqno, shown.size(), warnings);
  }

  private List<String> withoutHistory(SourceState state) {
    Set<Long> kept = state.histories().values().stream().map(History::tableId).collect(toSet());
    return state.sourceTables().stream()
        .filter(table -> table.alias() != null && table.name().schema().equals(schema))
        .filter(table -> !kept.contains(table.id()))
        .map(table -> table.name() + " is left out: it has no history.")
        .toList();
  }

  private ComblineException gap(History history, Look gap, String asked) {
    String end =
        history.looks().stream()
            .filter(look -> look.from() > gap.from() && look.kind() != Look.Kind.GAP)
            .findFirst()
            .map(look -> "to " + (look.from() - 1))
            .orElse("on");
    return refusal(
        asked,
        "%s has no history from seqno %d %s, when %s"
            .formatted(gap.name(), gap.from(), end, gap.reason().replaceFirst("\\.$", "")),
        "Choose a point outside that stretch. " + whereToLook());
  }

  private String whereToLook() {
    return HiveNames.internalDatabase(pipeline.setup().name())
        + ".transactions has each seqno's time.";
  }

  private ComblineException refusal(String asked, String cause, String fix) {
    return ComblineException.user(
        "Cannot show %s as of %s: %s.\n%s".formatted(this, asked, cause, fix));
  }

  private HiveViews hive() {
    Setup setup = pipeline.setup();
    return new HiveViews(
        setup.requireHive(), setup.name(), setup.folder().location(), commit -> Optional.empty());
  }

  @Override
  public String toString() {
    return pipeline.setup().name() + "." + schema;
  }
}
