package io.combline.cli.output;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.combline.core.ComblineException;
import io.combline.core.util.Csv;
import io.combline.hive.session.HiveRows;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The ways to print a query's result. None holds more than a few rows in memory. */
public enum ResultFormat {
  TABLE,
  CSV,
  JSONL;

  static final int ROWS_PER_FLUSH = 1000;

  public void print(HiveRows rows, PrintWriter out) throws SQLException {
    List<String> names = rows.names();
    switch (this) {
      case TABLE -> {
        TextTable table = new TextTable(out, names, i -> rows.kind(i) == HiveRows.Kind.NUMBER);
        forEach(
            rows,
            out,
            () -> table.add(cells(names, i -> Objects.requireNonNullElse(rows.text(i), "NULL"))));
        table.finish();
      }
      case CSV -> {
        out.println(String.join(",", cells(names, i -> Csv.field(names.get(i)))));
        forEach(
            rows,
            out,
            () -> out.println(String.join(",", cells(names, i -> Csv.field(rows.text(i))))));
      }
      case JSONL -> {
        List<String> keys = cells(names, i -> quoted(names.get(i)) + ":");
        IntFunction<String> member = i -> keys.get(i) + json(rows.kind(i), rows.text(i));
        forEach(rows, out, () -> out.println("{" + String.join(",", cells(names, member)) + "}"));
      }
    }
    flush(out);
  }

  private static List<String> cells(List<String> names, IntFunction<String> cell) {
    return IntStream.range(0, names.size()).mapToObj(cell).toList();
  }

  private static void forEach(HiveRows rows, PrintWriter out, Runnable print) throws SQLException {
    for (long count = 1; rows.next(); count++) {
      print.run();
      if (count % ROWS_PER_FLUSH == 0) {
        flush(out);
      }
    }
  }

  /** Flushes the output, and throws if any of it could not be written. */
  public static void flush(PrintWriter out) {
    if (out.checkError()) {
      throw closedOutput();
    }
  }

  static ComblineException closedOutput() {
    return ComblineException.outside(
        "Cannot write the whole result: the output is closed or full.", null);
  }

  static String json(HiveRows.Kind kind, @Nullable String text) {
    if (text == null) {
      return "null";
    }
    // JSON has no numbers for NaN and the infinities.
    boolean bare =
        kind == HiveRows.Kind.BOOLEAN
            || (kind == HiveRows.Kind.NUMBER && Character.isDigit(text.charAt(text.length() - 1)));
    return bare ? text : quoted(text);
  }

  static String quoted(String text) {
    StringBuilder json = new StringBuilder(text.length() + 2).append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, json);
    return json.append('"').toString();
  }
}
