package io.combline.engine.status;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.FaultReport;
import io.combline.core.model.PauseReason;
import io.combline.core.model.Position;
import io.combline.core.model.PublishedMark;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Recopies;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TargetMark;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.SourceStorage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The state of one source, as {@code combline status} shows it.
 *
 * @param position the log position of the last commit; null before the first
 * @param completeThroughMillis the current views have every transaction committed before this time;
 *     zero if unknown
 * @param mergeErrors why each table's last merge failed, by table id
 * @param targets each target's progress, by its name
 * @param fault a fault of the whole source that no owner has handled yet
 */
public record Status(
    String source,
    Optional<PauseReason> pause,
    @Nullable String position,
    long seqno,
    long completeThroughMillis,
    List<Row> tables,
    Map<Long, String> mergeErrors,
    Map<String, TargetMark> targets,
    List<DroppedTable> dropped,
    boolean withoutHive,
    Optional<String> fault) {
  /**
   * The state of one table.
   *
   * @param view the name of its live view; null without Hive
   * @param completeThroughMillis its view has every transaction before it; zero if unknown
   * @param recopies null if it was never copied again
   */
  public record Row(
      long id,
      TableName name,
      @Nullable PublishedName view,
      Table.State state,
      @Nullable String reason,
      long unmerged,
      long completeThroughMillis,
      @Nullable Recopies recopies) {
    /** Whether the table has stopped following the log, other than by being a snapshot. */
    public boolean stale() {
      return reason != null && state != Table.State.SNAPSHOT;
    }
  }

  /** Returns the status of a source that has nothing in storage. */
  public static Status none(String source) {
    return new Status(
        source,
        Optional.empty(),
        null,
        0,
        0,
        List.of(),
        Map.of(),
        Map.of(),
        List.of(),
        false,
        Optional.empty());
  }

  /** Reads the status from storage alone, without asking the owner. */
  public static Status read(String source, SourceStorage storage, List<TargetSettings> targets) {
    return read(
        source,
        storage,
        targets.stream().collect(Collectors.toMap(TargetSettings::name, TargetSettings::filter)));
  }

  /**
   * Reads the status, knowing no more of each target than its name and the tables that it selects.
   */
  public static Status read(
      String source, SourceStorage storage, Map<String, TableFilter> targets) {
    CommitLog log = storage.commits();
    Optional<PauseReason> pause = storage.pauseFlag().read();
    PublishedMark mark = storage.marks().published();
    CommitLog.Head head = log.head();
    Optional<SourceState> latest = head.state();
    Optional<String> fault =
        head.damage()
            .or(
                () ->
                    storage.faults().all().stream()
                        .filter(report -> report.folder() == null)
                        .map(FaultReport::cause)
                        .findFirst());
    if (latest.isEmpty()) {
      return new Status(
          source,
          pause,
          fault.isEmpty() ? null : Position.NONE.text(),
          0,
          0,
          List.of(),
          Map.of(),
          Map.of(),
          List.of(),
          false,
          fault);
    }
    Optional<SourceState> published =
        mark.commit() == latest.get().commit() ? latest : log.at(mark.commit());
    Map<String, TargetMark> marks = new HashMap<>();
    targets.forEach(
        (name, filter) ->
            marks.put(
                name, storage.marks().target(name).orElse(TargetMark.none(0)).withFilter(filter)));
    Map<Long, String> refusals = storage.marks().refusals();
    return of(source, pause, latest.get(), published, mark.completeThroughMillis())
        .with(storage.marks().mergeFailures().causes(latest.get()), marks, fault)
        .withStaleViews(row -> fault.orElse(refusals.get(row.id())));
  }

  public Status withTargets(Map<String, TargetMark> marks) {
    return with(mergeErrors, marks, fault);
  }

  private Status with(
      Map<Long, String> errors, Map<String, TargetMark> marks, Optional<String> newFault) {
    return new Status(
        source,
        pause,
        position,
        seqno,
        completeThroughMillis,
        tables,
        errors,
        new TreeMap<>(marks),
        dropped,
        withoutHive,
        newFault);
  }

  /**
   * Marks tables as stale for causes that the committed state does not record, such as a view that
   * Hive refused.
   *
   * @param causes returns why a table's view is stale, or null if it is not
   */
  public Status withStaleViews(Function<Row, @Nullable String> causes) {
    List<Row> rows = new ArrayList<>();
    for (Row row : tables) {
      String cause = causes.apply(row);
      rows.add(
          cause == null
              ? row
              : new Row(
                  row.id(),
                  row.name(),
                  row.view(),
                  Table.State.STALE,
                  cause,
                  row.unmerged(),
                  0,
                  row.recopies()));
    }
    return new Status(
        source,
        pause,
        position,
        seqno,
        completeThroughMillis,
        rows,
        mergeErrors,
        targets,
        dropped,
        withoutHive,
        fault);
  }

  /** The view of a dropped table's last state, if it has one. */
  public Optional<PublishedName> viewOf(DroppedTable kept) {
    return Optional.ofNullable(kept.table().publishedName()).filter(publishedName -> !withoutHive);
  }

  public static Status of(
      String source,
      Optional<PauseReason> pause,
      SourceState state,
      Optional<SourceState> published,
      long millis) {
    List<Row> rows =
        state.sourceTables().stream()
            .filter(table -> table.publishedName() != null)
            .map(table -> row(table, !state.views().published(), published, millis))
            .sorted(Comparator.comparing(Row::name))
            .toList();
    return new Status(
        source,
        pause,
        state.position().text(),
        state.seqno(),
        millis,
        rows,
        Map.of(),
        Map.of(),
        List.copyOf(state.dropped().values()),
        !state.views().published(),
        Optional.empty());
  }

  /** Returns the tables that a target selects. */
  public List<Row> tablesOf(String target) {
    TableFilter filter = Objects.requireNonNull(targets.get(target)).filter();
    return tables.stream().filter(row -> filter.selects(row.name())).toList();
  }

  /**
   * Returns a message for each table that a target cannot take or that waits for a copy, and for
   * each dropped table that the target still shows.
   */
  public List<String> behindIn(String target, Predicate<TargetProgress.TableProgress> chosen) {
    TargetProgress progress = Objects.requireNonNull(targets.get(target)).progress();
    Stream<String> leftovers =
        progress.leftovers().stream()
            .filter(one -> chosen.test(one.row()))
            .map(
                one ->
                    "%s: %s can still be read in %s: %s"
                        .formatted(source, one.name(), target, one.reason()));
    Stream<String> stale =
        tablesOf(target).stream()
            .flatMap(
                table ->
                    progress
                        .table(table.id())
                        .filter(row -> row.behindSinceMillis() > 0)
                        .filter(chosen)
                        .map(
                            row ->
                                "%s: %s is stale in %s: %s"
                                    .formatted(source, table.name(), target, row.reason()))
                        .stream());
    return Stream.concat(stale, leftovers).toList();
  }

  private static Row row(
      Table table, boolean withoutHive, Optional<SourceState> published, long millis) {
    PublishedName publishedName = Objects.requireNonNull(table.publishedName());
    Optional<Table> shown =
        published
            .flatMap(state -> state.table(table.id()))
            .filter(old -> old.publishedName() != null && old.name().equals(table.name()));
    boolean awaitsPublish = table.current() && shown.filter(Table::current).isEmpty();
    return new Row(
        table.id(),
        table.name(),
        withoutHive ? null : publishedName,
        awaitsPublish ? Table.State.COPYING : table.state(),
        awaitsPublish ? null : table.explanation().orElse(null),
        table.fileSets().stream().mapToLong(TableFileSet::unmergedLines).sum(),
        shown.map(old -> old.completeThroughMillis(millis)).orElse(0L),
        table.recopies());
  }
}
