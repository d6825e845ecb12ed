package io.combline.changes;

import static io.combline.changes.TestTable.column;
import static io.combline.changes.TestTable.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.changes.ModelTable.Lines;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.spi.DamagedFileException;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class StoredTableMergerTest extends StorageFixture {
  private static final int PART_ROWS = 100;

  /** A narrow row counts as 64 bytes. */
  private static final long PART_BYTES = 64 * PART_ROWS;

  /** These sizes give many parts, a few, and one. */
  static Stream<Arguments> tables() {
    return Stream.of(Lines.values())
        .flatMap(
            lines ->
                IntStream.of(500, 1500, 1 << 20).mapToObj(bytes -> Arguments.of(lines, bytes)));
  }

  @ParameterizedTest
  @MethodSource("tables")
  void writesWhatAPlainModelHas(Lines lines, int partBytes) {
    ModelTable model = new ModelTable(folder, lines, new Random(partBytes));
    for (int round = 0; round < 4; round++) {
      model.commitRandomBlock();
      model.table.mergeInJava(partBytes);
      assertThat(model.table.fileSet().versions()).hasSize(1);
      assertThat(model.table.base()).containsExactlyInAnyOrderElementsOf(model.rows);
    }
  }

  private TestTable numbers(Integer... key) {
    return new TestTable(folder, schema(List.of(column(1, Kind.INT), column(2, Kind.INT)), key));
  }

  private static List<List<Object>> rows(IntStream ids) {
    return ids.mapToObj(id -> List.<Object>of(id, 0)).toList();
  }

  private static void assertNoOverlap(List<Part> parts) {
    assertThat(
            parts.stream()
                .sorted(Comparator.comparing(part -> Integer.valueOf(part.lowest().get(0))))
                .flatMap(part -> Stream.of(part.lowest().get(0), part.highest().get(0)))
                .map(Integer::valueOf)
                .toList())
        .isSorted();
  }

  @Test
  void rewritesOnlyThePartsThatTheLinesTouch() {
    TestTable table = numbers(1);
    List<Part> old =
        IntStream.range(0, 5)
            .mapToObj(i -> table.addPart(rows(IntStream.range(100 * i, 100 * i + PART_ROWS))))
            .toList();
    table.update(new boolean[] {true, true}, List.of(150, 7));
    table.delete(List.of(350, 0));
    table.commit();

    assertThat(table.mergeInJava(PART_BYTES)).containsExactly(old.get(1), old.get(3));
    assertThat(table.fileSet().parts()).hasSize(5).contains(old.get(0), old.get(2), old.get(4));
    assertNoOverlap(table.fileSet().parts());
    assertThat(table.base()).hasSize(499).contains(List.of(150, 7)).doesNotContain(List.of(350, 0));
  }

  /** A copy makes such parts where the source orders its keys in another way. */
  @Test
  void sortsLargePartsThatOverlapIntoEvenRanges() {
    TestTable table = numbers(1);
    table.addPart(rows(IntStream.range(0, 400).map(i -> 1199 - 3 * i)));
    table.addPart(rows(IntStream.range(0, 400).map(i -> 3 * i)));
    rows(IntStream.range(0, 400).map(i -> 3 * i + 1)).forEach(table::insert);
    table.commit();

    table.mergeInJava(PART_BYTES);
    assertThat(table.fileSet().parts())
        .hasSize(12)
        .allMatch(part -> Math.abs(part.rows() - PART_ROWS) < 10);
    assertNoOverlap(table.fileSet().parts());
    assertThat(table.base()).containsExactlyInAnyOrderElementsOf(rows(IntStream.range(0, 1200)));
  }

  @Test
  void losesNoRowWhereTheRangesAreTooManyForOnePass() {
    TestTable table = numbers(1);
    table.addPart(rows(IntStream.range(0, 70).map(i -> 3 * i)));
    table.addPart(rows(IntStream.range(0, 10).map(i -> 3 * i + 1)));
    table.addPart(rows(IntStream.range(10, 70).map(i -> 3 * i + 1)));
    rows(IntStream.range(0, 70).map(i -> 3 * i + 2)).forEach(table::insert);
    table.commit();

    table.mergeInJava(3 * 64);
    assertThat(table.fileSet().parts()).hasSize(70);
    assertThat(table.base()).containsExactlyInAnyOrderElementsOf(rows(IntStream.range(0, 210)));
  }

  @Test
  void aTableWithoutAKeyGetsPartsOfTheSameSize() {
    TestTable table = numbers();
    table.addPart(rows(IntStream.range(0, 351).map(i -> i % 2)));
    table.delete(List.of(0, 0));
    table.commit();
    table.mergeInJava(PART_BYTES);
    assertThat(table.fileSet().parts()).map(Part::rows).containsExactly(100L, 100L, 100L, 50L);

    table.insert(List.of(2, 0));
    table.commit();
    assertThat(table.mergeInJava(PART_BYTES)).as("what an insert rewrites").isEmpty();
  }

  @Test
  void takesInNoDamagedPart() throws IOException {
    TestTable table = numbers(1);
    Part part = table.addPart(rows(IntStream.of(1, 2)));
    table.delete(List.of(1, 0));
    table.commit();
    Files.writeString(
        pathOf(Folder.part(TestTable.ID, 1, part.id())).resolve(part.files().get(0).name()),
        "PAR1");
    assertThatThrownBy(() -> table.mergeInJava(PART_BYTES))
        .isInstanceOf(DamagedFileException.class);
  }
}
