package io.combline.benchmarks;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import io.combline.core.spi.RowSink;
import io.combline.hdfs.parquet.AvroSchemas;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.util.Utf8;

/** Random rows in memory, each both as values for a {@link RowSink} and as an Avro record. */
final class SampleRows {
  /**
   * The rows repeat after this many, which is more distinct values than a dictionary page holds.
   */
  private static final int DISTINCT_ROWS = 50_000;

  private static final int TEXT_BYTES = 60;

  private final Kind[] kinds;
  private final TableSchema table;
  private final Object[][] values;
  private final GenericRecord[] records = new GenericRecord[DISTINCT_ROWS];

  SampleRows(List<Kind> kinds) {
    this.kinds = kinds.toArray(Kind[]::new);
    this.table = table(kinds);
    this.values = new Object[DISTINCT_ROWS][kinds.size()];
    Schema schema = AvroSchemas.of(table, TimeEncoding.MICROS);
    Random random = new Random(1);
    for (int row = 0; row < DISTINCT_ROWS; row++) {
      for (int i = 0; i < kinds.size(); i++) {
        values[row][i] = randomValue(kinds.get(i), random);
      }
    }
    for (int row = 0; row < DISTINCT_ROWS; row++) {
      records[row] = new GenericData.Record(schema);
      for (int i = 0; i < kinds.size(); i++) {
        Schema type = schema.getFields().get(i).schema().getTypes().get(1);
        records[row].put(i, avroValue(kinds.get(i), type, values[row][i]));
      }
    }
  }

  private static TableSchema table(List<Kind> kinds) {
    List<Column> columns = new ArrayList<>();
    for (Kind kind : kinds) {
      int id = columns.size() + 1;
      ColumnType type = kind == Kind.DECIMAL ? ColumnType.decimal(12, 2) : ColumnType.of(kind);
      columns.add(new Column(id, "c" + id, "", type, true, "", null, Map.of()));
    }
    return new TableSchema(
        new TableName("bench", "t"),
        "",
        columns,
        List.of(1),
        List.of(),
        List.of(),
        columns.size(),
        false,
        Map.of());
  }

  private static Object randomValue(Kind kind, Random random) {
    return switch (kind) {
      case BIGINT -> random.nextLong();
      case INT -> random.nextInt(1000);
      case DOUBLE -> random.nextDouble();
      case DECIMAL ->
          BigDecimal.valueOf(random.nextInt(10_000_000), 2)
              .toPlainString()
              .getBytes(StandardCharsets.UTF_8);
      case TIMESTAMP -> LocalDateTime.ofEpochSecond(random.nextInt(1 << 30), 0, ZoneOffset.UTC);
      default -> {
        byte[] digits = new byte[TEXT_BYTES];
        for (int i = 0; i < digits.length; i++) {
          digits[i] = (byte) ('0' + random.nextInt(10));
        }
        yield digits;
      }
    };
  }

  private static Object avroValue(Kind kind, Schema type, Object value) {
    return switch (kind) {
      case DECIMAL -> {
        BigDecimal number = new BigDecimal(new String((byte[]) value, StandardCharsets.UTF_8));
        yield new Conversions.DecimalConversion().toFixed(number, type, type.getLogicalType());
      }
      case TIMESTAMP -> ((LocalDateTime) value).toEpochSecond(ZoneOffset.UTC) * 1_000_000;
      case STRING -> new Utf8(((byte[]) value).clone());
      default -> value;
    };
  }

  TableSchema table() {
    return table;
  }

  GenericRecord avroRecord(long row) {
    return records[(int) (row % DISTINCT_ROWS)];
  }

  void insert(long row, RowSink sink) {
    Object[] fields = values[(int) (row % DISTINCT_ROWS)];
    sink.beginInsert();
    for (int i = 0; i < fields.length; i++) {
      Object value = fields[i];
      switch (kinds[i]) {
        case BIGINT -> sink.integer((Long) value);
        case INT -> sink.integer((Integer) value);
        case DOUBLE -> sink.float64((Double) value);
        case DECIMAL -> sink.decimal((byte[]) value, 0, ((byte[]) value).length);
        case TIMESTAMP -> sink.timestamp((LocalDateTime) value, 0);
        default -> sink.text((byte[]) value, 0, TEXT_BYTES);
      }
    }
    sink.endRow();
  }
}
