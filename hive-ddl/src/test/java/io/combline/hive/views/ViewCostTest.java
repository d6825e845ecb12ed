package io.combline.hive.views;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.DataFile;
import io.combline.core.model.LineStatistics;
import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.hive.Schemas;
import io.combline.hive.States;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.sql.TableScan;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ViewCostTest {
  private static final TableSchema ITEMS = Schemas.of("items", "*id INT");

  private static final Namespace NAMESPACE = new Namespace("main", URI.create("hdfs://nn/main"));

  private final States source = new States("main");
  private final long table = source.create(ITEMS);

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          # base rows, files, lines in each, bytes a line, whether a merge is due
          0,          360,      20,  120, false
          4000000,    360,      20,  120, false
          4000000,    700,       2,  120, true
          4000000,      1,   80000,  120, false
          4000000,      1,  130000,  120, true
          4000000,      1,   20000, 5000, true
          40000000,     1,  800000,  120, false
          40000000,     1, 1300000,  120, true
          1000000000,   1, 2000000,  120, false
          1000000000,   1, 3000000,   10, true
          """)
  void theLimitFollowsTheBase(long baseRows, int files, long lines, long bytes, boolean due) {
    source.merged(source.planMerge(table), baseRows);
    Segment segment = Segment.empty(1, 1, 0);
    for (int i = 0; i < files; i++) {
      segment =
          segment.plus(
              new DataFile("block-" + i, lines * bytes, 0, lines), LineStatistics.unknown(false));
    }
    assertThat(ViewCost.of(source.fileSet(table).withSegment(segment)) >= 1).isEqualTo(due);
  }

  @ParameterizedTest
  @CsvSource({"0, 3", "4000000, 3", "40000000, 8", "1000000000, 8"})
  void altersWithChangesBetweenThemMakeAMergeDue(long baseRows, int alters) {
    source.merged(source.planMerge(table), baseRows);
    for (int i = 0; i < alters; i++) {
      assertThat(ViewCost.of(source.fileSet(table))).isLessThan(1);
      source.stage(table, 1, false);
      source.alter(table, ITEMS);
      source.commit();
    }
    assertThat(ViewCost.of(source.fileSet(table))).isGreaterThanOrEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({"805, true", "15, false"})
  void changesThatRewriteLittleAreDueSooner(long lowestKey, boolean due) {
    List<Part> parts =
        States.partsOfTenKeys(80).stream()
            .map(
                part ->
                    new Part(part.id(), 1, 500_000, 0, part.lowest(), part.highest(), List.of()))
            .toList();
    TableFileSet files = staged(200_000, lowestKey).withParts(parts);
    assertThat(ViewCost.of(files) >= 1).isEqualTo(due);
  }

  @ParameterizedTest
  @CsvSource({"3000000, true", "5000000, false"})
  void theViewAsksForAMapJoinOnlyWhileTheKeysFit(long lines, boolean mapJoin) {
    assertThat(MergeOnReadQueries.live(NAMESPACE, table, staged(lines, 0)).mapJoin())
        .isEqualTo(mapJoin);
  }

  @Test
  void oldVersionsWithoutLinesAreNotReadAndCostNothing() {
    source.alter(table, ITEMS);
    source.stage(table, 1, false);
    source.alter(table, ITEMS);
    double cost = ViewCost.of(source.fileSet(table));
    for (int i = 0; i < 40; i++) {
      source.alter(table, ITEMS);
    }
    TableFileSet files = source.fileSet(table);

    assertThat(MergeOnReadQueries.live(NAMESPACE, table, files).stagings())
        .map(TableScan::table)
        .containsExactly(
            NAMESPACE.qualified("t1_v2_staging"), NAMESPACE.qualified("t1_v43_staging"));
    assertThat(ViewCost.of(files)).isEqualTo(cost);
  }

  private TableFileSet staged(long lines, long lowestKey) {
    DataFile file = new DataFile("block-1", lines * 20, 0, lines);
    return source
        .fileSet(table)
        .withSegment(
            Segment.empty(1, 1, 0).plus(file, new LineStatistics(false, false, lowestKey)));
  }
}
