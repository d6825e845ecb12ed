package io.combline.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.Folder;
import io.combline.core.model.History;
import io.combline.core.model.HistoryEpoch;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.UncompactedChanges;
import io.combline.hive.HiveJobs;
import io.combline.hive.Schemas;
import io.combline.hive.TestHive;
import io.combline.hive.catalog.Namespace;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * A query that has fetched a view and stalls is played by a copy of that view's definition, which
 * then meets a later cut.
 */
class StalledReaderIT {
  private final StoredStates source = new StoredStates();
  private final String shop = source.source + "_shop.";
  private int copies;

  @AfterEach
  void close() {
    source.close();
  }

  @Test
  void oldDefinitionFailsAfterEveryKindOfChangeAndAChangeOfOwner() {
    List<String> kinds =
        List.of("altered", "partial", "truncated", "swapped", "other", "dropped", "recopied");
    Map<String, Long> ids = new HashMap<>();
    kinds.forEach(kind -> ids.put(kind, table(kind)));
    long steady = table("steady");
    source.put(source.table(ids.get("recopied")).withReason("a cascade"));
    source.publish();
    List<String> outdated = kinds.stream().map(kind -> fetch(shop + kind)).toList();
    String unchanged = fetch(shop + "steady");

    source.alter(ids.get("altered"), Schemas.of("altered", "*id BIGINT", "v INT"));
    source.write(ids.get("altered"), "I|2|2");
    source.write(ids.get("partial"), "U11|1|2");
    source.truncate(ids.get("truncated"));
    source.swap(ids.get("swapped"), ids.get("other"));
    source.dropAndKeep(ids.get("dropped"));
    source.restart(ids.get("recopied"), source.transaction());
    source.publish();
    outdated.forEach(StalledReaderIT::assertFails);

    source.restartViews();
    source.write(steady, "I|2|2");
    source.publish();
    assertFails(outdated.get(0));
    assertThat(TestHive.rows("SELECT id FROM " + unchanged)).containsExactlyInAnyOrder("1", "2");
  }

  @Test
  void definitionFromBeforeAMergeIsRightUntilItsFilesGoAndThenFails() throws IOException {
    long table = table("items");
    source.publish();
    String old = fetch(shop + "items");
    source.merge(table);
    source.publish();
    assertThat(TestHive.rows("SELECT * FROM " + old)).containsExactly("1|1");
    source.hiveViews.drop(List.of(Folder.segment(table, 1, 1)));
    assertFails(old);
    assertThat(source.hiveViews.looksIntact()).isTrue();
  }

  @Test
  void transitionViewFailsWithAnEarlierOrALaterCutThanItsOwnTwo() {
    long table = table("items");
    source.publish();
    SourceState first = source.latest();
    source.truncate(table);
    source.publish();
    Map<String, String> transition = new HashMap<>();
    source.inWaits = () -> transition.computeIfAbsent("copy", unused -> fetch(shop + "items"));
    source.truncate(table);
    source.write(table, "I|2|2");
    source.publish();
    assertThat(TestHive.rows("SELECT * FROM " + transition.get("copy"))).containsExactly("2|2");

    source.write(table, "U11|2|3");
    source.publish();
    assertFails(transition.get("copy"));
    source.showCutOf(first);
    assertFails(transition.get("copy"));
  }

  @Test
  void viewsOfAHistoryFailUnlessTheyAgreeWithTheCut() {
    long table = table("items");
    addTransactions();
    TableSchema schema = source.fileSet(table).schema();
    HistoryEpoch epoch =
        new HistoryEpoch(
            1,
            HistoryEpoch.Kind.ROWS,
            schema.name(),
            source.table(table).publishedName(),
            schema,
            0,
            "");
    UncompactedChanges changes =
        new UncompactedChanges(
            table,
            0,
            UncompactedChanges.OPEN,
            1,
            source.fileSet(table),
            Map.of(1, 1, 2, 2),
            false,
            false);
    History history = History.empty(9, table, epoch, 0).withUncompacted(changes);
    source.histories.put(9L, history);
    source.publish();
    SourceState before = source.latest();
    String asOf = source.source + "asof";
    try (HiveJobs jobs = source.newJobs()) {
      jobs.showAsOf(asOf, 1, List.of(history));
    }
    assertThat(TestHive.rows("SELECT * FROM " + asOf + ".items")).containsExactly("1|1");
    List<String> old =
        List.of(fetch(source.internal("h9_horizon")), fetch(source.internal("h9_v1")));

    history = history.withStored(history.stored().withValidFrom(1));
    source.histories.put(9L, history);
    source.publish();
    old.forEach(StalledReaderIT::assertFails);
    source.showCutOf(before);
    assertFails(source.internal("h9_v1"));

    source.histories.put(9L, history.withStored(history.stored().withDamage("a part is lost")));
    source.publish();
    for (String view : List.of(asOf + ".items", shop + "items__history")) {
      assertThatThrownBy(() -> TestHive.rows("SELECT count(*) FROM " + view))
          .hasMessageContaining("a part is lost");
    }
  }

  private void addTransactions() {
    TableSchema schema = Schemas.of("transactions", "*seqno BIGINT", "commit_time TIMESTAMP");
    PublishedName publishedName =
        new PublishedName(
            NameRule.internalDatabase(source.source), Namespace.TRANSACTIONS, Map.of());
    source.put(
        Table.unknown(SourceState.TRANSACTIONS, schema.name())
            .withPublishedName(publishedName)
            .withServed(TableFileSet.empty(new SchemaVersion(1, schema), 0)));
    source.write(SourceState.TRANSACTIONS, "I|1|2020-01-01 00:00:00");
  }

  private long table(String name) {
    long id = source.create(Schemas.of(name, "*id INT", "v INT"));
    source.write(id, "I|1|1");
    return id;
  }

  /** Copies a view's definition as Hive has it now, and gives the copy's name. */
  private String fetch(String view) {
    String statement = String.join("\n", TestHive.rows("SHOW CREATE TABLE " + view));
    String copy = "default." + source.source + "_" + ++copies;
    TestHive.session()
        .execute("CREATE VIEW " + copy + statement.substring(statement.indexOf(" AS SELECT")));
    return copy;
  }

  private static void assertFails(String view) {
    assertThatThrownBy(() -> TestHive.rows("SELECT * FROM " + view), view)
        .hasMessageMatching("(?s).*(ASSERT_TRUE|assert_true).*");
  }
}
