package io.combline.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.Folder;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TimeEncoding;
import io.combline.core.spi.PartWriter;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.parquet.AvroSchemas;
import io.combline.hdfs.parquet.ParquetPartWriter;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.column.EncodingStats;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Parquet's own writer and reader are the oracle for our pages. */
class ParquetPagesTest {
  /** The rows of a full page. */
  private static final int PAGE = 20_000;

  private static final Folder PART = Folder.part(1, 1, 1);
  private static final List<ColumnType> TYPES =
      List.of(
          ColumnType.of(Kind.BOOLEAN),
          ColumnType.of(Kind.INT),
          ColumnType.of(Kind.BIGINT),
          ColumnType.of(Kind.FLOAT),
          ColumnType.of(Kind.DOUBLE),
          ColumnType.decimal(2, 0),
          ColumnType.decimal(12, 2),
          ColumnType.decimal(38, 10),
          ColumnType.of(Kind.BINARY));

  /** Each gives the seed of a row's values, or null for a row of NULLs. */
  enum Rows {
    ONE(1, row -> 7),
    CONSTANT(PAGE + 1, row -> 7),
    ONLY_NULLS(PAGE + 9, row -> null),
    DISTINCT(PAGE + 3, row -> row),
    REPEATED_WITH_NULLS(PAGE, row -> row % 7 == 0 ? null : row % 300),
    RUNS(PAGE + 77, row -> row / 11 % 3 == 0 ? null : row / 50),
    NULLS_FIRST(PAGE + 50, row -> row < PAGE ? null : row % 3),
    NULLS_BETWEEN(2 * PAGE + 50, row -> row / PAGE == 1 ? null : row % 3),
    TOO_MANY_LATER(3 * PAGE, row -> row < PAGE ? row % 5 : row);

    private final int count;

    @SuppressWarnings("ImmutableEnumChecker")
    private final IntFunction<Integer> seed;

    Rows(int count, IntFunction<Integer> seed) {
      this.count = count;
      this.seed = seed;
    }
  }

  @TempDir Path root;

  @ParameterizedTest
  @EnumSource
  void hasTheValuesAndTheBoundsThatParquetWrites(Rows rows) throws IOException {
    SchemaVersion version = Examples.version(TYPES);
    List<List<Object>> values = new ArrayList<>();
    for (int row = 0; row < rows.count; row++) {
      Integer seed = rows.seed.apply(row);
      Random random = new Random(seed == null ? 0 : seed * 0x9E3779B97F4A7C15L);
      values.add(TYPES.stream().map(type -> seed == null ? null : value(type, random)).toList());
    }
    Path ours = write(version, values);
    Path theirs = writeWithParquet(version, values);

    assertThat(read(ours, TYPES.size())).isEqualTo(values);
    assertThat(bounds(ours)).isEqualTo(bounds(theirs));
  }

  @Test
  void keepsADictionaryOnlyWhileItPays() throws IOException {
    List<List<Object>> values = new ArrayList<>();
    for (long row = 0; row < 4 * PAGE; row++) {
      values.add(List.of(row % 10, row, row < PAGE ? 0 : row));
    }
    Path file = write(Examples.version(Kind.BIGINT, Kind.BIGINT, Kind.BIGINT), values);

    assertThat(read(file, 3)).isEqualTo(values);
    try (ParquetFileReader reader = open(file)) {
      List<EncodingStats> columns =
          reader.getRowGroups().get(0).getColumns().stream()
              .map(ColumnChunkMetaData::getEncodingStats)
              .toList();
      assertThat(columns).map(EncodingStats::hasDictionaryPages).containsExactly(true, false, true);
      assertThat(columns)
          .map(EncodingStats::hasNonDictionaryEncodedPages)
          .containsExactly(false, true, true);
    }
  }

  @Test
  void compressesOnlyTheColumnsWhereThatPays() throws IOException {
    Random random = new Random(1);
    List<List<Object>> values = new ArrayList<>();
    for (long row = 0; row < 2 * PAGE; row++) {
      values.add(List.of(random.nextLong(), row));
    }

    Path file = write(Examples.version(Kind.BIGINT, Kind.BIGINT), values);

    assertThat(read(file, 2)).isEqualTo(values);
    try (ParquetFileReader reader = open(file)) {
      assertThat(reader.getRowGroups().get(0).getColumns())
          .map(column -> column.getCodec().name())
          .containsExactly("UNCOMPRESSED", "SNAPPY");
    }
  }

  @Test
  void largeValuesFillPagesAndRowGroups() throws IOException {
    Random random = new Random(1);
    List<List<Object>> values = new ArrayList<>();
    for (long row = 0; row < 80; row++) {
      byte[] bytes = new byte[row % 4 == 0 ? random.nextInt(5 << 20) : random.nextInt(3)];
      random.nextBytes(bytes);
      values.add(List.of(row, ByteBuffer.wrap(bytes)));
    }
    Path file = write(Examples.version(Kind.BIGINT, Kind.BINARY), values);

    assertThat(read(file, 2).equals(values)).isTrue();
    try (ParquetFileReader reader = open(file)) {
      assertThat(reader.getRowGroups()).hasSize(2);
    }
  }

  private static Object value(ColumnType type, Random random) {
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case INT -> random.nextInt();
      case BIGINT -> random.nextLong() >> random.nextInt(Long.SIZE);
      case FLOAT -> random.nextInt(1000) == 0 ? Float.NaN : (float) random.nextGaussian();
      case DOUBLE -> random.nextInt(10) == 0 ? -0.0 : random.nextDouble();
      case DECIMAL -> {
        BigInteger digits =
            new BigInteger(random.nextInt(130), random).mod(BigInteger.TEN.pow(type.precision()));
        yield new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
      }
      default -> {
        byte[] bytes = new byte[random.nextInt(20)];
        for (int i = 0; i < bytes.length; i++) {
          bytes[i] = (byte) (random.nextInt(3) - 1);
        }
        yield ByteBuffer.wrap(bytes);
      }
    };
  }

  private Path write(SchemaVersion version, List<List<Object>> rows) {
    try (Storage storage = Storage.open(root.toUri().toString());
        PartWriter writer =
            new ParquetPartWriter(storage.source("main"), PART, version, () -> {})) {
      for (List<Object> row : rows) {
        writer.beginInsert();
        row.forEach(value -> push(value, writer));
        writer.endRow();
      }
      String name = writer.finish().files().get(0).name();
      return root.resolve("main").resolve(PART.path()).resolve(name);
    }
  }

  private static void push(Object value, PartWriter writer) {
    if (value == null) {
      writer.nullValue();
    } else if (value instanceof Boolean flag) {
      writer.integer(flag ? 1 : 0);
    } else if (value instanceof Float number) {
      writer.float32(number);
    } else if (value instanceof Double number) {
      writer.float64(number);
    } else if (value instanceof BigDecimal number) {
      byte[] text = ("x" + number.toPlainString()).getBytes(StandardCharsets.US_ASCII);
      writer.decimal(text, 1, text.length - 1);
    } else if (value instanceof ByteBuffer bytes) {
      writer.binary(bytes.array(), 0, bytes.limit());
    } else {
      writer.integer(((Number) value).longValue());
    }
  }

  private Path writeWithParquet(SchemaVersion version, List<List<Object>> rows) throws IOException {
    Path file = root.resolve("theirs.parquet");
    Schema schema = AvroSchemas.of(version.schema(), TimeEncoding.TEXT);
    List<Column> columns = version.schema().columns();
    try (ParquetWriter<GenericRecord> writer =
        AvroParquetWriter.<GenericRecord>builder(new LocalOutputFile(file))
            .withSchema(schema)
            .withDataModel(model())
            .withMinRowCountForPageSizeCheck(1)
            .build()) {
      for (List<Object> row : rows) {
        GenericRecord record = new GenericData.Record(schema);
        for (int i = 0; i < columns.size(); i++) {
          record.put(i, row.get(i));
        }
        writer.write(record);
      }
    }
    return file;
  }

  private static GenericData model() {
    GenericData model = new GenericData();
    model.addLogicalTypeConversion(new Conversions.DecimalConversion());
    return model;
  }

  private static List<List<Object>> read(Path file, int columns) throws IOException {
    List<List<Object>> rows = new ArrayList<>();
    try (ParquetReader<GenericRecord> reader =
        AvroParquetReader.<GenericRecord>builder(new LocalInputFile(file))
            .withDataModel(model())
            .usePageChecksumVerification()
            .build()) {
      for (GenericRecord record = reader.read(); record != null; record = reader.read()) {
        List<Object> row = new ArrayList<>();
        for (int i = 0; i < columns; i++) {
          row.add(record.get(i));
        }
        rows.add(row);
      }
    }
    return rows;
  }

  /** Returns the statistics of each column, and then those of its pages. */
  private static List<String> bounds(Path file) throws IOException {
    List<String> bounds = new ArrayList<>();
    try (ParquetFileReader reader = open(file)) {
      for (ColumnChunkMetaData column : reader.getRowGroups().get(0).getColumns()) {
        Statistics<?> whole = column.getStatistics();
        ColumnIndex pages = reader.readColumnIndex(column);
        bounds.add(whole.toString());
        bounds.add(
            pages == null
                ? "no index"
                : pages.getNullCounts() + hex(pages.getMinValues()) + hex(pages.getMaxValues()));
      }
    }
    return bounds;
  }

  private static String hex(List<ByteBuffer> values) {
    return values.stream()
        .map(value -> Binary.fromConstantByteBuffer(value).getBytes())
        .map(HexFormat.of()::formatHex)
        .toList()
        .toString();
  }

  private static ParquetFileReader open(Path file) throws IOException {
    return ParquetFileReader.open(new LocalInputFile(file), ParquetReadOptions.builder().build());
  }
}
