package io.combline.hdfs.parquet;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TableSchema;
import java.math.BigInteger;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;

/** The Parquet schema of a version's base files. */
final class ParquetSchemas {
  private ParquetSchemas() {}

  static MessageType of(TableSchema table) {
    Types.MessageTypeBuilder row = Types.buildMessage();
    table.columns().forEach(column -> row.addField(type(column.type()).named(column.storedName())));
    for (Column column : table.rawCandidates()) {
      row.addField(type(ColumnType.of(ColumnType.Kind.STRING)).named(column.storedRawName()));
    }
    return row.named("row");
  }

  private static Types.PrimitiveBuilder<PrimitiveType> type(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Types.optional(PrimitiveTypeName.BOOLEAN);
      case TINYINT, SMALLINT, INT -> Types.optional(PrimitiveTypeName.INT32);
      case BIGINT -> Types.optional(PrimitiveTypeName.INT64);
      case DECIMAL ->
          Types.optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
              .length(decimalBytes(type))
              .as(LogicalTypeAnnotation.decimalType(type.scale(), type.precision()));
      case FLOAT -> Types.optional(PrimitiveTypeName.FLOAT);
      case DOUBLE -> Types.optional(PrimitiveTypeName.DOUBLE);
      case DATE, TIMESTAMP, STRING ->
          Types.optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
      case BINARY -> Types.optional(PrimitiveTypeName.BINARY);
    };
  }

  static int decimalBytes(ColumnType type) {
    return BigInteger.TEN.pow(type.precision()).subtract(BigInteger.ONE).toByteArray().length;
  }
}
