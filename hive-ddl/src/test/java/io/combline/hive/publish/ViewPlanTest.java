package io.combline.hive.publish;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.MergePlan;
import io.combline.hive.Schemas;
import io.combline.hive.States;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.LiveView;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ViewPlanTest {
  private static final Namespace NAMESPACE = new Namespace("main", URI.create("hdfs://nn/main"));

  private static final ViewName ITEMS = new ViewName("main_shop", "items");

  private final States source = new States("main");
  private final long table = source.create(Schemas.of("items", "*id INT", "day DATE"));
  private final Map<ViewName, String> installed = new HashMap<>();
  private DesiredCatalog shown;
  private boolean visible = true;

  @BeforeEach
  void publish() {
    source.stage(table, 1, false);
    shown = DesiredCatalog.of(NAMESPACE, source.commit());
    shown.views().forEach((name, view) -> installed.put(name, view.fingerprint()));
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
  void truncateHasATransitionView() {
    source.truncate(table);
    assertThat(plan().transitions()).hasSize(1);
  }

  @Test
  void renameOntoAnotherTableHasATransitionView() {
    long other = source.create(Schemas.of("next", "*id INT"));
    publish();
    source.renameOnto(other, table);
    ViewPlan plan = plan();
    assertThat(plan.transitions()).hasSize(1);
    assertThat(plan.dropped()).containsExactly(new ViewName("main_shop", "next"));
  }

  @Test
  void staleTableKeepsItsViewUntilTheCutHasPassedItsCopy() {
    source.put(source.table(table).withReason("a cascade"));
    publish();
    source.restart(table, source.transaction());
    assertThat(plan().late()).hasSize(1);
  }

  @Test
  void staleTableHasATransitionViewIfItsNewCopyAlreadyHasChanges() {
    source.put(source.table(table).withReason("a cascade"));
    publish();
    source.restart(table, source.transaction());
    source.commit();
    source.stage(table, 1, false);
    assertThat(plan().transitions()).hasSize(1);
  }

  @Test
  void mergeOfSegmentsThatHiveNeverSawHasATransitionView() {
    source.planMerge(table);
    source.stage(table, 1, false);
    source.commit();
    source.merged(source.planMerge(table), 2);
    assertThat(plan().transitions()).hasSize(1);
  }

  @Test
  void newVersionOverMergedFilesHasATransitionViewWhileAQueryMayHoldAnOlderCut() {
    publish();
    source.merged(source.planMerge(table), 1);
    source.alter(table, Schemas.of("items", "*id BIGINT", "day DATE"));
    assertThat(plan().early()).hasSize(1);
    visible = false;
    assertThat(plan().transitions()).hasSize(1);
  }

  @Test
  void damagedTableFailsBeforeTheCutAndRecoversAfterIt() {
    source.stage(table, 1, false);
    source.change(table, fileSet -> fileSet.withDamage("a part is lost"));
    assertThat(plan().early()).hasSize(1);
    publish();
    source.truncate(table);
    assertThat(plan().late()).hasSize(1);
  }

  @Test
  void viewThatADeadPublishLeftIsNotTrustedToBeRightAtTheNewCut() {
    installed.put(ITEMS, "transition");
    ViewPlan sameCut = plan();
    assertThat(sameCut.late()).hasSize(1);
    assertThat(sameCut.interrupted()).isTrue();
    source.stage(table, 1, false);
    ViewPlan movingCut = plan();
    assertThat(movingCut.early()).hasSize(1);
    assertThat(movingCut.interrupted()).isTrue();
  }

  @Test
  void viewsWithoutACutAreDroppedBeforeTheMove() {
    ViewName leftOver = new ViewName("main_shop", "left_over");
    ViewPlan plan =
        ViewPlan.of(
            Cut.NONE, null, shown, Map.of(ITEMS, "old", leftOver, "old"), Set.of(), seqno -> true);
    assertThat(plan.withdrawn()).containsExactly(ITEMS, leftOver);
    assertThat(plan.created()).extracting(LiveView::name).containsExactly(ITEMS);
    assertThat(plan.dropped()).isEmpty();
  }

  @Test
  void nameThatIsSomeoneElsesIsLeftAlone() {
    ViewPlan plan =
        ViewPlan.of(shown.seqno(), shown, shown, Map.of(), Set.of(ITEMS), seqno -> true);
    assertThat(plan.blocked()).containsExactly(ITEMS);
    assertThat(plan.changesViewsBeforeCut() || plan.changesViewsAfterCut()).isFalse();
  }

  private ViewPlan plan() {
    return ViewPlan.of(
        shown.seqno(),
        shown,
        DesiredCatalog.of(NAMESPACE, source.commit()),
        installed,
        Set.of(),
        seqno -> visible);
  }
}
