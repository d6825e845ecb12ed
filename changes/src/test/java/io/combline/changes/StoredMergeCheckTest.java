package io.combline.changes;

import static io.combline.changes.TestTable.column;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.changes.ModelTable.Lines;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.hdfs.TableFolders;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The test applies random changes to a table, and writes the result as Hive would, or nearly. */
class StoredMergeCheckTest extends StorageFixture {
  private static final List<String> TEXTS =
      Arrays.asList(
          null,
          "",
          "\\N",
          "a\1b\n\r\\",
          "é😀",
          "x".repeat(32_768),
          "\\\n".repeat(16_384),
          "y".repeat(32_769),
          "z".repeat(49_152),
          "é".repeat(32_768),
          "\\\1".repeat(40_000));

  private final Random random = new Random(12);
  private TestTable table;

  private List<String> row(int key) {
    String text = TEXTS.get(random.nextInt(TEXTS.size()));
    return Arrays.asList(
        "" + key,
        text,
        text == null
            ? null
            : Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8)),
        random.nextBoolean() ? "0000-00-00" : "2020-01-0" + (1 + random.nextInt(9)));
  }

  private Part write(List<List<String>> rows) {
    return table.writePart(rows);
  }

  private void change(Lines lines, List<List<String>> rows) {
    List<String> fresh = row(random.nextInt(30));
    Optional<List<String>> old =
        rows.stream().filter(row -> row.get(0).equals(fresh.get(0))).findFirst();
    if (lines == Lines.PARTIAL && random.nextBoolean()) {
      int place = 1 + random.nextInt(3);
      table.update(new boolean[] {true, place == 1, place == 2, place == 3}, fresh);
      old.ifPresent(row -> row.set(place, fresh.get(place)));
    } else if (old.isPresent() && (lines != Lines.KEYLESS || random.nextBoolean())) {
      table.delete(old.get());
      rows.remove(old.get());
    } else {
      List<String> added = new ArrayList<>(old.orElse(fresh));
      table.insert(added);
      rows.add(added);
    }
  }

  /** Gives the plan, and leaves the rows as the merge should. */
  private MergePlan plan(Lines lines, List<List<String>> rows) {
    List<Column> columns =
        List.of(
            column(1, ColumnType.Kind.INT),
            column(2, ColumnType.Kind.STRING),
            column(3, ColumnType.Kind.BINARY),
            column(4, ColumnType.Kind.DATE));
    table =
        new TestTable(
            folder,
            lines == Lines.KEYLESS ? TestTable.schema(columns) : TestTable.schema(columns, 1));
    IntStream.range(10, 50).forEach(key -> rows.add(row(key)));
    table.addPart(rows);
    for (int block = 0; block < 3; block++) {
      for (int i = 0; i < 40; i++) {
        change(lines, rows);
      }
      table.commit();
    }
    return table.mergePlan();
  }

  @ParameterizedTest
  @EnumSource
  void acceptsOnlyExactlyTheExpectedRows(Lines lines) {
    List<List<String>> rows = new ArrayList<>();
    MergePlan plan = plan(lines, rows);
    assertThatCode(() -> new StoredMergeCheck(folder).require(plan, List.of(write(rows))))
        .doesNotThrowAnyException();

    rows.sort(Comparator.comparing(row -> Integer.valueOf(row.get(0))));
    List<List<String>> rest = rows.subList(1, rows.size());
    List<String> outdated = new ArrayList<>(rows.get(0));
    outdated.set(1, "another value");
    Map.of(
            "a row twice", List.of(write(rows), write(rows.subList(0, 1))),
            "a row less", List.of(write(rest)),
            "one row for another",
                List.of(write(rest), write(rest.subList(rest.size() - 1, rest.size()))),
            "a change that is not applied", List.of(write(rest), write(List.of(outdated))),
            "the base as it was", plan.input().parts())
        .forEach(
            (fault, written) ->
                assertThatThrownBy(() -> new StoredMergeCheck(folder).require(plan, written), fault)
                    .hasMessageContaining("the result is not used"));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 32_768, 32_769, 65_536, 200_000})
  void noticesOneWrongByteAtTheEndOfALongValue(int bytes) {
    table =
        new TestTable(
            folder,
            TestTable.schema(
                List.of(column(1, ColumnType.Kind.INT), column(2, ColumnType.Kind.STRING)), 1));
    String start = "x".repeat(bytes - 1);
    table.insert(List.of("1", start + "a"));
    table.commit();
    StoredMergeCheck check = new StoredMergeCheck(folder);

    check.require(table.mergePlan(), List.of(write(List.of(List.of("1", start + "a")))));
    List<Part> wrong = List.of(write(List.of(List.of("1", start + "b"))));
    assertThatThrownBy(() -> check.require(table.mergePlan(), wrong))
        .hasMessageContaining("the result is not used");
  }

  @Test
  void acceptsALongDefaultOfAnAddedColumn() {
    List<List<String>> rows = new ArrayList<>();
    plan(Lines.PARTIAL, rows);
    String fill = "z".repeat(40_000);
    List<Column> columns = new ArrayList<>(table.columns());
    columns.add(column(5, ColumnType.of(ColumnType.Kind.STRING), fill));
    table.alter(columns);
    MergePlan plan = table.mergePlan();
    Part written =
        write(
            rows.stream()
                .map(row -> Stream.concat(row.stream(), Stream.of(fill)).toList())
                .toList());

    assertThatCode(() -> new StoredMergeCheck(folder).require(plan, List.of(written)))
        .doesNotThrowAnyException();
  }

  @Test
  void refusesTwoAttemptsOfOneTask() throws IOException {
    List<List<String>> rows = new ArrayList<>();
    plan(Lines.WHOLE, rows);
    Folder output = Folder.part(1, 1, 99);
    Path branch = Files.createDirectories(pathOf(output).resolve("HIVE_UNION_SUBDIR_1"));
    for (String name : List.of("000000_0", "000000_1")) {
      Files.copy(pathOf(Folder.part(1, 1, 1)).resolve("copy.parquet"), branch.resolve(name));
    }
    assertThatThrownBy(() -> new TableFolders(folder).adopt(output, table.fileSet().schema()))
        .hasMessageContaining("two attempts");
  }
}
