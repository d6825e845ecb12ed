package io.combline.cli.output;

import io.combline.workflows.verify.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What {@code verify} prints about one table. */
public final class VerdictReport {
  private static final int SHOWN_DIFFERENCES = 100;

  private VerdictReport() {}

  public static List<String> lines(String source, Verdict verdict) {
    String table =
        source + ": " + verdict.name() + verdict.target().map(name -> " in " + name).orElse("");
    String counts =
        "%,d rows compared".formatted(verdict.rows())
            + (verdict.changing() == 0
                ? ""
                : ", %,d left out because they were changing".formatted(verdict.changing()));
    List<String> lines = new ArrayList<>();
    if (verdict.obstacle() != null) {
      lines.add(table + " cannot be compared: " + verdict.obstacle());
    } else if (verdict.equal()) {
      lines.add(table + " is equal (" + counts + ")");
    } else {
      lines.add("%s DIFFERS in %,d rows (%s)".formatted(table, verdict.differing(), counts));
      verdict.differences().stream()
          .limit(SHOWN_DIFFERENCES)
          .forEach(one -> lines.add("  " + key(verdict, one) + ": " + describe(one)));
      if (verdict.differing() > SHOWN_DIFFERENCES) {
        lines.add("  and %,d more".formatted(verdict.differing() - SHOWN_DIFFERENCES));
      }
    }
    return lines.stream().map(TextTable::visible).toList();
  }

  private static String key(Verdict verdict, Verdict.Difference difference) {
    List<String> columns = verdict.keyColumns();
    return columns.isEmpty()
        ? "(" + difference.key().get(0) + ")"
        : IntStream.range(0, columns.size())
            .mapToObj(i -> columns.get(i) + "=" + difference.key().get(i))
            .collect(Collectors.joining(", "));
  }

  private static String describe(Verdict.Difference difference) {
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
