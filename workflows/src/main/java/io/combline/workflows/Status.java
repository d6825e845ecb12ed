package io.combline.workflows;

import io.combline.core.Alias;
import io.combline.core.Content;
import io.combline.core.Delivery;
import io.combline.core.SourceState;
import io.combline.core.Table;
import io.combline.core.TableName;
import io.combline.hdfs.CommitLog;
import io.combline.hdfs.MergeFailures;
import io.combline.hdfs.PauseFile;
import io.combline.hdfs.PublishedMark;
import io.combline.hdfs.SourceFolder;
import io.combline.hdfs.TargetMark;
import io.combline.hive.HiveNames;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * How one source stands.
 *
 * @param position of the last commit; null before the first
 * @param completeThroughMillis the current views have every transaction before it; zero if unknown
 * @param mergeErrors by table id: why its last merge failed
 * @param targets by name
 */
public record Status(
    String source,
    Optional<PauseFile.Reason> pause,
    @Nullable String position,
    long seqno,
    long completeThroughMillis,
    List<Row> tables,
    Map<Long, String> mergeErrors,
    Map<String, TargetMark> targets) {
  /**
   * One table.
   *
   * @param hiveTable null without Hive
   * @param completeThroughMillis its view has every transaction before it; zero if unknown
   */
  public record Row(
      long id,
      TableName name,
      @Nullable String hiveTable,
      Table.State state,
      @Nullable String reason,
      long unmerged,
      long completeThroughMillis) {
    /** Whether it should follow the log or be renewed, and is not. */
    public boolean stale() {
      return reason != null && state != Table.State.SNAPSHOT;
    }
  }

  /** Of a source that has nothing in storage. */
  public static Status none(String source) {
    return new Status(source, Optional.empty(), null, 0, 0, List.of(), Map.of(), Map.of());
  }

  /** Reads it from storage alone. */
  public static Status read(String source, SourceFolder folder, List<String> targets) {
    CommitLog log = new CommitLog(folder);
    Optional<PauseFile.Reason> pause = new PauseFile(folder).read();
    PublishedMark mark = PublishedMark.read(folder).orElse(new PublishedMark(0, 0));
    Optional<SourceState> latest = log.latest();
    if (latest.isEmpty()) {
      return new Status(source, pause, null, 0, 0, List.of(), Map.of(), Map.of());
    }
    Optional<SourceState> published =
        mark.commit() == latest.get().commit() ? latest : log.at(mark.commit());
    Map<String, TargetMark> marks = new HashMap<>();
    for (String target : targets) {
      marks.put(target, TargetMark.read(folder, target).orElse(TargetMark.none(0)));
    }
    return of(source, pause, latest.get(), published, mark.completeThroughMillis())
        .withMergeErrors(new MergeFailures(folder).causes(latest.get()))
        .withTargets(marks);
  }

  private Status withMergeErrors(Map<Long, String> errors) {
    return new Status(
        source, pause, position, seqno, completeThroughMillis, tables, errors, targets);
  }

  Status withTargets(Map<String, TargetMark> marks) {
    return new Status(
        source,
        pause,
        position,
        seqno,
        completeThroughMillis,
        tables,
        mergeErrors,
        new TreeMap<>(marks));
  }

  public static Status of(
      String source,
      Optional<PauseFile.Reason> pause,
      SourceState state,
      Optional<SourceState> published,
      long millis) {
    List<Row> rows =
        state.sourceTables().stream()
            .filter(table -> table.alias() != null)
            .map(table -> row(table, state.withoutHive(), published, millis))
            .sorted(Comparator.comparing(Row::name))
            .toList();
    return new Status(
        source, pause, state.position().text(), state.seqno(), millis, rows, Map.of(), Map.of());
  }

  /**
   * A line for each table that a target cannot take, or that waits for a copy that it alone needs.
   */
  public List<String> behindIn(String target, Predicate<Delivery.Row> chosen) {
    Delivery delivery = Objects.requireNonNull(targets.get(target)).delivery();
    return tables.stream()
        .flatMap(
            table ->
                delivery
                    .table(table.id())
                    .filter(row -> row.behindSinceMillis() > 0)
                    .filter(chosen)
                    .map(
                        row ->
                            "%s: %s is stale in %s: %s"
                                .formatted(source, table.name(), target, row.reason()))
                    .stream())
        .toList();
  }

  /** How long ago the views were last known to be complete; empty if they never were. */
  public Optional<Duration> lag() {
    return age(completeThroughMillis);
  }

  /** Empty for zero, which stands for an unknown time. */
  public static Optional<Duration> age(long millis) {
    return Optional.of(Duration.ofMillis(Math.max(0, System.currentTimeMillis() - millis)))
        .filter(unused -> millis > 0);
  }

  private static Row row(
      Table table, boolean withoutHive, Optional<SourceState> published, long millis) {
    Alias alias = Objects.requireNonNull(table.alias());
    Optional<Table> shown =
        published
            .flatMap(state -> state.table(table.id()))
            .filter(old -> old.alias() != null && old.name().equals(table.name()));
    boolean awaitsPublish = table.current() && shown.filter(Table::current).isEmpty();
    return new Row(
        table.id(),
        table.name(),
        withoutHive ? null : HiveNames.qualified(alias),
        awaitsPublish ? Table.State.COPYING : table.state(),
        awaitsPublish ? null : table.explanation().orElse(null),
        table.contents().stream().mapToLong(Content::unmergedLines).sum(),
        shown.map(old -> old.completeThroughMillis(millis)).orElse(0L));
  }
}
