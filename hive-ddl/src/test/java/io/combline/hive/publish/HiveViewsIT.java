package io.combline.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Finding;
import io.combline.core.model.Folder;
import io.combline.core.model.NameRule;
import io.combline.core.model.SourceState;
import io.combline.hive.HiveCheck;
import io.combline.hive.Schemas;
import io.combline.hive.TestHive;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.session.HiveSettings;
import io.combline.hive.views.DesiredCatalog;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Making Hive match the committed state, whatever it holds. */
class HiveViewsIT {
  private final StoredStates source = new StoredStates();
  private final String database = source.source + "_shop";
  private final long table = source.create(Schemas.of("items", "*id INT"));

  @AfterEach
  void close() {
    source.close();
  }

  @Test
  void emptiedMetastoreIsRebuilt() throws IOException {
    source.write(table, "I|1", "I|2");
    source.publish();
    source.merge(table);
    source.write(table, "D|1", "I|3");
    source.publish();
    run("DROP DATABASE " + database + " CASCADE");
    run("DROP DATABASE " + NameRule.internalDatabase(source.source) + " CASCADE");
    source.reconcile();
    assertThat(source.rows(table)).containsExactlyInAnyOrder("2", "3");
  }

  @Test
  void missingViewAndPartitionAreMadeAgain() {
    source.write(table, "I|1");
    source.publish();
    run("ALTER TABLE " + source.internal("t1_v1_staging") + " DROP PARTITION (segment = 1)");
    source.reconcile();
    assertThat(TestHive.rows("SHOW PARTITIONS " + source.internal("t1_v1_staging")))
        .containsExactly("segment=1");
    run("DROP VIEW " + source.view(table));
    source.restartViews();
    source.reconcile();
    assertThat(source.rows(table)).containsExactly("1");
  }

  @Test
  void deposedOwnersLateStatementsAreCorrected() {
    List<Long> many =
        IntStream.range(0, 9)
            .mapToObj(index -> source.create(Schemas.of("t" + index, "*id INT")))
            .toList();
    source.publish();
    assertThat(TestHive.rows("SHOW VIEWS IN " + database)).hasSize(10);
    Namespace namespace = new Namespace(source.source, source.location);
    DesiredCatalog old = DesiredCatalog.of(namespace, source.latest());
    for (long id : List.of(table, many.get(7))) {
      source.alter(id, Schemas.of(source.table(id).name().table(), "*id INT", "added INT"));
    }
    source.publish();

    ViewStatements late = new ViewStatements(namespace);
    // An owner unsettles the cut before it changes a view, and the next owner finds it so.
    run(late.markCut(Cut.at(old).unsettled()));
    source.restartViews();
    source.reconcile();
    for (long id : List.of(table, many.get(7))) {
      run(
          late.liveView(
              old.views().get(new ViewName(database, source.table(id).publishedName().table())),
              old,
              TestHive.session().server()));
      assertThat(TestHive.columns(source.view(id))).containsExactly("id");
      source.reconcile();
      assertThat(TestHive.columns(source.view(id))).containsExactly("id", "added");
    }
    assertThat(source.hiveViews.looksIntact()).isTrue();
    run(late.moveCut(Cut.at(old), new Refusals().rightTokens(old)));
    assertThat(source.hiveViews.cutLooksIntact()).isFalse();
    source.reconcile();
    assertThat(source.cut()).isEqualTo(source.latest().seqno());
    assertThat(source.hiveViews.cutLooksIntact()).isTrue();
  }

  @Test
  void tableStatesListsTablesOnceAndClaimsNoMoreThanTheCut() {
    long stale = source.create(Schemas.of("old", "*id INT"));
    source.put(source.table(stale).withReason("it's broken").frozenAt(1000));
    source.publish();
    SourceState before = source.latest();
    source.hiveViews.announce(before, 2000);
    String states = source.internal("table_states");
    List<String> definition = TestHive.rows("SHOW CREATE TABLE " + states);

    source.restartViews();
    source.write(table, "I|1");
    source.put(source.table(stale).frozenAt(1500));
    source.publish();
    source.hiveViews.announce(source.latest(), 3000);
    String query = "SELECT source_table, state, reason, string(complete_through) FROM " + states;
    assertThat(TestHive.rows("SHOW CREATE TABLE " + states)).isEqualTo(definition);
    assertThat(TestHive.rows(query))
        .containsExactlyInAnyOrder(
            "items|current|\\N|1970-01-01 00:00:03", "old|stale|it's broken|1970-01-01 00:00:01.5");

    source.showCutOf(before);
    assertThat(TestHive.rows(query)).hasSize(2).allMatch(row -> row.endsWith("|\\N"));
  }

  @Test
  void cutAndViewsOfAReleaseWithoutGuardsAreTakenOverInPlace() {
    source.write(table, "I|1");
    source.publish();
    String cut = source.internal("cut");
    run("ALTER VIEW " + cut + " AS SELECT 1L AS seqno");
    run(
        """
        ALTER VIEW %s SET TBLPROPERTIES ('combline.identity' = '%s', 'combline.commit' = '1',
        'combline.settled' = '1', 'combline.seqno' = '1', 'combline.digest' = 'older')"""
            .formatted(cut, source.latest().identity()));
    run("DROP VIEW " + source.internal("cut_details"));
    String view = source.view(table);
    run(
        "ALTER VIEW %s AS SELECT c1 AS id FROM %s line CROSS JOIN %s cut WHERE line.seqno <= cut.seqno"
            .formatted(view, source.internal("t1_v1_staging"), cut));
    run("ALTER VIEW " + view + " SET TBLPROPERTIES ('combline.fingerprint' = 'older')");
    source.restartViews();

    source.truncate(table);
    source.write(table, "I|2");
    List<String> seen = new ArrayList<>();
    source.inWaits = () -> seen.addAll(source.rows(table));
    source.hiveViews.reconcile(source.commit());
    assertThat(seen)
        .as("by the old view, and the transition view twice")
        .containsExactly("1", "1", "2");
    assertThat(source.hiveViews.looksIntact()).isTrue();
    assertThat(TestHive.rows("SELECT * FROM " + cut)).containsExactly("2");
  }

  @Test
  void cutHasOneColumnAndIsRepaired() {
    source.publish();
    String cut = source.internal("cut");
    String details = source.internal("cut_details");
    for (String harm :
        List.of(
            "ALTER VIEW " + cut + " AS SELECT 0L AS seqno",
            "ALTER VIEW " + details + " AS SELECT 0 AS other",
            "DROP VIEW " + details,
            "DROP VIEW " + cut)) {
      run(harm);
      source.reconcile();
      assertThat(TestHive.rows("SELECT * FROM " + cut)).as(harm).containsExactly("1");
    }
    assertThat(source.hiveViews.looksIntact()).isTrue();
  }

  @Test
  void cutNeverMovesBack() {
    SourceState first = source.commit();
    source.write(table, "I|1");
    source.publish();
    try (HiveViews deposed = source.newViews()) {
      deposed.publish(first);
      deposed.reconcile(first);
    }
    assertThat(source.cut()).isEqualTo(2);
  }

  @Test
  void storageThatIsBehindHiveIsRefusedUntilTheCutIsDropped() {
    source.commit();
    source.write(table, "I|1");
    source.publish();
    source.history.pollLastEntry();
    source.restartViews();
    String fix = "DROP VIEW IF EXISTS " + source.internal("cut");
    assertRefused(source::reconcile, "Hive shows commit 2", fix);
    run(fix);
    source.reconcile();
    assertThat(source.cut()).isEqualTo(1);
  }

  @Test
  void otherPeoplesObjectsAreLeftAlone() {
    run("CREATE DATABASE " + database);
    run("CREATE VIEW " + database + ".taken AS SELECT 1 AS theirs");
    run("CREATE VIEW " + database + ".report AS SELECT 2 AS theirs");
    long blocked = source.create(Schemas.of("taken", "*id INT"));
    assertRefused(source::publish, "Cannot publish " + database + ".taken");
    assertThat(TestHive.columns(source.view(table))).containsExactly("id");

    source.drop(blocked);
    source.drop(table);
    source.publish();
    source.reconcile();
    assertThat(TestHive.rows("SHOW VIEWS IN " + database)).containsExactly("report", "taken");
    assertThat(TestHive.rows("SELECT * FROM " + database + ".taken")).containsExactly("1");

    try (StoredStates namesake = new StoredStates(source.source, "elsewhere")) {
      assertRefused(namesake::publish, "belongs to the storage at");
    }
    assertThat(source.cut()).isEqualTo(2);
  }

  @Test
  void newStorageInTheSamePlaceReplacesTheOld() throws IOException {
    source.create(Schemas.of("gone", "*id INT"));
    source.write(table, "I|1");
    source.publish();
    source.write(table, "I|2");
    source.publish();
    TestHive.hdfs().delete(new Path(source.location), true);
    try (StoredStates fresh = new StoredStates(source.source, "a folder")) {
      long again = fresh.create(Schemas.of("items", "*name STRING"));
      fresh.write(again, "I|new");
      fresh.publish();
      assertThat(TestHive.rows("SHOW VIEWS IN " + database)).containsExactly("items");
      assertThat(fresh.rows(again)).containsExactly("new");
    }
  }

  @Test
  void openQueryNeitherHoldsUpAPublishNorSeesIt() {
    source.write(table, "I|1");
    source.publish();
    source.write(table, "D|1", "I|2");
    int seen =
        TestHive.session()
            .query(
                "SELECT id FROM " + source.view(table),
                results -> {
                  source.publish();
                  results.next();
                  return results.getInt(1);
                });
    assertThat(seen).isEqualTo(1);
    assertThat(source.cut()).isEqualTo(2);
  }

  @Test
  void dropForgetsFoldersAndKeepsTheirFiles() throws IOException {
    source.write(table, "I|1");
    source.publish();
    Folder segment = Folder.segment(table, 1, 1);
    source.hiveViews.drop(List.of(segment, Folder.part(table, 1, 9)));
    assertThat(TestHive.rows("SHOW PARTITIONS " + source.internal("t1_v1_staging"))).isEmpty();
    source.hiveViews.drop(List.of(Folder.version(table, 1), segment));
    assertThat(TestHive.rows("SHOW TABLES IN " + NameRule.internalDatabase(source.source)))
        .containsExactly("cut", "cut_details");
    assertThat(TestHive.hdfs().listStatus(new Path(new Path(source.location), segment.path())))
        .hasSize(1);
  }

  @Test
  void checkFindsSettingsThatBreakTheViews() {
    assertThat(HiveCheck.run(TestHive.settings()))
        .extracting(Finding::level)
        .containsExactly(Finding.Level.OK);
    String strict =
        TestHive.settings().url()
            + "?hive.strict.checks.cartesian.product=true;tez.counters.max=120";
    assertThat(HiveCheck.run(new HiveSettings(strict, null, null)))
        .extracting(Finding::fix)
        .contains("Set hive.strict.checks.cartesian.product=false in hive-site.xml")
        .contains("Set tez.counters.max=10000 in hive-site.xml and tez-site.xml");
  }

  private static void assertRefused(Runnable action, String... words) {
    assertThatThrownBy(action::run)
        .hasMessageContainingAll(words)
        .isInstanceOfSatisfying(
            ComblineException.class, e -> assertThat(e.fault()).isEqualTo(Fault.CHECK));
  }

  private static void run(String sql) {
    TestHive.session().execute(sql);
  }
}
