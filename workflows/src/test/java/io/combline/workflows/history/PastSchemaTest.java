package io.combline.workflows.history;

import static io.combline.core.model.HistoryEpoch.Kind.DROPPED;
import static io.combline.core.model.HistoryEpoch.Kind.GAP;
import static io.combline.core.model.HistoryEpoch.Kind.ROWS;
import static io.combline.core.model.HistoryEpoch.Kind.UNKEPT;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.Position;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.ViewState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PastSchemaTest {
  private final Map<Long, Table> tables = new HashMap<>();
  private final Map<Long, History> histories = new HashMap<>();
  private final Map<Long, DroppedTable> dropped = new HashMap<>();
  private long lastId;

  private static TableName name(String text) {
    String[] parts = text.split("\\.", 2);
    return new TableName(parts[0], parts[1]);
  }

  private static PublishedName publishedName(String text) {
    return new PublishedName("main", name(text).table(), Map.of());
  }

  private static HistoryEpoch epoch(long from, HistoryEpoch.Kind kind, String name) {
    return HistoryEpoch.withoutRows(from, kind, name(name), publishedName(name), "");
  }

  private long table(String name) {
    tables.put(++lastId, Table.unknown(lastId, name(name)).withPublishedName(publishedName(name)));
    return lastId;
  }

  private long drop(long id) {
    dropped.put(id, new DroppedTable(tables.remove(id), 0, "it was dropped in the source"));
    return id;
  }

  private History history(long tableId, HistoryEpoch... epochs) {
    histories.put(
        ++lastId, History.empty(lastId, tableId, epochs[0], 0).withEpochs(List.of(epochs)));
    return histories.get(lastId);
  }

  private PastSchema at(long seqno) {
    return new PastSchema(
        new SourceState(
            "",
            1,
            99,
            new Position(""),
            lastId,
            tables,
            List.of(),
            histories,
            ViewState.PUBLISHED,
            dropped,
            null),
        "shop",
        seqno);
  }

  @Test
  void followsTablesIntoAndOutOfTheSchemaWithoutAWarning() {
    History left = history(table("attic.a"), epoch(1, ROWS, "shop.a"), epoch(5, ROWS, "attic.a"));
    History came = history(table("shop.b"), epoch(1, ROWS, "attic.b"), epoch(5, ROWS, "shop.b"));
    assertThat(at(4).withRows()).containsExactly(left);
    assertThat(at(5).withRows()).containsExactly(came);
    assertThat(at(4).warnings()).isEmpty();
    assertThat(at(5).warnings()).isEmpty();
  }

  @Test
  void namesEachTableThatItLeavesOut() {
    history(table("shop.late"), epoch(7, GAP, "shop.late"));
    history(table("shop.off"), epoch(1, ROWS, "shop.off"), epoch(3, UNKEPT, "shop.off"));
    history(drop(table("shop.left")), epoch(1, ROWS, "shop.left"), epoch(4, DROPPED, "shop.left"));
    table("shop.plain");
    history(table("shop.moved"), epoch(1, ROWS, "attic.moved"), epoch(2, UNKEPT, "attic.moved"));
    drop(table("shop.gone"));
    assertThat(at(5).withRows()).isEmpty();
    assertThat(at(5).warnings())
        .containsExactlyInAnyOrder(
            "shop.late is left out: its history begins at seqno 7.",
            "shop.off is left out: its history had been turned off.",
            "shop.left is left out: it was dropped, or no longer selected, at seqno 4.",
            "shop.plain is left out: it has no history of that time.",
            "shop.moved is left out: it has no history of that time.",
            "shop.gone is left out: it has no history, and it was dropped in the source.");
  }

  @Test
  void warnsOfTablesThatItCannotPlaceOrName() {
    table("attic.a");
    assertThat(at(5).warnings()).singleElement().asString().contains("moved from shop", "attic.a");
    tables.clear();
    assertThat(at(5).warnings())
        .singleElement()
        .asString()
        .contains("has since been deleted from storage");
  }

  @Test
  void saysWhichTablesShareAName() {
    history(table("shop.a"), epoch(1, ROWS, "shop.a"));
    history(
        table("shop.b"),
        HistoryEpoch.withoutRows(1, ROWS, name("shop.b"), publishedName("other.a"), ""));
    assertThat(at(1).withRows()).hasSize(2);
    assertThat(at(1).warnings())
        .singleElement()
        .asString()
        .startsWith("shop.a, shop.b all had the name a");
  }

  @Test
  void aNewHistoryReplacesADamagedOneFromItsStart() {
    long table = table("shop.b");
    History intact = history(table, epoch(1, ROWS, "shop.a"), epoch(5, UNKEPT, "shop.a"));
    History damaged = intact.withStored(intact.stored().withDamage("a file is lost"));
    histories.put(damaged.id(), damaged);
    History fresh = history(table, epoch(5, ROWS, "shop.a"), epoch(6, ROWS, "shop.b"));
    assertThat(at(4).withRows()).containsExactly(damaged);
    for (long seqno : List.of(5L, 6L)) {
      assertThat(at(seqno).withRows()).containsExactly(fresh);
      assertThat(at(seqno).warnings()).isEmpty();
    }
  }
}
