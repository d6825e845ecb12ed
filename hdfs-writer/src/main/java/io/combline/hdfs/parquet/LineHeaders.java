package io.combline.hdfs.parquet;

import io.combline.core.model.TypedRow;
import io.combline.hdfs.staging.StagingReader;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnReadStore;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/**
 * The op, seqno and row id of each line in one row group of a history's file. {@link ParquetRows}
 * gives the values of the same lines in the same order.
 */
public final class LineHeaders {
  private final String[] ops;
  private final long[] seqnos;
  private final long[] rowIds;

  public LineHeaders(ParquetFileReader file, int group) throws IOException {
    int count = Math.toIntExact(file.getRowGroups().get(group).getRowCount());
    this.ops = new String[count];
    this.seqnos = new long[count];
    this.rowIds = new long[count];
    // Parquet refuses to read a group without rows.
    if (count > 0) {
      read(file, group);
    }
  }

  private void read(ParquetFileReader file, int group) throws IOException {
    FileMetaData footer = file.getFileMetaData();
    MessageType stored = footer.getSchema();
    MessageType wanted =
        new MessageType(
            stored.getName(),
            Stream.of("op", "seqno", "row_id").<Type>map(stored::getType).toList());
    file.setRequestedSchema(wanted);
    try (PageReadStore pages = file.readRowGroup(group)) {
      ColumnReadStore columns =
          new ColumnReadStoreImpl(
              pages,
              new DummyRecordConverter(wanted).getRootConverter(),
              wanted,
              footer.getCreatedBy());
      ColumnReader op = columns.getColumnReader(wanted.getColumns().get(0));
      Map<String, String> distinct = new HashMap<>();
      for (int line = 0; line < ops.length; line++, op.consume()) {
        ops[line] = distinct.computeIfAbsent(op.getBinary().toStringUsingUTF8(), text -> text);
      }
      readNumbers(columns.getColumnReader(wanted.getColumns().get(1)), seqnos);
      readNumbers(columns.getColumnReader(wanted.getColumns().get(2)), rowIds);
    }
  }

  private static void readNumbers(ColumnReader column, long[] numbers) {
    for (int line = 0; line < numbers.length; line++, column.consume()) {
      numbers[line] = column.getLong();
    }
  }

  public boolean hasLinesBetween(long first, long last) {
    return Arrays.stream(seqnos).anyMatch(seqno -> seqno >= first && seqno <= last);
  }

  /** Whether a line is an insert, a delete or an update of one of these transactions. */
  public boolean isChangeBetween(int line, long first, long last) {
    return seqnos[line] >= first && seqnos[line] <= last && !ops[line].equals("T");
  }

  public long rowId(int line) {
    return rowIds[line];
  }

  /** Returns a change with its values. */
  public TypedRow withValues(int line, TypedRow values) {
    String op = ops[line];
    return new TypedRow(
        TypedRow.Operation.ofLetter(op.charAt(0)),
        seqnos[line],
        StagingReader.columnsSetBy(op),
        values.values());
  }
}
