package io.combline.cli.output;

import io.combline.engine.verify.ComparisonResult;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Formats what {@code verify} prints about one table. */
public final class ComparisonReport {
  private static final int SHOWN_DIFFERENCES = 100;

  private ComparisonReport() {}

  public static List<String> lines(String source, ComparisonResult result) {
    String table =
        source + ": " + result.name() + result.target().map(name -> " in " + name).orElse("");
    String counts =
        rows(result.rows())
            + " compared"
            + (result.changing() == 0
                ? ""
                : ", %,d left out because they were changing".formatted(result.changing()));
    List<String> lines = new ArrayList<>();
    if (result.obstacle() != null) {
      lines.add(table + " cannot be compared: " + result.obstacle());
    } else if (result.equal()) {
      lines.add(table + " is equal (" + counts + ")");
    } else {
      lines.add("%s DIFFERS in %s (%s)".formatted(table, rows(result.differing()), counts));
      result.differences().stream()
          .limit(SHOWN_DIFFERENCES)
          .forEach(one -> lines.add("  " + key(result, one) + ": " + describe(one)));
      if (result.differing() > SHOWN_DIFFERENCES) {
        lines.add("  and %,d more".formatted(result.differing() - SHOWN_DIFFERENCES));
      }
    }
    return lines.stream().map(TextTable::escapeControls).toList();
  }

  private static String rows(long count) {
    return "%,d %s".formatted(count, count == 1 ? "row" : "rows");
  }

  private static String key(ComparisonResult result, ComparisonResult.Difference difference) {
    List<String> columns = result.keyColumns();
    return columns.isEmpty()
        ? "(" + difference.key().get(0) + ")"
        : IntStream.range(0, columns.size())
            .mapToObj(i -> columns.get(i) + "=" + difference.key().get(i))
            .collect(Collectors.joining(", "));
  }

  private static String describe(ComparisonResult.Difference difference) {
    if (difference.inCopy() == 0) {
      return "missing from the copy";
    }
    if (difference.inSource() == 0) {
      return "not in the source";
    }
    if (difference.inSource() != difference.inCopy()) {
      return "%,d in the source, %,d in the copy"
          .formatted(difference.inSource(), difference.inCopy());
    }
    return "differs in " + String.join(", ", difference.columns());
  }
}
