package io.combline.cli.output;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Prints aligned columns. The first rows set the widths, so that any number of rows can follow
 * without being buffered.
 */
public final class TextTable {
  private static final int MEASURED_ROWS = 1000;

  /** A longer value pushes its own line to the right, and no other. */
  private static final int MAX_WIDTH = 80;

  private final PrintWriter out;
  private final IntPredicate rightAligned;
  private final int[] widths;
  private final List<List<String>> buffered = new ArrayList<>();
  private boolean measuring = true;

  public TextTable(PrintWriter out, List<String> headings, IntPredicate rightAligned) {
    this.out = out;
    this.rightAligned = rightAligned;
    this.widths = new int[headings.size()];
    add(headings);
  }

  /**
   * Escapes control characters, so that the text stays on its line and cannot send commands to a
   * terminal.
   */
  public static String escapeControls(String text) {
    StringBuilder shown = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char next = text.charAt(i);
      switch (next) {
        case '\n' -> shown.append("\\n");
        case '\r' -> shown.append("\\r");
        case '\t' -> shown.append("\\t");
        default ->
            shown.append(Character.isISOControl(next) ? "\\x%02x".formatted((int) next) : next);
      }
    }
    return shown.toString();
  }

  public void add(List<String> values) {
    List<String> cells = values.stream().map(TextTable::escapeControls).toList();
    if (!measuring) {
      print(cells);
      return;
    }
    for (int i = 0; i < widths.length; i++) {
      widths[i] = Math.max(widths[i], Math.min(MAX_WIDTH, width(cells.get(i))));
    }
    buffered.add(cells);
    if (buffered.size() > MEASURED_ROWS) {
      finish();
    }
  }

  public void finish() {
    measuring = false;
    buffered.forEach(this::print);
    buffered.clear();
  }

  private void print(List<String> cells) {
    StringBuilder line = new StringBuilder();
    int pendingSpaces = 0;
    for (int i = 0; i < widths.length; i++) {
      String cell = cells.get(i);
      int padding = Math.max(0, widths[i] - width(cell));
      pendingSpaces += rightAligned.test(i) ? padding : 0;
      if (!cell.isEmpty()) {
        line.append(" ".repeat(pendingSpaces)).append(cell);
        pendingSpaces = 0;
      }
      pendingSpaces += 2 + (rightAligned.test(i) ? 0 : padding);
    }
    out.println(line);
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
