package io.combline.engine;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.spi.CommitLog;
import io.combline.core.util.Clock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Keeps the true history of commits and views, and checks Combline's promises against the source.
 */
final class Promises {
  private static final int MOST_QUERIES = 2;

  /** This is the flag of the hour that ends at {@link FakeThreads#HOUR_END_MILLIS}. */
  static final String FLAG = "complete/2027-01-15/07/_SUCCESS";

  private static final Pattern FALSE_ALARM =
      Pattern.compile("(the file|a file in) memory:|fault of its own");

  /** A commit, with the segments that it adds a file to. */
  record Commit(SimulatedProcess owner, SourceState state, List<Folder> segments) {}

  /** A query reads the views as they were when it began, for as long as the grace period. */
  private record Query(SourceState state, long beganNanos) {}

  private final FakeDatabase database;
  private final MemoryFiles files;
  private final Clock clock;
  private final List<Commit> commits = new ArrayList<>();
  private final List<Query> queries = new ArrayList<>();
  private SourceState published;
  private boolean lostHive;
  private boolean flagged;
  private long checkedTableChanges;
  private AssertionError broken;

  Promises(FakeDatabase database, MemoryFiles files, Clock clock) {
    this.database = database;
    this.files = files;
    this.clock = clock;
  }

  /** The engine would catch a failure that was thrown, so the first one is kept for the end. */
  void require(boolean kept, Supplier<String> promise) {
    if (!kept) {
      fail(promise.get(), null);
    }
  }

  void fail(String promise, Throwable cause) {
    broken = Objects.requireNonNullElseGet(broken, () -> new AssertionError(promise, cause));
  }

  Optional<AssertionError> broken() {
    return Optional.ofNullable(broken);
  }

  List<Commit> commits() {
    return commits;
  }

  Commit commit(long number) {
    return commits.get((int) number - 1);
  }

  SourceState lastState() {
    return commit(commits.size()).state();
  }

  boolean madeLastCommit(SimulatedProcess process) {
    return commit(commits.size()).owner() == process;
  }

  /** An owner that slept may put a number that clean-up has freed. That is no commit. */
  void manifestWasPut(Commit commit) {
    SourceState state = commit.state();
    if (state.commit() > commits.size()) {
      require(
          state.commit() == commits.size() + 1,
          () -> "Commit " + state.commit() + " skips a number");
      require(
          commits.isEmpty() || state.seqno() >= lastState().seqno(), () -> "The seqno went back");
      commits.add(commit);
      lostHive |= state.views().hasAbandonedViews();
      state.tables().values().forEach(this::requireNoFalseAlarm);
    }
  }

  /** The simulation loses no file, so a table that is marked as damaged shows a bug. */
  private void requireNoFalseAlarm(Table table) {
    String reason = table.reason();
    require(
        reason == null || !FALSE_ALARM.matcher(reason).find(),
        () -> table.label() + " is stale, since " + reason);
  }

  void acknowledged(Commit commit) {
    long number = commit.state().commit();
    require(
        number <= commits.size() && commit(number) == commit,
        () -> "Two owners both made commit " + number);
  }

  void recovered(CommitLog.Head head) {
    require(head.damage().isEmpty(), () -> "A new owner found that " + head.damage().get());
    head.state()
        .ifPresent(
            state ->
                require(
                    isSame(state, commit(state.commit()).state()),
                    () -> "Commit " + state.commit() + " reads back changed"));
  }

  /** The order of the retired folders is not stored. */
  private static boolean isSame(SourceState one, SourceState other) {
    return withoutRetired(one).equals(withoutRetired(other))
        && Set.copyOf(one.retired()).equals(Set.copyOf(other.retired()));
  }

  private static List<Object> withoutRetired(SourceState state) {
    return Arrays.asList(
        state.identity(),
        state.seqno(),
        state.position(),
        state.lastTableId(),
        state.tables(),
        state.histories(),
        state.views(),
        state.dropped(),
        state.server());
  }

  /** Like Hive's cut, the views never go back to an older commit. */
  void publish(SourceState state) {
    require(
        state.commit() <= commits.size() && commit(state.commit()).state() == state,
        () -> "Commit " + state.commit() + " was published, but not made");
    if (published == null || state.commit() > published.commit()) {
      published().ifPresent(before -> requireNoLinesInOldVersions(before, state));
      published = state;
      requireRightViews("the views", state);
    }
  }

  /** A view leaves out the staging table of an old version that has no lines. */
  private void requireNoLinesInOldVersions(SourceState before, SourceState after) {
    for (Table table : after.tables().values()) {
      TableFileSet now = table.served();
      TableFileSet then = before.table(table.id()).map(Table::served).orElse(null);
      if (now != null && then != null && now.origin() == then.origin()) {
        require(
            now.segments().stream()
                .filter(segment -> segment.version() < then.newest().number())
                .allMatch(segment -> segment.id() <= before.commit()),
            () -> "Commit " + after.commit() + " has a new segment in an old version");
      }
    }
  }

  Optional<SourceState> published() {
    return Optional.ofNullable(published);
  }

  void announced(SourceState state, long completeThroughMillis) {
    if (state.sourceTables().stream().anyMatch(Table::current)) {
      int next = FakeSource.number(state.position()) + 1;
      require(
          IntStream.rangeClosed(next, database.end())
              .mapToObj(database::transaction)
              .noneMatch(one -> one.millis() < completeThroughMillis && changesRowsOf(one, state)),
          () ->
              "Commit " + state.commit() + " lacks a transaction from before its complete_through");
    }
  }

  private static boolean changesRowsOf(FakeDatabase.Transaction transaction, SourceState state) {
    return transaction.events().stream()
        .anyMatch(
            event ->
                event instanceof FakeDatabase.Change change
                    && state.sourceTables().stream()
                        .anyMatch(table -> table.current() && table.name().equals(change.table())));
  }

  /**
   * Each name that the source had at the hour's end must show a table as it was then or later. A
   * stale table may have had another name at that time.
   */
  private void requireTrueFlag() {
    int last =
        IntStream.rangeClosed(1, database.end())
            .filter(number -> database.transaction(number).millis() < FakeThreads.HOUR_END_MILLIS)
            .max()
            .orElse(0);
    for (TableName name : database.tablesAt(last).keySet()) {
      Optional<?> shown =
          published.sourceTables().stream()
              .filter(table -> table.name().equals(name))
              .findFirst()
              .flatMap(table -> view(table, published))
              .map(Rows::list);
      require(
          IntStream.rangeClosed(last, database.end())
              .mapToObj(database::tablesAt)
              .anyMatch(
                  tables ->
                      shown.isEmpty()
                          ? !tables.containsKey(name)
                          : tables.values().stream().map(Rows::list).anyMatch(shown.get()::equals)),
          () -> "The hour has its flag, but " + name + " shows " + shown);
    }
  }

  void beginQuery() {
    if (published != null && queries.size() < MOST_QUERIES) {
      queries.add(new Query(published, clock.nanos()));
    }
  }

  /**
   * Reads the views and finishes every open query, unless no file has changed since the last time.
   */
  void checkAfterStep() {
    if (!flagged && files.get(FLAG) != null) {
      flagged = true;
      if (commits.stream().allMatch(commit -> commit.state().views().published())) {
        requireTrueFlag();
      }
    }
    queries.removeIf(query -> clock.hasElapsed(Simulation.MERGES.grace(), query.beganNanos()));
    if (published != null && checkedTableChanges != files.tableChanges()) {
      checkedTableChanges = files.tableChanges();
      requireRightViews("the views", published);
      queries.stream()
          .filter(query -> query.state() != published)
          .forEach(query -> requireRightViews("a query within the grace period", query.state()));
    }
  }

  private void requireRightViews(String reader, SourceState state) {
    for (Table table : state.tables().values()) {
      view(table, state).ifPresent(rows -> requireRight(reader, state, table, rows));
    }
    for (DroppedTable kept : state.dropped().values()) {
      Table table = kept.table();
      view(table, state)
          .ifPresent(rows -> requireRight(reader, state, table.withReason(kept.reason()), rows));
    }
  }

  /** The result is empty if the table has no view, or if its view fails for a good reason. */
  private Optional<Rows> view(Table table, SourceState state) {
    TableFileSet served = table.served();
    if (served == null || served.damage() != null) {
      return Optional.empty();
    }
    if (lostHive && hasTombstone(files, table.id(), served)) {
      require(lostHiveAfter(state), () -> "A new view of " + table.label() + " reads a tombstone");
      return Optional.empty();
    }
    require(
        served.validFrom() <= state.seqno(),
        () -> table.label() + " is published before it is valid");
    return Optional.of(Rows.of(files, table.id(), served, state.seqno()));
  }

  private boolean lostHiveAfter(SourceState state) {
    return commits.subList((int) state.commit(), commits.size()).stream()
        .anyMatch(later -> !later.state().views().published());
  }

  static boolean hasTombstone(MemoryFiles files, long tableId, TableFileSet fileSet) {
    return fileSet
        .folders(tableId)
        .filter(folder -> folder.kind() != Folder.Kind.VERSION)
        .anyMatch(
            folder ->
                files.below(folder.path()).keySet().stream()
                    .anyMatch(path -> path.endsWith(".gz")));
  }

  /**
   * A current table must equal the source's at the state's position, so that all current tables
   * show one transaction. Any other must be as it once was in the source.
   */
  void requireRight(String reader, SourceState state, Table table, Rows found) {
    boolean right;
    if (table.id() == SourceState.TRANSACTIONS) {
      right = table.frozenAtMillis() > 0 || found.size() == state.seqno();
    } else if (table.current()) {
      Rows expected = database.tablesAt(FakeSource.number(state.position())).get(table.name());
      right =
          expected != null
              && expected.schema().equals(found.schema())
              && expected.list().equals(found.list());
    } else {
      right = database.everHad(found.list());
    }
    require(
        right,
        () ->
            "In %s, the %s table %s is wrong at commit %d: %s"
                .formatted(reader, table.state(), table.label(), state.commit(), found.list()));
  }
}
