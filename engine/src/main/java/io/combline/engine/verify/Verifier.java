package io.combline.engine.verify;

import static java.util.stream.Collectors.toSet;

import io.combline.core.model.Position;
import io.combline.core.model.Request;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TargetMark;
import io.combline.core.spi.QueryEngine;
import io.combline.core.spi.Source;
import io.combline.core.spi.Target;
import io.combline.core.util.Parallel;
import io.combline.engine.Pipeline;
import io.combline.engine.context.SourceContext;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;

/**
 * Compares the source's tables with their views and targets, while the source takes writes. When a
 * comparison begins, all copies are at or past some commit. A key that has not been staged since
 * that commit has the same row in every later read of any side. Only such keys are compared, so a
 * write can raise no false alarm.
 */
public final class Verifier {
  /** Small tables share one sync. */
  private static final long BATCH_ROWS = 1_000_000;

  private static final int BATCH_TABLES = 50;
  private static final int TRIES = 3;
  private static final int ROWS_PER_REPORT = 4096;

  private final Pipeline pipeline;
  private final SourceContext context;
  private final Source source;
  private long rowsRead;
  private long rowsExpected;

  public Verifier(Pipeline pipeline) {
    this.pipeline = pipeline;
    this.context = pipeline.context();
    this.source = context.source();
  }

  /**
   * Compares tables, and reports each result as it is reached. Tables are chosen by name, since the
   * log may yet put another table in the place of one.
   *
   * @param names the tables to compare; empty for all
   */
  public void verify(List<TableName> names, Consumer<ComparisonResult> results)
      throws InterruptedException {
    verify(names, Map.of(), results);
  }

  /** Compares repaired tables again, under whatever names they have by now. */
  public void verifyRepaired(List<ComparisonResult> repaired, Consumer<ComparisonResult> results)
      throws InterruptedException {
    Map<TableName, Long> ids = new TreeMap<>();
    repaired.forEach(result -> ids.put(result.name(), result.tableId()));
    verify(List.copyOf(ids.keySet()), ids, results);
  }

  /**
   * @param knownIds the ids of the tables that some of the names stand for, even after a rename
   */
  private void verify(
      List<TableName> names, Map<TableName, Long> knownIds, Consumer<ComparisonResult> results)
      throws InterruptedException {
    Map<TableName, Long> ids = new HashMap<>(knownIds);
    List<TableName> left = names;
    for (int round = 1; round == 1 || !left.isEmpty(); round++) {
      SourceState state = stateAfter(Request.Kind.SYNC);
      Deque<TableName> queue =
          new ArrayDeque<>(
              left.isEmpty()
                  ? visible(state).keySet().stream().filter(this::hasCopy).toList()
                  : renamed(left, ids, state));
      rowsRead = 0;
      rowsExpected =
          queue.stream()
              .map(visible(state)::get)
              .filter(Objects::nonNull)
              .mapToLong(table -> (1 + targetsOf(table.name())) * rows(table))
              .sum();
      left = new ArrayList<>();
      while (!queue.isEmpty()) {
        List<ComparisonResult> batch = new ArrayList<>();
        Consumer<TableName> missing =
            name -> {
              if (!names.isEmpty()) {
                results.accept(
                    ComparisonResult.impossible(
                        -1, name, Optional.empty(), "it was dropped or renamed"));
              }
            };
        state = compare(state, takeBatch(state, queue, missing), batch);
        context.progress().end(job());
        Set<TableName> again =
            batch.stream()
                .filter(this::isWorthRetrying)
                .map(ComparisonResult::name)
                .collect(toSet());
        if (round == TRIES) {
          again.clear();
        }
        left.addAll(again);
        batch.stream().filter(one -> !again.contains(one.name())).forEach(results);
      }
    }
  }

  private boolean hasCopy(TableName name) {
    return context.queryEngine().isPresent() || targetsOf(name) > 0;
  }

  private long targetsOf(TableName name) {
    return context.targets().stream()
        .filter(target -> target.settings().filter().selects(name))
        .count();
  }

  /** Returns the tables' present names, and notes their ids under those. */
  private static List<TableName> renamed(
      List<TableName> names, Map<TableName, Long> ids, SourceState state) {
    Map<TableName, Long> before = Map.copyOf(ids);
    List<TableName> now = new ArrayList<>();
    for (TableName name : names) {
      Optional<Table> table = Optional.ofNullable(before.get(name)).flatMap(state::table);
      table.ifPresent(found -> ids.put(found.name(), found.id()));
      now.add(table.map(Table::name).orElse(name));
    }
    return now;
  }

  /** Whether a comparison that met an obstacle may succeed if it is tried again. */
  private boolean isWorthRetrying(ComparisonResult result) {
    Optional<TargetMark> mark =
        result
            .target()
            .filter(name -> result.obstacle() != null)
            .map(name -> pipeline.status().targets().get(name));
    return result.obstacle() != null
        && mark.filter(
                found ->
                    found.error() != null
                        || found
                            .progress()
                            .table(result.tableId())
                            .filter(row -> row.behindSinceMillis() > 0)
                            .isPresent())
            .isEmpty();
  }

  private static Map<TableName, Table> visible(SourceState state) {
    Map<TableName, Table> tables = new TreeMap<>();
    state.sourceTables().stream()
        .filter(table -> table.publishedName() != null)
        .forEach(table -> tables.put(table.name(), table));
    return tables;
  }

  /**
   * Copies the differing rows again, all in one transaction. A table is copied whole if its rows
   * have no plain key or very many differ.
   */
  public void repair(List<ComparisonResult> results) throws InterruptedException {
    SourceState state = pipeline.state().orElseThrow();
    Set<Long> whole = new TreeSet<>();
    Map<Long, List<List<String>>> keys = new TreeMap<>();
    for (ComparisonResult result : results) {
      boolean hashed =
          state
              .table(result.tableId())
              .map(Table::served)
              .filter(fileSet -> fileSet.schema().hasHashedKey())
              .isPresent();
      if (hashed
          || result.keyColumns().isEmpty()
          || result.differences().size() < result.differing()) {
        whole.add(result.tableId());
      }
      result
          .differences()
          .forEach(
              one ->
                  keys.computeIfAbsent(result.tableId(), id -> new ArrayList<>()).add(one.key()));
    }
    keys.keySet().removeAll(whole);
    pipeline.perform(new Request(Request.Kind.REPAIR, List.copyOf(whole), keys, ""));
  }

  private SourceState stateAfter(Request.Kind kind) throws InterruptedException {
    pipeline.perform(Request.of(kind, List.of()));
    return pipeline.published().orElseThrow();
  }

  private static List<Table> takeBatch(
      SourceState state, Deque<TableName> queue, Consumer<TableName> missing) {
    Map<TableName, Table> tables = visible(state);
    List<Table> batch = new ArrayList<>();
    long rows = 0;
    while (!queue.isEmpty() && rows < BATCH_ROWS && batch.size() < BATCH_TABLES) {
      TableName name = queue.remove();
      Table table = tables.get(name);
      if (table == null) {
        missing.accept(name);
      } else {
        batch.add(table);
        rows += rows(table);
      }
    }
    return batch;
  }

  private static long rows(Table table) {
    TableFileSet fileSet = table.served();
    return fileSet == null ? 0 : fileSet.estimatedRows();
  }

  /**
   * Compares some tables, adds their results to a list, and returns the state after the comparison.
   */
  private SourceState compare(SourceState state, List<Table> tables, List<ComparisonResult> results)
      throws InterruptedException {
    Map<String, TargetMark> marks = pipeline.status().targets();
    List<CopyLocation> locations = new ArrayList<>();
    List<TableCheck> checks = new ArrayList<>();
    Optional<QueryEngine.Reader> hive = context.queryEngine().map(QueryEngine::openReader);
    try {
      hive.map(CopyLocation::of).ifPresent(locations::add);
      context.targets().stream()
          .filter(Target::isReadable)
          .forEach(
              target ->
                  locations.add(
                      CopyLocation.of(
                          target, Objects.requireNonNull(marks.get(target.settings().name())))));
      for (Table table : tables) {
        List<CopyLocation> selecting =
            locations.stream().filter(one -> one.filter().selects(table.name())).toList();
        if (selecting.isEmpty()) {
          results.add(
              ComparisonResult.impossible(
                  table.id(),
                  table.name(),
                  Optional.empty(),
                  "no target selects it, or only a script, which cannot be read"));
        } else if (table.current()) {
          checks.add(new TableCheck(table, selecting, this::countRow));
        } else {
          String reason = Objects.requireNonNullElse(table.reason(), "it is being copied");
          results.add(
              ComparisonResult.impossible(
                  table.id(), table.name(), Optional.empty(), "it is stale: " + reason));
        }
      }
      long oldest =
          marks.values().stream()
              .filter(mark -> mark.error() == null)
              .map(mark -> mark.progress().commit())
              .reduce(state.commit(), Math::min);
      try (ChangeWatch watch = ChangeWatch.start(context, oldest, checks)) {
        source.visible(Optional.of(state.position()));
        readAllSides(checks, hive, state.position());
        SourceState after = stateAfter(Request.Kind.CATCH_UP);
        watch.readThrough(after.commit());
        checks.forEach(check -> results.addAll(check.results(after)));
        return after;
      }
    } finally {
      checks.forEach(TableCheck::close);
      hive.ifPresent(QueryEngine.Reader::close);
    }
  }

  /** Hive sums up its views while the source is read. */
  private void readAllSides(
      List<TableCheck> checks, Optional<QueryEngine.Reader> hive, Position notBefore) {
    List<Table> tables = checks.stream().map(TableCheck::table).toList();
    Map<Long, QueryEngine.SummedView> views = new HashMap<>();
    List<Runnable> sides = new ArrayList<>();
    sides.add(() -> checks.forEach(check -> check.readSource(context, notBefore)));
    hive.ifPresent(reader -> sides.add(() -> views.putAll(reader.sum(tables))));
    Parallel.forEach(sides, sides.size(), Runnable::run);
    checks.forEach(check -> check.readCopies(Optional.ofNullable(views.get(check.table().id()))));
  }

  private void countRow() {
    if (++rowsRead % ROWS_PER_REPORT == 0) {
      context
          .progress()
          .show(job(), rowsRead, "rows", (double) rowsRead / Math.max(rowsRead, rowsExpected));
    }
  }

  private String job() {
    return context.name() + ": verifying";
  }
}
