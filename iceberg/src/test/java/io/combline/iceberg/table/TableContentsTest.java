package io.combline.iceberg.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.changes.NetChanges;
import io.combline.core.model.BinaryValue;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Partitioning;
import io.combline.core.model.Password;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.StorageLayout;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TargetSettings;
import io.combline.core.model.TypedRow;
import io.combline.core.util.Clock;
import io.combline.iceberg.catalog.CatalogConnection;
import io.combline.iceberg.catalog.IcebergSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Random changes in so little memory that every step spills, against a list and Iceberg's reader.
 */
class TableContentsTest {
  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");
  private static final StorageCommit COMMIT = new StorageCommit("", 1, "", 1);
  private static final long MEMORY_BYTES = 4000;
  private static final int KEYS = 150;

  /** UTF-16 and UTF-8 order the last two differently. */
  private static final List<String> STEMS =
      List.of("", "a prefix longer than a bound ", "\uFFFD", "\uD83D\uDE00");

  @TempDir Path folder;
  private final KeyIndexes indexes = new KeyIndexes(Clock.SYSTEM, 1);
  private final Random random = new Random(1);
  private final List<List<Object>> model = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({
    "BIGINT, true, 2",
    "STRING, true, 3",
    "BINARY, true, 2",
    "TIMESTAMP, true, 3",
    "DOUBLE, true, 2",
    "STRING, false, 2"
  })
  void theRowsAreThoseOfTheModel(ColumnType.Kind kind, boolean hasKey, int format) {
    List<Column> columns =
        List.of(column(1, kind), column(2, ColumnType.Kind.DATE), column(3, ColumnType.Kind.INT));
    TableSchema source =
        new TableSchema(
            new TableName("db", "t"),
            "",
            columns,
            hasKey ? List.of(1) : List.of(),
            List.of(),
            List.of(),
            3,
            false,
            Map.of());
    Table table =
        Table.unknown(1, source.name())
            .withPublishedName(
                new PublishedName("db", "t", Map.of("c1", "c1", "c2", "c2", "c3", "c3")))
            .withServed(
                TableFileSet.empty(
                    new SchemaVersion(
                        1, source, new StorageLayout(new Partitioning(2, Partitioning.Unit.YEAR))),
                    0));

    CatalogConnection.with(
        settings(folder, format),
        catalog -> {
          try (StagedTable staged =
              StagedTable.create(
                  catalog, NAME, SchemaEvolution.ofNewTable(table), format, "token")) {
            SchemaEvolution change = SchemaEvolution.replacingRows(table, staged.metadata());
            change.stage(staged, format);
            TableContents contents =
                new TableContents(staged, change.layout(), source, MEMORY_BYTES);
            contents.replace(rows -> {}, COMMIT);
            for (int batch = 0; batch < 6; batch++) {
              try (NetChanges changes = new NetChanges(source)) {
                IntStream.range(0, batch == 0 ? 400 : 25)
                    .forEach(line -> changes.add(nextLine(kind, hasKey)));
                contents.apply(changes::drain, indexes, COMMIT);
              }
              List<FileScanTask> due = CompactionPolicy.choose(TableContents.files(staged.table()));
              if (!due.isEmpty()) {
                contents.compact(due, COMMIT);
              }
            }
            staged.commit(Map.of());
          }
          List<List<Object>> read = new ArrayList<>();
          for (Record row : IcebergGenerics.read(catalog.load(NAME).orElseThrow()).build()) {
            read.add(Arrays.asList(IcebergTypes.fromRecord(row.get(0)), row.get(1), row.get(2)));
          }
          return assertThat(read).hasSizeGreaterThan(50).containsExactlyInAnyOrderElementsOf(model);
        });
  }

  static IcebergSettings settings(Path folder, int format) {
    return new IcebergSettings(
        new TargetSettings("lake", Duration.ZERO, Duration.ZERO),
        Map.of("type", Password.of("hadoop"), "warehouse", Password.of("file:" + folder)),
        "",
        format,
        Duration.ZERO);
  }

  private static Column column(int id, ColumnType.Kind kind) {
    return new Column(id, "c" + id, "", ColumnType.of(kind), id > 1, "", null, Map.of());
  }

  private Object key(ColumnType.Kind kind) {
    int n = random.nextInt(KEYS) - KEYS / 2;
    return switch (kind) {
      case BIGINT -> n * (Long.MAX_VALUE / KEYS);
      case BINARY -> new BinaryValue(new byte[] {(byte) n, 0});
      case TIMESTAMP -> LocalDateTime.of(1900 + 25 * n, 1, 1, 0, 0, 0, 1000);
      case DOUBLE -> n % 9 == 0 ? List.of(Double.NaN, 0.0, -0.0).get(random.nextInt(3)) : n / 7.0;
      default -> STEMS.get(Math.floorMod(n, STEMS.size())) + n;
    };
  }

  /** Returns a random line, and applies it to the model. */
  private TypedRow nextLine(ColumnType.Kind kind, boolean hasKey) {
    int year = random.nextInt(3);
    Object[] values = {
      key(kind),
      year == 0 ? null : LocalDate.of(1968 + year, 5, 5),
      random.nextInt(hasKey ? 1000 : 2)
    };
    List<Object> old =
        model.stream().filter(row -> row.get(0).equals(values[0])).findFirst().orElse(null);
    int choice = old == null ? 0 : random.nextInt(4);
    if (choice == 1) {
      model.remove(old);
      return TypedRow.whole(TypedRow.Operation.DELETE, 1, old.toArray());
    }
    if (choice == 2 && hasKey) {
      old.set(1, values[1]);
      return new TypedRow(
          TypedRow.Operation.UPDATE,
          1,
          new boolean[] {true, true, false},
          new Object[] {values[0], values[1], null});
    }
    if (hasKey) {
      model.remove(old);
    }
    model.add(Arrays.asList(values.clone()));
    return TypedRow.whole(TypedRow.Operation.INSERT, 1, values);
  }
}
