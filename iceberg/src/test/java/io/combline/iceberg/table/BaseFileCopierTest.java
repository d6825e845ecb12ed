package io.combline.iceberg.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.changes.StoredSource;
import io.combline.changes.StoredTable;
import io.combline.core.model.BinaryValue;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Folder;
import io.combline.core.model.Password;
import io.combline.core.model.Position;
import io.combline.core.model.PublishedName;
import io.combline.core.model.RawValue;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TargetSettings;
import io.combline.core.model.TimeEncoding;
import io.combline.core.model.TypedRow;
import io.combline.core.model.ViewState;
import io.combline.core.spi.PartWriter;
import io.combline.core.spi.TypedRows;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.iceberg.catalog.CatalogConnection;
import io.combline.iceberg.catalog.IcebergSettings;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.InclusiveMetricsEvaluator;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A base file with the extreme values of each type, as Iceberg's own reader sees its copy. */
class BaseFileCopierTest {
  /** A column's type, and its values in the first two rows. The third row has NULL. */
  private record Sample(ColumnType type, Object first, Object second) {
    Sample(ColumnType.Kind kind, Object first, Object second) {
      this(ColumnType.of(kind), first, second);
    }

    Object value(int row) {
      return row == 0 ? first : row == 1 ? second : null;
    }
  }

  private static final TableIdentifier NAME = TableIdentifier.of("db", "t");
  private static final List<Sample> SAMPLES =
      List.of(
          new Sample(ColumnType.Kind.BOOLEAN, true, false),
          new Sample(ColumnType.Kind.TINYINT, -128, 127),
          new Sample(ColumnType.Kind.BIGINT, Long.MIN_VALUE, Long.MAX_VALUE),
          new Sample(ColumnType.Kind.FLOAT, Float.NaN, 1f),
          new Sample(ColumnType.Kind.DOUBLE, -0.0, Double.MAX_VALUE),
          decimal(9, "-9999999.99"),
          decimal(18, "-9999999999999999.99"),
          decimal(38, "-" + "9".repeat(36) + ".99"),
          new Sample(ColumnType.Kind.DATE, LocalDate.of(1, 1, 1), LocalDate.of(1582, 10, 10)),
          new Sample(
              ColumnType.Kind.TIMESTAMP,
              LocalDateTime.of(1, 1, 1, 0, 0),
              LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_000)),
          new Sample(ColumnType.Kind.STRING, "", "😀".repeat(2000)),
          new Sample(
              ColumnType.Kind.BINARY,
              new BinaryValue(new byte[] {0}),
              new BinaryValue(new byte[] {-1})),
          new Sample(ColumnType.Kind.DATE, LocalDate.of(2024, 2, 29), new RawValue("0000-00-00")));

  @TempDir Path folder;

  private static Sample decimal(int precision, String lowest) {
    return new Sample(
        ColumnType.decimal(precision, 2), new BigDecimal(lowest), new BigDecimal(lowest).negate());
  }

  @ParameterizedTest
  @EnumSource
  void theCopyHasTheValuesAndItsBoundsEncloseThem(TimeEncoding times) {
    List<Column> columns =
        IntStream.range(0, SAMPLES.size())
            .mapToObj(
                i ->
                    new Column(i + 1, "n" + i, "", SAMPLES.get(i).type(), true, "", null, Map.of()))
            .toList();
    TableSchema source =
        new TableSchema(
            new TableName("db", "t"),
            "",
            columns,
            List.of(),
            List.of(),
            List.of(),
            99,
            false,
            Map.of());
    try (Storage storage = Storage.open(folder.resolve("storage").toUri().toString())) {
      SourceFolder files = storage.source("s");
      Table table =
          Table.unknown(1, source.name())
              .withPublishedName(
                  new PublishedName(
                      "db",
                      "t",
                      columns.stream().collect(Collectors.toMap(Column::name, Column::name))))
              .withServed(store(files, new SchemaVersion(1, source).withTimes(times)));
      SourceState state =
          new SourceState(
              "test",
              1,
              0,
              Position.NONE,
              1,
              Map.of(1L, table),
              List.of(),
              Map.of(),
              ViewState.PUBLISHED,
              Map.of(),
              null);
      StoredTable stored = new StoredSource(files).at(state).table(1, table.requireServed());
      CatalogConnection.with(
          TableContentsTest.settings(folder.resolve("lake"), 2),
          catalog -> {
            try (StagedTable staged =
                StagedTable.create(catalog, NAME, SchemaEvolution.ofNewTable(table), 2, "token")) {
              assertThat(BaseFileCopier.suits(staged.table())).isTrue();
              TableLayout layout = SchemaEvolution.replacingRows(table, staged.metadata()).layout();
              BaseFileCopier copier = new BaseFileCopier(staged, layout, source);
              List<DataFile> copies = new ArrayList<>();
              stored.readRows(base -> copies.add(copier.copy(base)), row -> {});
              assertThat(copies).hasSize(1);
              staged.table().newAppend().appendFile(copies.get(0)).commit();
              assertValues(IcebergGenerics.read(staged.table()).build());
              return assertBounds(layout.schema(), copies.get(0));
            }
          });
    }
  }

  @Test
  void aTableWithAnotherCodecGetsNoCopies() {
    Map<String, Password> catalog = new HashMap<>(TableContentsTest.settings(folder, 2).catalog());
    catalog.put("table-default.write.parquet.compression-codec", Password.of("zstd"));
    Schema schema = new Schema(Types.NestedField.optional(1, "n", Types.IntegerType.get()));
    CatalogConnection.with(
        new IcebergSettings(
            new TargetSettings("lake", Duration.ZERO, Duration.ZERO),
            catalog,
            "",
            2,
            Duration.ZERO),
        connection -> {
          try (StagedTable staged = StagedTable.create(connection, NAME, schema, 2, "token")) {
            assertThat(staged.table().properties())
                .containsEntry("write.parquet.compression-codec", "zstd");
            return assertThat(BaseFileCopier.suits(staged.table())).isFalse();
          }
        });
  }

  private static TableFileSet store(SourceFolder files, SchemaVersion version) {
    try (PartWriter part =
        new FolderStorage(files).files().newPart(Folder.part(1, 1, 1), version, () -> {})) {
      for (int row = 0; row < 3; row++) {
        TypedRows.push(TypedRow.ofBase(values(row).toArray()), part);
      }
      return TableFileSet.empty(version, 0)
          .plusRawColumns(part.rawColumns())
          .plusPart(part.finish());
    }
  }

  private static List<Object> values(int row) {
    return SAMPLES.stream().map(sample -> sample.value(row)).toList();
  }

  private static void assertValues(Iterable<Record> records) {
    int row = 0;
    for (Record record : records) {
      List<Object> expected = new ArrayList<>(values(row));
      expected.replaceAll(value -> value instanceof RawValue ? null : value);
      expected.add(row == 1 ? "0000-00-00" : null);
      assertThat(
              IntStream.range(0, record.size()).mapToObj(record::get).map(IcebergTypes::fromRecord))
          .isEqualTo(expected);
      row++;
    }
    assertThat(row).isEqualTo(3);
  }

  private static Object assertBounds(Schema schema, DataFile file) {
    List<Expression> matching = new ArrayList<>();
    for (int i = 0; i < SAMPLES.size(); i++) {
      String name = "n" + i;
      matching.add(Expressions.isNull(name));
      for (Object value : List.of(SAMPLES.get(i).first(), SAMPLES.get(i).second())) {
        if (value.equals(Float.NaN)) {
          matching.add(Expressions.isNaN(name));
        } else if (!(value instanceof RawValue)) {
          matching.add(Expressions.equal(name, IcebergTypes.toInternal(value)));
        }
      }
    }
    assertThat(matching)
        .allMatch(filter -> new InclusiveMetricsEvaluator(schema, filter).eval(file));
    return assertThat(
            new InclusiveMetricsEvaluator(schema, Expressions.equal("n1", 128)).eval(file))
        .isFalse();
  }
}
