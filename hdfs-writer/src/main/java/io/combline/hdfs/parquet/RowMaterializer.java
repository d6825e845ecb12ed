package io.combline.hdfs.parquet;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.RawValue;
import io.combline.hdfs.data.LongValues;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.MessageColumnIO;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.io.api.Converter;
import org.apache.parquet.io.api.GroupConverter;
import org.apache.parquet.io.api.RecordMaterializer;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads some columns of a base file row by row, and holds the current row. It finds the fields by
 * name and takes their types from the table, since Hive's files have no Avro schema.
 */
final class RowMaterializer extends RecordMaterializer<RowMaterializer> {
  private static final ColumnType RAW_TEXT = ColumnType.of(ColumnType.Kind.STRING);

  private final List<String> names = new ArrayList<>();

  /** The columns' own fields come first, and then those for values that Hive cannot hold. */
  private final FieldConverter[] fields;

  /** For each column, this has the index of its second field, or -1 if it has none. */
  private final int[] rawFields;

  private final GroupConverter root =
      new GroupConverter() {
        @Override
        public Converter getConverter(int field) {
          return fields[field];
        }

        @Override
        public void start() {
          for (FieldConverter field : fields) {
            field.clear();
          }
        }

        @Override
        public void end() {}
      };

  /**
   * @param columns as the file's version has them
   */
  RowMaterializer(List<Column> columns, LongValues longValues) {
    this.rawFields = new int[columns.size()];
    List<FieldConverter> converters = new ArrayList<>();
    for (Column column : columns) {
      names.add(column.storedName());
      converters.add(new FieldConverter(column.type(), longValues));
    }
    for (int i = 0; i < rawFields.length; i++) {
      rawFields[i] = columns.get(i).type().mayNeedRaw() ? converters.size() : -1;
      if (rawFields[i] >= 0) {
        names.add(columns.get(i).storedRawName());
        converters.add(new FieldConverter(RAW_TEXT, LongValues.WHOLE));
      }
    }
    this.fields = converters.toArray(FieldConverter[]::new);
  }

  /**
   * Makes each row of a file the current one in turn.
   *
   * @param onRow takes the number of rows that are left in the row group, including this one
   */
  void forEachRow(ParquetFileReader file, LongConsumer onRow) throws IOException {
    for (int group = 0; group < file.getRowGroups().size(); group++) {
      forEachRow(file, group, onRow);
    }
  }

  /** Does the same for one row group, whose buffers are freed afterwards. */
  void forEachRow(ParquetFileReader file, int index, LongConsumer onRow) throws IOException {
    // Parquet refuses to read a group without rows.
    if (file.getRowGroups().get(index).getRowCount() == 0) {
      return;
    }
    FileMetaData footer = file.getFileMetaData();
    MessageType stored = footer.getSchema();
    MessageType wanted =
        new MessageType(stored.getName(), names.stream().<Type>map(stored::getType).toList());
    file.setRequestedSchema(wanted);
    MessageColumnIO columnIO =
        new ColumnIOFactory(footer.getCreatedBy()).getColumnIO(wanted, stored);
    try (PageReadStore group = file.readRowGroup(index)) {
      RecordReader<RowMaterializer> rows = columnIO.getRecordReader(group, this);
      for (long left = group.getRowCount(); left > 0; left--) {
        rows.read();
        onRow.accept(left);
      }
    }
  }

  /** Returns the current row's value in one of the columns that this was made with. */
  @Nullable Object value(int column) {
    Object raw = rawFields[column] < 0 ? null : fields[rawFields[column]].value();
    return raw == null ? fields[column].value() : new RawValue((String) raw);
  }

  @Override
  public RowMaterializer getCurrentRecord() {
    return this;
  }

  @Override
  public GroupConverter getRootConverter() {
    return root;
  }
}
