package io.combline.cli.output;

import static java.util.stream.Collectors.joining;

import io.combline.changes.RowChange;
import io.combline.changes.output.OutputColumn;
import io.combline.changes.output.OutputColumns;
import io.combline.core.model.TypedValues;
import io.combline.core.util.Csv;
import io.combline.hive.session.HiveRows;
import java.io.PrintWriter;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Prints a line for each change, with the values as {@link ResultFormat} prints Hive's. */
final class TextChangeWriter implements ChangeWriter {
  private final PrintWriter out;
  private final Function<RowChange, String> line;
  private long count;

  private TextChangeWriter(PrintWriter out, Function<RowChange, String> line) {
    this.out = out;
    this.line = line;
  }

  static ChangeWriter jsonl(OutputColumns output, PrintWriter out) {
    List<OutputColumn> columns = output.list(Set.of());
    List<String> keys =
        columns.stream().map(column -> ResultFormat.quoted(column.name()) + ":").toList();
    return new TextChangeWriter(
        out,
        change -> {
          String start =
              "{\"op\":\"" + change.kind() + "\",\"seqno\":" + change.seqno() + ",\"row\":{";
          StringJoiner members = new StringJoiner(",", start, "}}");
          for (int i = 0; i < keys.size(); i++) {
            Object value = columns.get(i).valueIn(change.values());
            members.add(keys.get(i) + ResultFormat.json(kind(value), text(value)));
          }
          return members.toString();
        });
  }

  static ChangeWriter csv(OutputColumns output, PrintWriter out) {
    List<OutputColumn> columns = output.list(Set.of("op", "seqno"));
    out.println("op,seqno," + columns.stream().map(OutputColumn::name).collect(joining(",")));
    return new TextChangeWriter(
        out,
        change ->
            columns.stream()
                .map(column -> Csv.field(text(column.valueIn(change.values()))))
                .collect(joining(",", change.kind() + "," + change.seqno() + ",", "")));
  }

  private static HiveRows.Kind kind(@Nullable Object value) {
    if (value instanceof Boolean) {
      return HiveRows.Kind.BOOLEAN;
    }
    return value instanceof Number ? HiveRows.Kind.NUMBER : HiveRows.Kind.TEXT;
  }

  private static @Nullable String text(@Nullable Object value) {
    if (value == null) {
      return null;
    }
    String text = TypedValues.text(value);
    int end = text.length();
    // Hive leaves out the zeros at the end of a fraction of a second.
    if (value instanceof LocalDateTime time && !time.equals(time.withNano(0))) {
      while (text.charAt(end - 1) == '0') {
        end--;
      }
    }
    return text.substring(0, end);
  }

  @Override
  public void write(RowChange change) {
    out.println(line.apply(change));
    if (++count % ResultFormat.ROWS_PER_FLUSH == 0) {
      ResultFormat.flush(out);
    }
  }

  @Override
  public void finish() {
    ResultFormat.flush(out);
  }
}
