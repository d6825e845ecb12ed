package io.combline.hdfs.merge;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.Segment;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.TextValues;
import io.combline.hdfs.StoredKeys;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.parquet.ParquetPartWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Plans merges over real files. The test itself writes the new parts, as Hive would. */
class PartSelectionTest {
  private static final long PART_BYTES = 64 * 200;
  private static final int PART_ROWS = 200;

  /** The kinds of key. Each gives the key of the nth row that is inserted. */
  enum Keys {
    RISING(n -> List.of("" + (n - 500)), Kind.BIGINT),
    FALLING(n -> List.of(BigDecimal.valueOf(500 - n, 2).toPlainString()), Kind.DECIMAL),
    RANDOM(
        n ->
            List.of(
                "aZ\uFF5E".substring(n % 3, n % 3 + 1)
                    + (n % 5 == 0 ? "😀" : "\uE000")
                    + n * 7919 % 10_007),
        Kind.STRING),
    SKEWED(n -> List.of("" + (n % 2 == 0 ? 7 : n % 41), "" + n), Kind.INT, Kind.INT),
    TIMES(
        n ->
            List.of(
                "" + LocalDate.of(1582, 1, 1).plusDays(n / 50),
                "1969-12-31 23:59:59" + (n % 50 == 0 ? "" : ".%06d".formatted(n % 50))),
        Kind.DATE,
        Kind.TIMESTAMP);

    final IntFunction<List<String>> key;
    final List<Column> columns = new ArrayList<>();

    Keys(IntFunction<List<String>> key, Kind... kinds) {
      this.key = key;
      for (Kind kind : kinds) {
        ColumnType type = kind == Kind.DECIMAL ? ColumnType.decimal(9, 2) : ColumnType.of(kind);
        columns.add(new Column(columns.size() + 1, "c", "", type, false, "", null, Map.of()));
      }
    }
  }

  @TempDir Path root;
  private final Random random = new Random(6);
  private final Map<Part, List<List<String>>> parts = new LinkedHashMap<>();
  private Storage storage;
  private TableSchema schema;
  private long lastId;

  @BeforeEach
  void open() {
    storage = Storage.open(root.toUri().toString());
  }

  @AfterEach
  void close() {
    storage.close();
  }

  @ParameterizedTest
  @EnumSource
  void rewritesEveryPartWithAChangedKeyAndKeepsPartsEven(Keys keys) throws IOException {
    declare(keys, true);
    write(IntStream.range(0, 2000).mapToObj(keys.key).toList());
    for (int made = 2000; made < 2400; made += 20) {
      List<List<String>> updated =
          random.ints(0, made).distinct().limit(3).mapToObj(keys.key).toList();
      List<List<String>> added = IntStream.range(made, made + 20).mapToObj(keys.key).toList();

      PartSelection selection = plan(updated, added);

      parts.forEach(
          (part, rows) -> {
            if (!Collections.disjoint(rows, updated)) {
              assertThat(selection.parts()).contains(part);
            }
          });
      merge(selection, added);
    }
    assertThat(parts.keySet()).hasSizeBetween(8, 20).allMatch(part -> part.rows() < 2 * PART_ROWS);
  }

  @Test
  void changesToRecentKeysRewriteOnlyTheLastPart() throws IOException {
    declare(Keys.RISING, true);
    for (int from = 0; from < 2000; from += PART_ROWS) {
      write(IntStream.range(from, from + PART_ROWS).mapToObj(Keys.RISING.key).toList());
    }
    List<Part> all = List.copyOf(parts.keySet());
    List<List<String>> added = List.of(Keys.RISING.key.apply(2000));

    assertThat(plan(List.of(Keys.RISING.key.apply(1999)), added))
        .isEqualTo(new PartSelection(List.of(all.get(9)), List.of()));
    assertThat(plan(List.of(), added).parts()).isEmpty();
    PartSelection apart =
        plan(List.of(Keys.RISING.key.apply(0), Keys.RISING.key.apply(1999)), added);
    assertThat(apart.parts()).containsExactly(all.get(0), all.get(9));
    assertThat(apart.splitPoints()).as("no new part spans those that stay").hasSize(1);
  }

  @Test
  void aTableWithoutAKeyIsRewrittenOnlyForDeletes() throws IOException {
    declare(Keys.RISING, false);
    write(IntStream.range(0, 2000).mapToObj(Keys.RISING.key).toList());
    List<List<String>> row = List.of(Keys.RISING.key.apply(1));

    assertThat(plan(List.of(), row).parts()).isEmpty();
    assertThat(plan(row, List.of()).parts()).hasSize(1);
  }

  private void declare(Keys keys, boolean keyed) {
    List<Integer> ids = keyed ? keys.columns.stream().map(Column::id).toList() : List.of();
    schema =
        new TableSchema(
            new TableName("shop", "t"),
            "",
            keys.columns,
            ids,
            List.of(),
            List.of(),
            2,
            false,
            Map.of());
  }

  private void write(List<List<String>> rows) {
    try (ParquetPartWriter writer =
        new ParquetPartWriter(
            storage.source("s"),
            Folder.part(1, 1, ++lastId),
            new SchemaVersion(1, schema),
            () -> {})) {
      for (List<String> row : rows) {
        writer.beginInsert();
        for (int i = 0; i < row.size(); i++) {
          TextValues.push(schema.columns().get(i).type(), row.get(i), writer);
        }
        writer.endRow();
      }
      parts.put(writer.finish(), rows);
    }
  }

  private PartSelection plan(List<List<String>> updated, List<List<String>> added)
      throws IOException {
    List<String> lines = new ArrayList<>();
    updated.forEach(key -> lines.add("D\1" + "1\1" + "1\1" + String.join("\1", key)));
    Stream.concat(updated.stream(), added.stream())
        .forEach(key -> lines.add("I\1" + "1\1" + "2\1" + String.join("\1", key)));
    Path segment =
        Files.createDirectories(root.resolve("s").resolve(Folder.segment(1, 1, ++lastId).path()));
    byte[] bytes = Files.readAllBytes(Files.write(segment.resolve("block-1.csv"), lines));
    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    DataFile file =
        new DataFile("block-1.csv", bytes.length, (int) checksum.getValue(), lines.size());
    TableFileSet fileSet =
        TableFileSet.empty(new SchemaVersion(1, schema), 0)
            .withParts(List.copyOf(parts.keySet()))
            .withSegments(
                List.of(new Segment(lastId, 1, 0, lines.size(), 0, false, true, List.of(file))));
    return PartSelection.plan(fileSet, PART_BYTES, new StoredKeys(storage.source("s"), 1, fileSet));
  }

  private void merge(PartSelection selection, List<List<String>> added) {
    List<List<String>> rows = new ArrayList<>(added);
    selection.parts().forEach(part -> rows.addAll(parts.remove(part)));
    List<SortKey> splitPoints =
        selection.splitPoints().stream().map(key -> new SortKey(schema.columns(), key)).toList();
    assertThat(splitPoints).isSorted();
    rows.stream()
        .collect(
            Collectors.groupingBy(
                row ->
                    splitPoints.stream()
                        .filter(
                            splitPoint ->
                                splitPoint.compareTo(new SortKey(schema.columns(), row)) <= 0)
                        .count()))
        .values()
        .forEach(this::write);
  }
}
