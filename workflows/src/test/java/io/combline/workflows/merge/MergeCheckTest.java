package io.combline.workflows.merge;

import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.Position;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.StoredRow;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.StagingFile;
import io.combline.core.spi.TextValues;
import io.combline.hdfs.TableFolders;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.manifest.ManifestWriter;
import io.combline.hdfs.parquet.ParquetPartWriter;
import io.combline.workflows.state.Draft;
import io.combline.workflows.state.TransactionsTable;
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
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The test applies random changes to a table, and writes the result as Hive would, or nearly. */
class MergeCheckTest {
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
          "\\\1".repeat(40_000));

  /** Which lines the table's log has. */
  enum Lines {
    WHOLE,
    PARTIAL,
    KEYLESS
  }

  @TempDir Path root;

  private Storage storage;
  private SourceFolder folder;
  private SchemaVersion version;
  private final Random random = new Random(12);
  private long lastPart;

  @BeforeEach
  void open() {
    storage = Storage.open(root.toUri().toString());
    folder = storage.source("s");
  }

  @AfterEach
  void close() {
    storage.close();
  }

  private static Column column(int id, ColumnType.Kind kind) {
    return new Column(id, "c" + id, "", ColumnType.of(kind), true, "", null, Map.of());
  }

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

  private static StoredRow line(char op, boolean[] set, List<String> values) {
    return new StoredRow(op, 0, set, values.toArray(String[]::new));
  }

  private Part write(List<List<String>> rows) {
    try (ParquetPartWriter writer =
        new ParquetPartWriter(
            folder, Folder.part(1, version.number(), ++lastPart), version.schema(), () -> {})) {
      for (List<String> row : rows) {
        writer.beginInsert();
        for (int i = 0; i < row.size(); i++) {
          TextValues.push(version.schema().columns().get(i).type(), row.get(i), writer);
        }
        writer.endRow();
      }
      return writer.finish();
    }
  }

  private void change(Lines lines, List<List<String>> rows, StagingFile file) {
    boolean[] whole = {};
    List<String> fresh = row(random.nextInt(30));
    Optional<List<String>> old =
        rows.stream().filter(row -> row.get(0).equals(fresh.get(0))).findFirst();
    if (lines == Lines.PARTIAL && random.nextBoolean()) {
      int place = 1 + random.nextInt(3);
      List<String> values = Arrays.asList(fresh.get(0), null, null, null);
      values.set(place, fresh.get(place));
      file.add(line('U', new boolean[] {true, place == 1, place == 2, place == 3}, values));
      old.ifPresent(row -> row.set(place, fresh.get(place)));
    } else if (old.isPresent() && (lines != Lines.KEYLESS || random.nextBoolean())) {
      file.add(
          line(
              'D',
              whole,
              lines == Lines.KEYLESS ? old.get() : Arrays.asList(fresh.get(0), null, null, null)));
      rows.remove(old.get());
    } else {
      List<String> added = new ArrayList<>(old.orElse(fresh));
      file.add(line('I', whole, added));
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
    version =
        new SchemaVersion(
            1,
            new TableSchema(
                new TableName("shop", "t"),
                "",
                columns,
                lines == Lines.KEYLESS ? List.of() : List.of(1),
                List.of(),
                List.of(),
                4,
                false,
                Map.of()));
    IntStream.range(10, 50).forEach(key -> rows.add(row(key)));
    Part base = write(rows);
    Draft draft = new Draft(TransactionsTable.firstState("s", Position.NONE, false));
    draft.put(
        Table.unknown(1, version.schema().name())
            .withServed(TableFileSet.empty(version, 0).plusPart(base)));
    ManifestWriter writer = new ManifestWriter(folder);
    for (int block = 0; block < 3; block++) {
      for (int i = 0; i < 40; i++) {
        change(lines, rows, draft.block().file(1, version));
      }
      draft.block().endTransaction();
      Draft.Sealed sealed = draft.seal(Position.NONE, 0);
      writer.commit(sealed.state(), sealed.files());
      sealed.block().close();
    }
    return new MergePlan(1, draft.table(1).orElseThrow().served(), 3, 3, 9, List.of());
  }

  @ParameterizedTest
  @EnumSource
  void acceptsOnlyExactlyTheExpectedRows(Lines lines) {
    List<List<String>> rows = new ArrayList<>();
    MergePlan plan = plan(lines, rows);
    assertThatCode(
            () ->
                new io.combline.changes.StoredMergeCheck(folder)
                    .require(plan, List.of(write(rows))))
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
                assertThatThrownBy(
                        () ->
                            new io.combline.changes.StoredMergeCheck(folder).require(plan, written),
                        fault)
                    .hasMessageContaining("the result is not used"));
  }

  @Test
  void acceptsALongDefaultOfAnAddedColumn() {
    List<List<String>> rows = new ArrayList<>();
    TableFileSet input = plan(Lines.PARTIAL, rows).input();
    String fill = "z".repeat(40_000);
    List<Column> columns = new ArrayList<>(version.schema().columns());
    columns.add(
        new Column(
            5, "added", "", ColumnType.of(ColumnType.Kind.STRING), true, "", fill, Map.of()));
    version = new SchemaVersion(2, version.schema().reshaped(columns, List.of(1)));
    MergePlan plan =
        new MergePlan(1, input.withVersions(List.of(input.newest(), version)), 3, 3, 9, List.of());
    Part written =
        write(
            rows.stream()
                .map(row -> Stream.concat(row.stream(), Stream.of(fill)).toList())
                .toList());

    assertThatCode(
            () -> new io.combline.changes.StoredMergeCheck(folder).require(plan, List.of(written)))
        .doesNotThrowAnyException();
  }

  @Test
  void refusesTwoAttemptsOfOneTask() throws IOException {
    List<List<String>> rows = new ArrayList<>();
    plan(Lines.WHOLE, rows);
    Folder output = Folder.part(1, 1, 99);
    Path branch =
        Files.createDirectories(
            root.resolve("s").resolve(output.path()).resolve("HIVE_UNION_SUBDIR_1"));
    for (String name : List.of("000000_0", "000000_1")) {
      Files.copy(
          root.resolve("s").resolve(Folder.part(1, 1, 1).path()).resolve("copy.parquet"),
          branch.resolve(name));
    }
    assertThatThrownBy(() -> new TableFolders(folder).adopt(output, version.schema()))
        .hasMessageContaining("two attempts");
  }
}
