package io.combline.hdfs.staging;

import io.combline.core.model.StoredRow;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextValues;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads the lines that a {@link CsvStagingFile} wrote. */
public final class StagingReader {
  public static final int LEADING_FIELDS = 3;

  private StagingReader() {}

  public static BufferedReader lines(InputStream in) {
    return new BufferedReader(new InputStreamReader(in, StandardCharsets.UTF_8));
  }

  public static long read(InputStream in, TableSchema table, Consumer<StoredRow> rows)
      throws IOException {
    int width = table.columns().size();
    int[] rawPlaces = table.rawCandidates().stream().mapToInt(table.columns()::indexOf).toArray();
    BoundedLines lines = new BoundedLines(in);
    long count = 0;
    for (String line = lines.next(); line != null; line = lines.next()) {
      List<@Nullable String> fields = split(line, Integer.MAX_VALUE);
      @Nullable String[] values = new String[width];
      for (int i = 0; i < width; i++) {
        values[i] = fields.get(LEADING_FIELDS + i);
      }
      for (int i = 0; LEADING_FIELDS + width + i < fields.size(); i++) {
        String raw = fields.get(LEADING_FIELDS + width + i);
        if (raw != null) {
          values[rawPlaces[i]] = raw;
        }
      }
      String op = String.valueOf(fields.get(0));
      rows.accept(
          new StoredRow(
              op.charAt(0), Long.parseLong(String.valueOf(fields.get(1))), mask(op), values));
      count++;
    }
    return count;
  }

  private static boolean[] mask(String op) {
    boolean[] set = op.length() == 1 ? StoredRow.WHOLE : new boolean[op.length() - 1];
    for (int i = 0; i < set.length; i++) {
      set[i] = op.charAt(i + 1) == '1';
    }
    return set;
  }

  public static void push(StoredRow row, TableSchema table, RowSink sink) {
    switch (row.op()) {
      case 'I' -> sink.beginInsert();
      case 'D' -> sink.beginDelete();
      default -> sink.beginUpdate(row.set());
    }
    for (int i = 0; i < row.values().length; i++) {
      TextValues.push(table.columns().get(i).type(), row.values()[i], sink);
    }
    sink.endRow();
  }

  /** The first fields of a line, unescaped. */
  public static List<@Nullable String> split(String line, int most) {
    List<@Nullable String> fields = new ArrayList<>();
    int escape = line.indexOf('\\');
    for (int from = 0; from <= line.length() && fields.size() < most; ) {
      int end = endOfField(line, from);
      if (escape < 0 || escape > end) {
        fields.add(line.substring(from, end));
      } else if (line.startsWith("\\N", from)) {
        fields.add(null);
        escape = line.indexOf('\\', end);
      } else {
        StringBuilder text = new StringBuilder();
        end = unescape(line, from, text);
        fields.add(text.toString());
        escape = line.indexOf('\\', end);
      }
      from = end + 1;
    }
    return fields;
  }

  private static int endOfField(String line, int from) {
    int end = line.indexOf(LineBuffer.SEPARATOR, from);
    return end < 0 ? line.length() : end;
  }

  /** Gives the field's end. */
  private static int unescape(String line, int from, StringBuilder text) {
    int at = from;
    for (; at < line.length() && line.charAt(at) != LineBuffer.SEPARATOR; at++) {
      char next = line.charAt(at);
      if (next == '\\') {
        char escaped = line.charAt(++at);
        next = escaped == 'n' ? '\n' : escaped == 'r' ? '\r' : escaped;
      }
      text.append(next);
    }
    return at;
  }
}
