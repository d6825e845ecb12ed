package io.combline.hive.publish;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.MergePlan;
import io.combline.hive.Schemas;
import io.combline.hive.States;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.LiveView;
import java.net.URI;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ViewPlanTest {
  private static final Namespace NAMESPACE = new Namespace("main", URI.create("hdfs://nn/main"));

  private final States source = new States("main");
  private final long table = source.create(Schemas.of("items", "*id INT", "day DATE"));
  private DesiredCatalog shown;

  @BeforeEach
  void publish() {
    source.stage(table, 1, false);
    shown = DesiredCatalog.of(NAMESPACE, source.commit());
  }

  @Test
  void blockChangesNoViewEvenInANewSegment() {
    source.planMerge(table);
    source.stage(table, 1, false);
    ViewPlan plan = plan();
    assertThat(plan.changesViewsBeforeCut() || plan.changesViewsAfterCut() || plan.interrupted())
        .isFalse();
  }

  @Test
  void mergeSwitchesAfterTheCut() {
    MergePlan merge = source.planMerge(table);
    source.stage(table, 1, false);
    source.merged(merge, 1);
    assertThat(plan().late()).hasSize(1);
  }

  @Test
  void newVersionIsInstalledBeforeTheCut() {
    source.alter(table, Schemas.of("items", "*id BIGINT", "day DATE"));
    assertThat(plan().early()).hasSize(1);
  }

  @Test
  void firstPartialRowIsPreparedForBeforeTheCut() {
    source.stage(table, 1, true);
    assertThat(plan().early()).hasSize(1);
  }

  @Test
  void firstRawValueIsPreparedForBeforeTheCut() {
    source.stage(table, 1, false);
    source.change(table, fileSet -> fileSet.plusRawColumns(Set.of(2)));
    assertThat(plan().early()).hasSize(1);
  }

  @Test
  void truncateIsBridged() {
    source.truncate(table);
    assertThat(plan().bridges()).hasSize(1);
  }

  @Test
  void renameOntoAnotherTableIsBridged() {
    long other = source.create(Schemas.of("next", "*id INT"));
    publish();
    source.renameOnto(other, table);
    ViewPlan plan = plan();
    assertThat(plan.bridges()).hasSize(1);
    assertThat(plan.dropped()).containsExactly(new ViewName("main_shop", "next"));
  }

  @Test
  void staleTableKeepsItsViewUntilTheCutHasPassedItsCopy() {
    source.put(source.table(table).withReason("a cascade"));
    publish();
    source.restart(table, source.transaction());
    assertThat(plan().late()).hasSize(1);
  }

  private ViewPlan plan() {
    return ViewPlan.of(
        shown.seqno(),
        shown,
        DesiredCatalog.of(NAMESPACE, source.commit()),
        shown.views().values().stream().collect(toMap(LiveView::name, LiveView::fingerprint)),
        Set.of(),
        seqno -> true);
  }
}
