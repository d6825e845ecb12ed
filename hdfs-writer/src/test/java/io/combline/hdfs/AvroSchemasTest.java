package io.combline.hdfs;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.Folder;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import io.combline.core.spi.PartWriter;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.parquet.AvroSchemas;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AvroSchemasTest {
  private static final SchemaVersion EVERY_KIND = Examples.version(Kind.values());

  @TempDir Path root;

  private InputFile write(SchemaVersion version, String[]... rows) {
    Folder part = Folder.part(1, 1, 1);
    try (Storage storage = Storage.open(root.toUri().toString());
        PartWriter writer =
            new TableFolders(storage.source("main")).newPart(part, version, () -> {})) {
      for (String[] row : rows) {
        Examples.insert(writer, version, row);
      }
      String name = writer.finish().files().get(0).name();
      return new LocalInputFile(root.resolve("main").resolve(part.path()).resolve(name));
    }
  }

  private static FileMetaData footer(InputFile file) throws IOException {
    try (ParquetFileReader reader = ParquetFileReader.open(file)) {
      return reader.getFileMetaData();
    }
  }

  /** Hive's tables and the files of earlier releases have exactly these names and types. */
  @Test
  void thePhysicalTypesAreThoseOfTheStorageFormat() throws IOException {
    assertThat(footer(write(EVERY_KIND, new String[12])).getSchema())
        .isEqualTo(
            MessageTypeParser.parseMessageType(
                """
                message row {
                  optional boolean c1;
                  optional int32 c2;
                  optional int32 c3;
                  optional int32 c4;
                  optional int64 c5;
                  optional fixed_len_byte_array(9) c6 (DECIMAL(20,2));
                  optional float c7;
                  optional double c8;
                  optional binary c9 (STRING);
                  optional binary c10 (STRING);
                  optional binary c11 (STRING);
                  optional binary c12;
                  optional binary c9_raw (STRING);
                  optional binary c10_raw (STRING);
                }
                """));
  }

  @Test
  void timesAreStoredInTheEncodingOfTheirVersion() throws IOException {
    SchemaVersion version =
        Examples.version(Kind.DATE, Kind.TIMESTAMP).withTimes(TimeEncoding.MICROS);
    InputFile file = write(version, new String[] {"1582-10-10", "1582-10-10 00:00:00.000001"});

    assertThat(footer(file).getSchema().getFields().subList(0, 2))
        .map(Object::toString)
        .containsExactly("optional int32 c1", "optional int64 c2 (TIMESTAMP(MICROS,false))");
    try (ParquetReader<GenericRecord> reader =
        AvroParquetReader.<GenericRecord>builder(file).withDataModel(new GenericData()).build()) {
      assertThat(fields(reader.read()).subList(0, 2))
          .map(Object::toString)
          .containsExactly("-141432", "-12219724799999999");
    }
  }

  @Test
  void theFooterHasTheAvroSchemaAndNoNameFromTheSource() throws IOException {
    SchemaVersion version = Examples.version(Kind.DECIMAL, Kind.DECIMAL, Kind.DATE);
    Map<String, String> entries = footer(write(version, new String[3])).getKeyValueMetaData();

    assertThat(entries).containsOnlyKeys("parquet.avro.schema");
    String text = entries.get("parquet.avro.schema");
    assertThat(new Schema.Parser().parse(text))
        .isEqualTo(AvroSchemas.of(version.schema(), TimeEncoding.TEXT));
    assertThat(text).doesNotContain("shop", "things", "column");
  }

  /** Avro refuses a decimal whose fixed length is too short for its precision. */
  @Test
  void everyPrecisionGetsTheLengthThatHiveUses() {
    int[] mostDigitsByLength = {0, 2, 4, 6, 9, 11, 14, 16, 18, 21, 23, 26, 28, 31, 33, 35, 38};
    for (int digits = 1; digits <= ColumnType.MAX_PRECISION; digits++) {
      TableSchema table = Examples.version(List.of(ColumnType.decimal(digits, digits))).schema();
      int length =
          AvroSchemas.toParquet(AvroSchemas.of(table, TimeEncoding.TEXT))
              .getType(0)
              .asPrimitiveType()
              .getTypeLength();
      assertThat(digits).isBetween(mostDigitsByLength[length - 1] + 1, mostDigitsByLength[length]);
    }
  }

  @Test
  void avroParquetReaderReadsOurFiles() throws IOException {
    String[] values = {
      "true",
      "-128",
      "32767",
      "-5",
      "9000000000",
      "-12.50",
      "1.5",
      "-2.25",
      "0000-00-00",
      "2026-03-01 09:30:00",
      "grüß",
      "AP8="
    };
    GenericData model = new GenericData();
    model.addLogicalTypeConversion(new Conversions.DecimalConversion());
    try (ParquetReader<GenericRecord> reader =
        AvroParquetReader.<GenericRecord>builder(write(EVERY_KIND, values, new String[12]))
            .withDataModel(model)
            .build()) {
      assertThat(fields(reader.read()))
          .containsExactly(
              true,
              -128,
              32767,
              -5,
              9_000_000_000L,
              new BigDecimal("-12.50"),
              1.5f,
              -2.25,
              null,
              new Utf8("2026-03-01 09:30:00"),
              new Utf8("grüß"),
              ByteBuffer.wrap(new byte[] {0, -1}),
              new Utf8("0000-00-00"),
              null);
      assertThat(fields(reader.read())).hasSize(14).containsOnlyNulls();
      assertThat(reader.read()).isNull();
    }
  }

  private static List<Object> fields(GenericRecord row) {
    return row.getSchema().getFields().stream().map(field -> row.get(field.pos())).toList();
  }
}
