package io.combline.changes;

import static io.combline.changes.TestTable.column;
import static io.combline.changes.TestTable.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.changes.ModelTable.Lines;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.Part;
import io.combline.core.model.Partitioning;
import io.combline.core.model.Partitioning.Unit;
import io.combline.core.model.RawValue;
import io.combline.core.model.TableFileSet;
import io.combline.hdfs.StoredKeys;
import io.combline.hdfs.merge.PartSelection;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Merges of tables that are partitioned by time. */
class PartitionedMergeTest extends StorageFixture {
  private static final int PART_ROWS = 100;

  /** A narrow row counts as 64 bytes. */
  private static final long PART_BYTES = 64 * PART_ROWS;

  private static final LocalDate JANUARY = LocalDate.of(2026, 1, 1);

  @ParameterizedTest
  @EnumSource
  void writesWhatAPlainModelHas(Lines lines) {
    ModelTable model = new ModelTable(folder, lines, new Random(5));
    model.table.partition(4, Unit.MONTH);
    for (int round = 0; round < 3; round++) {
      model.commitRandomBlock();
      model.table.mergeInJava(1500);
      assertThat(model.table.base()).containsExactlyInAnyOrderElementsOf(model.rows);
      if (round == 0) {
        assertThat(rowsByPeriod(model.table)).containsKeys("1582-10-01", Partitioning.NO_TIME);
      }
    }
  }

  private TestTable events(Unit unit, Stream<List<Object>> rows, Integer... key) {
    TestTable table =
        new TestTable(
            folder,
            schema(List.of(column(1, Kind.INT), column(2, Kind.DATE), column(3, Kind.INT)), key));
    table.addPart(rows.toList());
    table.partition(2, unit);
    table.commit();
    return table;
  }

  /** The ids take turns among four months, so every part's range has nearly every key. */
  private TestTable fourMonths(int rows, Integer... key) {
    TestTable table =
        events(Unit.MONTH, IntStream.range(0, rows).mapToObj(id -> row(id, id % 4)), key);
    table.mergeInJava(PART_BYTES);
    return table;
  }

  private static List<Object> row(int id, int month) {
    return List.of(id, JANUARY.plusMonths(month).plusDays(9), 0);
  }

  private static Map<String, Long> rowsByPeriod(TestTable table) {
    return table.fileSet().parts().stream()
        .collect(Collectors.groupingBy(Part::period, Collectors.summingLong(Part::rows)));
  }

  private static List<String> rewrittenPeriods(TestTable table) {
    table.commit();
    return table.mergeInJava(PART_BYTES).stream().map(Part::period).toList();
  }

  @Test
  void rewritesOnlyThePartThatHasAChangedKey() {
    TestTable table = fourMonths(400, 1);
    table.delete(row(201, 1));
    assertThat(rewrittenPeriods(table)).containsExactly("2026-02-01");
    table.update(new boolean[] {true, false, true}, List.of(202, JANUARY, 7));
    assertThat(rewrittenPeriods(table)).containsExactly("2026-03-01");
    assertThat(table.base()).hasSize(399).contains(List.of(202, LocalDate.of(2026, 3, 10), 7));
  }

  @Test
  void movesARowWhoseTimeChanges() {
    TestTable table = fourMonths(400, 1);
    table.delete(row(200, 0));
    table.insert(row(200, 1));
    table.update(new boolean[] {true, true, false}, row(204, 11));
    table.update(new boolean[] {true, true, false}, Arrays.asList(208, null, 0));
    table.update(new boolean[] {true, true, false}, List.of(212, new RawValue("2026-01-00"), 0));
    assertThat(rewrittenPeriods(table)).containsExactly("2026-01-01");
    assertThat(rowsByPeriod(table))
        .isEqualTo(
            Map.of(
                "2026-01-01",
                96L,
                "2026-02-01",
                101L,
                "2026-03-01",
                100L,
                "2026-04-01",
                100L,
                "2026-12-01",
                1L,
                Partitioning.NO_TIME,
                2L));
  }

  @Test
  void splitsALargePeriodByKey() {
    TestTable table = fourMonths(1200, 1);
    assertThat(table.fileSet().parts()).hasSize(12);
    table.delete(row(601, 1));
    assertThat(rewrittenPeriods(table)).containsExactly("2026-02-01");
  }

  @Test
  void combinesTheSmallPartsOfAPeriod() {
    TestTable table = fourMonths(40, 1);
    for (int id = 40; id < 45; id++) {
      table.insert(row(id, 3));
      assertThat(rewrittenPeriods(table)).containsExactly("2026-04-01");
    }
    assertThat(table.fileSet().parts()).hasSize(4);
  }

  @Test
  void rewritesOnlyThePartThatHasADeletedRowIfThereIsNoKey() {
    TestTable table = fourMonths(800);
    assertThat(table.fileSet().parts()).hasSize(8);
    table.insert(row(1, 1));
    assertThat(rewrittenPeriods(table)).isEmpty();
    table.delete(row(2, 2));
    assertThat(rewrittenPeriods(table)).containsExactly("2026-03-01");
    assertThat(table.base()).hasSize(800).doesNotContain(row(2, 2));
  }

  @Test
  void losesNoRowWhereThePeriodsAreTooManyForOnePass() {
    List<List<Object>> rows = IntStream.range(0, 70).mapToObj(id -> row(id, 12 * id)).toList();
    TestTable table = events(Unit.YEAR, rows.stream(), 1);
    table.mergeInJava(PART_BYTES);
    assertThat(table.fileSet().parts())
        .map(Part::period)
        .containsExactlyElementsOf(
            IntStream.range(2026, 2096).mapToObj(year -> year + "-01-01").toList());
    assertThat(table.base()).isEqualTo(rows);
  }

  @Test
  void onlyTheNewestTenThousandPeriodsGetPartsOfTheirOwn() {
    TestTable table =
        events(
            Unit.DAY,
            IntStream.range(0, 12_000).mapToObj(id -> List.of(id, JANUARY.minusDays(id), 0)),
            1);
    TableFileSet fileSet = table.fileSet();
    assertThat(
            PartSelection.plan(fileSet, 1 << 20, new StoredKeys(folder, TestTable.ID, fileSet))
                .splitPoints())
        .hasSize(10_000)
        .startsWith(List.of(JANUARY.minusDays(9_999).toString()))
        .endsWith(List.of("2026-01-01"));
  }

  @Test
  void theCheckRefusesARowInThePartOfAnotherPeriod() {
    TestTable table = events(Unit.MONTH, Stream.of(row(1, 0), row(2, 1)), 1);
    Part january = table.writePart(List.of(row(1, 0))).withPeriod("2026-01-01");
    Part february = table.writePart(List.of(row(2, 1)));
    StoredMergeCheck check = new StoredMergeCheck(folder);
    check.require(table.mergePlan(), List.of(january, february.withPeriod("2026-02-01")));
    assertThatThrownBy(
            () ->
                check.require(
                    table.mergePlan(), List.of(january, february.withPeriod("2026-03-01"))))
        .hasMessageContaining("a row of the period 2026-02-01 into the part for 2026-03-01");
  }
}
