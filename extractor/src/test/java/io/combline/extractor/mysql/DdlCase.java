package io.combline.extractor.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.testing.MemorySink;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One line of a file in {@code resources/ddl}: some statements, and their effect on the tables.
 *
 * <p>The lines {@code given:}, {@code when:} and {@code then:} are templates for the cases below
 * them, in which {@code $1} stands for a case's first cell. A case that starts with {@code MySQL:}
 * or {@code MariaDB:} holds only for that server.
 *
 * <p>An effect lists each table that changed: {@code copy t} if it must be copied again, {@code
 * drop t} if it is gone, or else its columns. There {@code *} marks the key, {@code !} is NOT NULL,
 * {@code = x} is the value that old rows get, and {@link KeyOutlines} spells the foreign keys. A
 * last cell that starts with "copy" is the whole effect, whatever the template says.
 */
record DdlCase(String line, List<String> given, List<String> when, String effect) {
  private static final List<String> FILES =
      List.of("definitions", "alterations", "widenings", "renames", "statements", "foreign-keys");
  private static final Pattern CELL = Pattern.compile("\\$(\\d)");

  static List<DdlCase> of(String flavor) {
    List<DdlCase> cases = new ArrayList<>();
    Map<String, String> templates = new HashMap<>();
    for (String line : FILES.stream().flatMap(DdlCase::lines).toList()) {
      String label = line.matches("\\w+: .*") ? line.substring(0, line.indexOf(':')) : "";
      String rest = line.substring(label.isEmpty() ? 0 : label.length() + 2);
      if (Set.of("given", "when", "then").contains(label)) {
        templates.put(label, rest);
      } else if (label.isEmpty() || label.equals(flavor)) {
        String[] cells = rest.split(" +\\| ", -1);
        String last = cells[cells.length - 1];
        cases.add(
            new DdlCase(
                rest,
                List.of(fill(templates.get("given"), cells).split("; ", -1)),
                List.of(fill(templates.get("when"), cells).split("; ", -1)),
                last.startsWith("copy") ? last : fill(templates.get("then"), cells)));
      }
    }
    return cases;
  }

  /** Returns the lines of a file of cases, without comments and blank lines. */
  static Stream<String> lines(String file) {
    try (InputStream in = DdlCase.class.getResourceAsStream("/ddl/" + file + ".txt")) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith("#"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String fill(String template, String[] cells) {
    return CELL.matcher(template)
        .replaceAll(cell -> Matcher.quoteReplacement(cells[Integer.parseInt(cell.group(1)) - 1]));
  }

  /** Runs the statements under test, and describes what they did to a sink's tables. */
  static String effectOf(Runnable statements, MemorySink sink) {
    Map<String, String> before = outlines(sink);
    statements.run();
    Map<String, String> after = outlines(sink);
    Set<String> names = new TreeSet<>(before.keySet());
    names.addAll(after.keySet());
    names.removeIf(name -> after.getOrDefault(name, "").equals(before.get(name)));
    return names.isEmpty()
        ? "nothing"
        : names.stream()
            .map(name -> after.getOrDefault(name, "drop " + name))
            .collect(joining("; "));
  }

  private static Map<String, String> outlines(MemorySink sink) {
    Map<String, String> outlines = new TreeMap<>();
    sink.tables.forEach((name, table) -> outlines.put(name.table(), outline(table.schema())));
    sink.waiting.forEach(name -> outlines.put(name.table(), "copy " + name.table()));
    return outlines;
  }

  private static String outline(TableSchema table) {
    return table.columns().stream()
            .map(
                column ->
                    (table.key().contains(column.id()) ? "*" : "")
                        + column.name()
                        + " "
                        + type(column)
                        + (column.fill() == null ? "" : " = '" + column.fill() + "'"))
            .collect(joining(", ", table.name().table() + "(", ")"))
        + KeyOutlines.of(table).stream().map(key -> " " + key).collect(joining());
  }

  /** Leaves out display widths, which only MariaDB's catalog shows, and the usual character set. */
  static String type(Column column) {
    String charset = ColumnTraits.of(column).charset();
    return column.sourceType().replaceFirst("^(\\w*int|year)\\(\\d+\\)", "$1")
        + (charset.matches("|utf8mb4") ? "" : " " + charset)
        + (column.nullable() ? "" : "!");
  }

  @Override
  public String toString() {
    return line;
  }
}
