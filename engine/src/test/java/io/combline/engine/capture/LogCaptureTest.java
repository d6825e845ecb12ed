package io.combline.engine.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Copy;
import io.combline.core.model.Folder;
import io.combline.core.model.History;
import io.combline.core.model.Part;
import io.combline.core.model.Position;
import io.combline.core.model.Renames;
import io.combline.core.model.Retired;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TablePattern;
import io.combline.core.model.TableSchema;
import io.combline.core.model.ViewState;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.Progress;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Source;
import io.combline.core.spi.SourceStorage;
import io.combline.core.util.Clock;
import io.combline.engine.cascade.DerivedChanges;
import io.combline.engine.context.HistoryRules;
import io.combline.engine.context.LayoutRules;
import io.combline.engine.context.SourceContext;
import io.combline.engine.privacy.PrivateColumns;
import io.combline.engine.state.HistoryTracker;
import io.combline.engine.state.PendingCommit;
import io.combline.engine.state.TableEdits;
import io.combline.engine.state.TransactionsTable;
import io.combline.engine.task.SourceMetrics;
import io.combline.engine.task.ThreadScheduler;
import io.combline.hdfs.staging.CsvBlock;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.AbstractList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Orders of events that real servers cannot be made to give on demand. */
class LogCaptureTest {
  private static final HistoryRules NO_HISTORY = new HistoryRules(List.of(), Optional.empty());
  private static final Position ON_A = new Position("A");

  private Position end = ON_A;
  private final Source source =
      answering(
          Source.class,
          (proxy, method, args) ->
              switch (method.getName()) {
                case "end" -> end;
                case "excludes" -> false;
                case "sameServer" -> args[0].equals(args[1]);
                case "openLog" -> answering(ChangeLog.class, (log, call, unused) -> null);
                default -> true;
              });
  private final SourceStorage storage =
      answering(SourceStorage.class, (proxy, method, args) -> new CsvBlock((long) args[0]));
  private final PendingCommit pending =
      PendingCommit.forOneThread(
          TransactionsTable.firstState("main", ON_A, ViewState.PUBLISHED), storage);

  private static <T> T answering(Class<T> type, InvocationHandler answers) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, answers));
  }

  private SourceContext context(Renames renames) {
    return new SourceContext(
        "main",
        source,
        "",
        renames,
        new PrivateColumns(List.of(), Optional.empty()),
        NO_HISTORY,
        LayoutRules.NONE,
        storage,
        Optional.empty(),
        null,
        List.of(),
        null,
        Progress.NONE,
        new SourceMetrics(),
        ThreadScheduler.INSTANCE);
  }

  private StagingChangeSink sink() {
    return sink(NO_HISTORY);
  }

  private StagingChangeSink sink(HistoryRules history) {
    SourceContext context = context(Renames.NONE);
    TableEdits edits = new TableEdits(context, pending);
    return new StagingChangeSink(
        pending,
        edits,
        new HistoryTracker(history, pending, Clock.SYSTEM),
        new DerivedChanges(context, pending, edits));
  }

  private static TableName name(String table) {
    return new TableName("shop", table);
  }

  private static TableSchema schema(String table, boolean shadow) {
    Column id =
        new Column(1, "id", "int", ColumnType.of(ColumnType.Kind.INT), false, "", null, Map.of());
    return new TableSchema(
        name(table), "", List.of(id), List.of(1), List.of(), List.of(), 1, shadow, Map.of());
  }

  private static void commit(StagingChangeSink sink) {
    sink.commit(0, new byte[0], 0);
  }

  private static void insert(StagingChangeSink sink, String table) {
    RowSink rows = sink.rows(name(table));
    rows.beginInsert();
    rows.integer(1);
    rows.endRow();
  }

  @Test
  void aFailoverThrowsAwayTheChunksThatTheOldServerGave() {
    SourceContext context = context(Renames.NONE);
    TableFileSet fileSet = TableFileSet.empty(new SchemaVersion(1, schema("orders", false)), 0);
    Copy copy = Copy.begin(fileSet, ON_A, false);
    pending.put(Table.unknown(1, name("orders")).withCopy(copy));

    new LogCapture(context, pending, new TableEdits(context, pending)).connect();
    assertThat(pending.table(1).map(Table::copy)).contains(copy);

    end = new Position("B");
    LogCapture capture = new LogCapture(context, pending, new TableEdits(context, pending));
    capture.connect();
    assertThat(pending.table(1).map(Table::copy)).isEmpty();
    assertThat(capture.gaps()).as("goals are set again").isEqualTo(1);
  }

  @Test
  void aShadowTableIsPublishedOnlyUnderTheRealNameAndWithItsOwnRows() {
    StagingChangeSink sink = sink();
    sink.created(schema("orders", false));
    sink.created(schema("_orders_gho", true));
    insert(sink, "_orders_gho");
    commit(sink);
    assertThat(pending.table(name("_orders_gho")).map(Table::publishedName)).isEmpty();

    sink.altered(name("orders"), schema("_orders_del", true));
    sink.altered(name("_orders_gho"), schema("orders", false));
    commit(sink);

    List<Table> published =
        pending.seal(ON_A, 0).state().sourceTables().stream()
            .filter(table -> table.publishedName() != null)
            .toList();
    assertThat(published).singleElement().matches(Table::current);
    assertThat(published.get(0).publishedName().table()).isEqualTo("orders");
    assertThat(published.get(0).served().unmergedLines()).isEqualTo(1);
  }

  @Test
  void aTransactionThatBreaksOffLeavesNeitherRowsNorTables() {
    StagingChangeSink sink = sink();
    sink.created(schema("orders", false));
    insert(sink, "orders");
    sink.abort();

    PendingCommit.Sealed sealed = pending.seal(ON_A, 0);
    assertThat(sealed.state().sourceTables()).isEmpty();
    assertThat(sealed.files()).isEmpty();
  }

  @Test
  void aTableThatStopsInATransactionWithATruncateKeepsNothingOfIt() {
    StagingChangeSink sink = sink();
    sink.created(schema("served", false));
    insert(sink, "served");
    commit(sink);
    TableFileSet fileSet = TableFileSet.empty(new SchemaVersion(1, schema("copied", false)), 0);
    pending.put(
        Table.unknown(9, name("copied"))
            .withCopy(Copy.begin(fileSet, ON_A, true).withRemaining(List.of())));

    insert(sink, "copied");
    sink.truncated(name("copied"));
    sink.truncated(name("served"));
    sink.lost(name("served"), "a test");
    commit(sink);

    List<Table> tables = pending.seal(ON_A, 0).state().sourceTables();
    assertThat(tables.get(0).served().unmergedLines()).isEqualTo(1);
    assertThat(tables.get(1).copy().fileSet().unmergedLines()).isZero();
  }

  @Test
  void aTransactionThatBreaksOffRestoresDroppedTruncatedAndRenamedTables() {
    StagingChangeSink sink = sink();
    List.of("a", "b", "c").forEach(table -> sink.created(schema(table, false)));
    commit(sink);
    SourceState before = pending.current();

    sink.dropped(name("a"));
    sink.truncated(name("b"));
    sink.altered(name("c"), schema("d", false));
    sink.created(schema("e", false));
    assertThat(pending.current().retired()).isNotEmpty();
    sink.abort();

    assertThat(pending.current()).isEqualTo(before);
    assertThat(pending.table(name("c"))).isPresent();
    assertThat(pending.table(name("d"))).isEmpty();
  }

  @Test
  void aDdlTransactionVisitsOnlyTheHistoriesThatChanged() {
    AtomicInteger visits = new AtomicInteger();
    List<TablePattern> counting =
        new AbstractList<>() {
          @Override
          public TablePattern get(int index) {
            visits.incrementAndGet();
            return TablePattern.parse("shop.*");
          }

          @Override
          public int size() {
            return 1;
          }
        };
    StagingChangeSink sink = sink(new HistoryRules(counting, Optional.empty()));

    for (int table = 0; table < 200; table++) {
      sink.created(schema("t" + table, false));
      commit(sink);
    }

    assertThat(pending.histories()).hasSize(200).allMatch(History::attached);
    assertThat(visits.get()).isBetween(200, 400);
  }

  @Test
  void aTableRetiresExactlyThePartsThatItLoses() {
    TableFileSet fileSet = TableFileSet.empty(new SchemaVersion(1, schema("orders", false)), 0);
    Table table = Table.unknown(1, name("orders"));
    pending.put(table.withServed(fileSet.withParts(List.of(part(1)))));
    pending.retire(Folder.part(1, 1, 2));

    pending.put(table.withServed(fileSet.withParts(List.of(part(1), part(2)))));
    assertThat(pending.retired()).isEmpty();

    pending.put(table.withServed(fileSet.withParts(List.of(part(2), part(3)))));
    assertThat(pending.retired()).map(Retired::folder).containsExactly(Folder.part(1, 1, 1));
  }

  private static Part part(long id) {
    return new Part(id, 1, 1, 1, List.of(), List.of(), List.of());
  }

  @Test
  void renamesMaySwapTwoViews() {
    TableEdits before = new TableEdits(context(Renames.NONE), pending);
    before.create(schema("a", false));
    before.create(schema("b", false));

    Renames swap = new Renames(Map.of(), Map.of(name("a"), name("b"), name("b"), name("a")));
    new TableEdits(context(swap), pending).naming().applyRenames();
    assertThat(pending.sourceTables())
        .map(table -> table.publishedName().table())
        .containsExactly("b", "a");
  }
}
