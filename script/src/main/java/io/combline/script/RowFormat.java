package io.combline.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.changes.output.AvroRows;
import io.combline.changes.output.OutputColumn;
import io.combline.core.model.TypedValues;
import io.combline.core.util.Csv;
import java.io.BufferedWriter;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.util.List;
import java.util.Locale;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.jspecify.annotations.Nullable;

/** The formats of a batch's files. */
public enum RowFormat {
  CSV,
  AVRO;

  /** Writes some columns of a table's rows. Closing it closes its stream. */
  interface RowWriter extends Closeable {
    void write(@Nullable Object[] row) throws IOException;
  }

  RowWriter open(List<OutputColumn> columns, OutputStream out) throws IOException {
    return this == CSV ? new CsvWriter(columns, out) : new AvroWriter(columns, out);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }

  private static final class CsvWriter implements RowWriter {
    private static final String LINE_END = "\r\n";

    private final List<OutputColumn> columns;
    private final Writer out;

    CsvWriter(List<OutputColumn> columns, OutputStream stream) throws IOException {
      this.columns = columns;
      this.out = new BufferedWriter(new OutputStreamWriter(stream, UTF_8), 1 << 16);
      out.write(String.join(",", columns.stream().map(one -> Csv.field(one.name())).toList()));
      out.write(LINE_END);
    }

    @Override
    public void write(@Nullable Object[] row) throws IOException {
      for (int i = 0; i < columns.size(); i++) {
        Object value = columns.get(i).valueIn(row);
        out.write(Csv.field(value == null ? null : TypedValues.text(value)));
        out.write(i + 1 < columns.size() ? "," : LINE_END);
      }
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }

  private static final class AvroWriter implements RowWriter {
    private final AvroRows rows;
    private final DataFileWriter<GenericData.Record> file;

    AvroWriter(List<OutputColumn> columns, OutputStream out) throws IOException {
      this.rows = new AvroRows(columns);
      this.file = new DataFileWriter<>(new GenericDatumWriter<>(rows.schema()));
      file.create(rows.schema(), out);
    }

    @Override
    public void write(@Nullable Object[] row) throws IOException {
      file.append(rows.recordOf(row));
    }

    @Override
    public void close() throws IOException {
      file.close();
    }
  }
}
