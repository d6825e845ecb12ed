package io.combline.cli.output;

import io.combline.changes.RowChange;
import io.combline.cli.output.FeedColumns.OutputColumn;
import io.combline.core.model.BinaryValue;
import io.combline.core.model.ColumnType;
import io.combline.core.model.NameRule;
import io.combline.hdfs.parquet.AvroSchemas;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.jspecify.annotations.Nullable;

/** Writes changes as an Avro container file. */
final class AvroChangeWriter implements ChangeWriter {
  private static final String SEQNO_KEY = "combline.seqno";
  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();
  private static final Schema OP =
      Schema.createEnum(
          "op", null, null, Stream.of(RowChange.Kind.values()).map(String::valueOf).toList());

  private final List<OutputColumn> columns;
  private final GenericData.Record row;
  private final GenericData.Record record;
  private final DataFileWriter<GenericData.Record> file;

  AvroChangeWriter(FeedColumns feed, long throughSeqno, OutputStream out) {
    this.columns = feed.list(Set.of());
    this.row = new GenericData.Record(rowSchema(columns));
    Schema schema =
        SchemaBuilder.record("change")
            .fields()
            .name("op")
            .type(OP)
            .noDefault()
            .requiredLong("seqno")
            .name("row")
            .type(row.getSchema())
            .noDefault()
            .endRecord();
    this.record = new GenericData.Record(schema);
    record.put("row", row);
    this.file = new DataFileWriter<>(new GenericDatumWriter<>(schema));
    try {
      file.setCodec(CodecFactory.deflateCodec(Deflater.BEST_SPEED))
          .setMeta(SEQNO_KEY, throughSeqno)
          .create(schema, out);
    } catch (IOException e) {
      throw ResultFormat.closedOutput();
    }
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

  @Override
  public void write(RowChange change) {
    record.put("op", new GenericData.EnumSymbol(OP, change.kind()));
    record.put("seqno", change.seqno());
    for (int i = 0; i < columns.size(); i++) {
      row.put(i, encode(columns.get(i).valueIn(change.values())));
    }
    try {
      file.append(record);
    } catch (IOException e) {
      throw ResultFormat.closedOutput();
    }
  }

  @Override
  public void finish() {
    try {
      file.flush();
    } catch (IOException e) {
      throw ResultFormat.closedOutput();
    }
  }
}
