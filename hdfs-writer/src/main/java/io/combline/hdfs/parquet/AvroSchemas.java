package io.combline.hdfs.parquet;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.JsonProperties;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.parquet.avro.AvroSchemaConverter;
import org.apache.parquet.schema.MessageType;

/**
 * The Avro schema of a table version's base files, from which their Parquet schema is derived.
 *
 * <p>A field is named by its column's id, like {@code c3}. The schema has no name, comment or
 * default from the source, so a rename touches no file and a footer holds nothing private.
 */
public final class AvroSchemas {
  /** The footer entry in which parquet-avro looks for a file's schema. */
  public static final String FOOTER_KEY = "parquet.avro.schema";

  private AvroSchemas() {}

  /**
   * Returns a record with a nullable field for each column, in order. After those comes a text
   * field for each of the {@link TableSchema#rawCandidates}.
   */
  public static Schema of(TableSchema table, TimeEncoding times) {
    List<Schema.Field> fields = new ArrayList<>();
    for (Column column : table.columns()) {
      fields.add(nullableField(column.storedName(), type(times.stored(column.type()))));
    }
    for (Column column : table.rawCandidates()) {
      fields.add(nullableField(column.storedRawName(), Schema.create(Schema.Type.STRING)));
    }
    return Schema.createRecord("row", null, null, false, fields);
  }

  public static MessageType toParquet(Schema row) {
    return new AvroSchemaConverter().convert(row);
  }

  public static Schema.Field nullableField(String name, Schema type) {
    Schema nullable = Schema.createUnion(Schema.create(Schema.Type.NULL), type);
    return new Schema.Field(name, nullable, null, JsonProperties.NULL_VALUE);
  }

  /** Returns the Avro type of a column. A DATE is a plain number of days. */
  public static Schema type(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Schema.create(Schema.Type.BOOLEAN);
      case TINYINT, SMALLINT, INT, DATE -> Schema.create(Schema.Type.INT);
      case BIGINT -> Schema.create(Schema.Type.LONG);
      case DECIMAL -> decimal(type);
      case FLOAT -> Schema.create(Schema.Type.FLOAT);
      case DOUBLE -> Schema.create(Schema.Type.DOUBLE);
      case TIMESTAMP ->
          LogicalTypes.localTimestampMicros().addToSchema(Schema.create(Schema.Type.LONG));
      case STRING -> Schema.create(Schema.Type.STRING);
      case BINARY -> Schema.create(Schema.Type.BYTES);
    };
  }

  /** A decimal has a fixed length, as in the files that Hive writes for a merge. */
  private static Schema decimal(ColumnType type) {
    String name = "decimal_" + type.precision() + "_" + type.scale();
    return LogicalTypes.decimal(type.precision(), type.scale())
        .addToSchema(Schema.createFixed(name, null, null, decimalBytes(type)));
  }

  /** The fewest bytes that hold every value of a decimal type in two's complement. */
  static int decimalBytes(ColumnType type) {
    return BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE).toByteArray().length;
  }
}
