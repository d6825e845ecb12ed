package io.combline.hdfs;

import io.combline.core.Column;
import io.combline.core.ColumnType;
import io.combline.core.TableSchema;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/** Reads the values in base files, ours or Hive's. */
final class ParquetRows {
  private ParquetRows() {}

  /** Gives how many rows there were. */
  static long read(ParquetFileReader file, TableSchema table, Consumer<StoredRow> rows)
      throws IOException {
    List<Column> columns = table.columns();
    int[] rawPlaces = table.rawCandidates().stream().mapToInt(columns::indexOf).toArray();
    List<String> names =
        Stream.concat(
                columns.stream().map(Column::storedName),
                table.rawCandidates().stream().map(Column::storedRawName))
            .toList();
    forEachGroup(
        file,
        names,
        (readers, count) -> {
          for (long row = 0; row < count; row++) {
            @Nullable String[] values = new String[columns.size()];
            for (int i = 0; i < values.length; i++) {
              values[i] = next(readers.get(i), columns.get(i).type());
            }
            for (int i = 0; i < rawPlaces.length; i++) {
              String raw =
                  next(readers.get(values.length + i), ColumnType.of(ColumnType.Kind.STRING));
              if (raw != null) {
                values[rawPlaces[i]] = raw;
              }
            }
            rows.accept(new StoredRow('I', 0, StoredRow.WHOLE, values));
          }
        });
    return file.getRecordCount();
  }

  /** Gives each row group's readers of just these columns, and its number of rows. */
  static void forEachGroup(
      ParquetFileReader file, List<String> names, BiConsumer<List<ColumnReader>, Long> groups)
      throws IOException {
    MessageType stored = file.getFileMetaData().getSchema();
    MessageType wanted =
        new MessageType(stored.getName(), names.stream().<Type>map(stored::getType).toList());
    file.setRequestedSchema(wanted);
    for (PageReadStore group = file.readNextRowGroup();
        group != null;
        group = file.readNextRowGroup()) {
      ColumnReadStoreImpl store =
          new ColumnReadStoreImpl(
              group,
              new DummyRecordConverter(wanted).getRootConverter(),
              wanted,
              file.getFileMetaData().getCreatedBy());
      groups.accept(
          wanted.getColumns().stream().map(store::getColumnReader).toList(), group.getRowCount());
    }
  }

  private static @Nullable String next(ColumnReader reader, ColumnType type) {
    String text = reader.getCurrentDefinitionLevel() == 0 ? null : text(type, current(reader));
    reader.consume();
    return text;
  }

  static Object current(ColumnReader reader) {
    return switch (reader.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> reader.getBoolean();
      case INT32 -> reader.getInteger();
      case INT64 -> reader.getLong();
      case FLOAT -> reader.getFloat();
      case DOUBLE -> reader.getDouble();
      default -> reader.getBinary();
    };
  }

  /** As unescaped staging text. */
  static String text(ColumnType type, Object value) {
    return switch (type.kind()) {
      case DECIMAL ->
          new BigDecimal(new BigInteger(((Binary) value).getBytes()), type.scale()).toPlainString();
      case DATE, TIMESTAMP, STRING -> ((Binary) value).toStringUsingUTF8();
      case BINARY -> Base64.getEncoder().encodeToString(((Binary) value).getBytes());
      default -> value.toString();
    };
  }
}
