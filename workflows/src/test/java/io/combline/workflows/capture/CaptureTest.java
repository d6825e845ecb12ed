package io.combline.workflows.capture;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Copy;
import io.combline.core.model.KeyRange;
import io.combline.core.model.Position;
import io.combline.core.model.Renames;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.Progress;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Source;
import io.combline.workflows.Setup;
import io.combline.workflows.Tally;
import io.combline.workflows.history.Chronicle;
import io.combline.workflows.history.HistoryRules;
import io.combline.workflows.privacy.PrivateColumns;
import io.combline.workflows.state.Draft;
import io.combline.workflows.state.TableEdits;
import io.combline.workflows.state.TransactionsTable;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Orders of events that real servers cannot be made to give on demand. */
class CaptureTest {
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
  private final Draft draft = new Draft(TransactionsTable.firstState("main", ON_A, false));

  private static <T> T answering(Class<T> type, InvocationHandler answers) {
    return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, answers));
  }

  private Setup setup(Renames renames) {
    return new Setup(
        "main",
        source,
        "",
        renames,
        new PrivateColumns(List.of(), Optional.empty()),
        NO_HISTORY,
        null,
        Optional.empty(),
        List.of(),
        null,
        Progress.NONE,
        new Tally());
  }

  private Recorder recorder() {
    return new Recorder(
        draft, new TableEdits(setup(Renames.NONE), draft), new Chronicle(NO_HISTORY, draft));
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

  private static void commit(Recorder recorder) {
    recorder.commit(0, new byte[0], 0);
  }

  private static void insert(Recorder recorder, String table) {
    RowSink rows = recorder.rows(name(table));
    rows.beginInsert();
    rows.integer(1);
    rows.endRow();
  }

  @Test
  void aFailoverThrowsAwayTheChunksThatTheOldServerGave() {
    Setup setup = setup(Renames.NONE);
    TableFileSet fileSet = TableFileSet.empty(new SchemaVersion(1, schema("orders", false)), 0);
    Copy copy = new Copy(fileSet, ON_A, List.of(KeyRange.ALL), null, false, null);
    draft.put(Table.unknown(1, name("orders")).withCopy(copy));

    new Capture(setup, draft, new TableEdits(setup, draft)).connect();
    assertThat(draft.table(1).map(Table::copy)).contains(copy);

    end = new Position("B");
    Capture capture = new Capture(setup, draft, new TableEdits(setup, draft));
    capture.connect();
    assertThat(draft.table(1).map(Table::copy)).isEmpty();
    assertThat(capture.gaps()).as("goals are set again").isEqualTo(1);
  }

  @Test
  void aShadowTableIsPublishedOnlyUnderTheRealNameAndWithItsOwnRows() {
    Recorder recorder = recorder();
    recorder.created(schema("orders", false));
    recorder.created(schema("_orders_gho", true));
    insert(recorder, "_orders_gho");
    commit(recorder);
    assertThat(draft.table(name("_orders_gho")).map(Table::publishedName)).isEmpty();

    recorder.altered(name("orders"), schema("_orders_del", true));
    recorder.altered(name("_orders_gho"), schema("orders", false));
    commit(recorder);

    List<Table> published =
        draft.seal(ON_A, 0).state().sourceTables().stream()
            .filter(table -> table.publishedName() != null)
            .toList();
    assertThat(published).singleElement().matches(Table::current);
    assertThat(published.get(0).publishedName().table()).isEqualTo("orders");
    assertThat(published.get(0).served().unmergedLines()).isEqualTo(1);
  }

  @Test
  void aTransactionThatBreaksOffLeavesNeitherRowsNorTables() {
    Recorder recorder = recorder();
    recorder.created(schema("orders", false));
    insert(recorder, "orders");
    recorder.abort();

    Draft.Sealed sealed = draft.seal(ON_A, 0);
    assertThat(sealed.state().sourceTables()).isEmpty();
    assertThat(sealed.files()).isEmpty();
  }

  @Test
  void aTableThatStopsInATransactionWithATruncateKeepsNothingOfIt() {
    Recorder recorder = recorder();
    recorder.created(schema("served", false));
    insert(recorder, "served");
    commit(recorder);
    TableFileSet fileSet = TableFileSet.empty(new SchemaVersion(1, schema("copied", false)), 0);
    draft.put(
        Table.unknown(9, name("copied"))
            .withCopy(new Copy(fileSet, ON_A, List.of(), null, true, null)));

    insert(recorder, "copied");
    recorder.truncated(name("copied"));
    recorder.truncated(name("served"));
    recorder.lost(name("served"), "a test");
    commit(recorder);

    List<Table> tables = draft.seal(ON_A, 0).state().sourceTables();
    assertThat(tables.get(0).served().unmergedLines()).isEqualTo(1);
    assertThat(tables.get(1).copy().fileSet().unmergedLines()).isZero();
  }

  @Test
  void renamesMaySwapTwoViews() {
    TableEdits before = new TableEdits(setup(Renames.NONE), draft);
    before.create(schema("a", false));
    before.create(schema("b", false));

    Renames swap = new Renames(Map.of(), Map.of(name("a"), name("b"), name("b"), name("a")));
    new TableEdits(setup(swap), draft).naming().followRenames();
    assertThat(draft.sourceTables())
        .map(table -> table.publishedName().table())
        .containsExactly("b", "a");
  }
}
