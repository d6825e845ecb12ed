package io.combline.changes.output;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.ColumnType;
import io.combline.core.model.NameRule;
import io.combline.hdfs.parquet.AvroSchemas;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.jspecify.annotations.Nullable;

/** Turns a table's rows into Avro records. */
public final class AvroRows {
  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

  private final List<OutputColumn> columns;
  private final GenericData.Record record;

  public AvroRows(List<OutputColumn> columns) {
    this.columns = columns;
    this.record = new GenericData.Record(rowSchema(columns));
  }

  public Schema schema() {
    return record.getSchema();
  }

  /** Returns a record that the next call overwrites. */
  public GenericData.Record recordOf(@Nullable Object[] row) {
    for (int i = 0; i < columns.size(); i++) {
      record.put(i, encode(columns.get(i).valueIn(row)));
    }
    return record;
  }

  /** Avro takes only ASCII in a name, as Hive does in a table's, and no digit at its start. */
  private static Schema rowSchema(List<OutputColumn> columns) {
    Set<String> taken = new HashSet<>();
    columns.forEach(column -> taken.add(column.name()));
    List<Schema.Field> fields = new ArrayList<>();
    for (OutputColumn column : columns) {
      String name = column.name();
      if (!name.matches("[a-z_][a-z0-9_]*")) {
        name = NameRule.tableName(name.replaceFirst("^[0-9]", "_$0"), taken);
        taken.add(name);
      }
      fields.add(AvroSchemas.nullableField(name, type(column.type())));
    }
    return Schema.createRecord("row", null, null, false, fields);
  }

  private static Schema type(ColumnType type) {
    return switch (type.kind()) {
      case DECIMAL ->
          LogicalTypes.decimal(type.precision(), type.scale())
              .addToSchema(Schema.create(Schema.Type.BYTES));
      case DATE -> LogicalTypes.date().addToSchema(Schema.create(Schema.Type.INT));
      default -> AvroSchemas.type(type);
    };
  }

  private static @Nullable Object encode(@Nullable Object value) {
    if (value instanceof BigDecimal decimal) {
      return ByteBuffer.wrap(decimal.unscaledValue().toByteArray());
    }
    if (value instanceof LocalDate date) {
      return Math.toIntExact(date.toEpochDay());
    }
    if (value instanceof LocalDateTime time) {
      return ChronoUnit.MICROS.between(EPOCH, time);
    }
    return value instanceof BinaryValue bytes ? ByteBuffer.wrap(bytes.array()) : value;
  }
}
