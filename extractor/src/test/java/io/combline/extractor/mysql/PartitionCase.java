package io.combline.extractor.mysql;

import io.combline.extractor.testing.MemoryTable;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One line of {@code resources/ddl/partitions.txt}: some clauses of ALTER TABLE, and then the
 * numbers of the rows that remain, or "copy".
 *
 * <p>The lines {@code table:} and {@code rows:} set up the cases below them. The table also has a
 * column {@code id} with each row's number. A case that starts with {@code MySQL:} or {@code
 * MariaDB:} holds only for that server.
 *
 * @param rows the SQL literals of each row, its number first
 */
record PartitionCase(
    String columns, String partitioning, List<List<String>> rows, String clauses, String result) {
  private static final Pattern ROW = Pattern.compile("\\((.*?)\\)");
  private static final int ID = 1;

  static List<PartitionCase> of(String flavor) {
    List<PartitionCase> cases = new ArrayList<>();
    String[] table = {};
    List<List<String>> rows = List.of();
    for (String line : DdlCase.lines("partitions").toList()) {
      String label = line.matches("\\w+: .*") ? line.substring(0, line.indexOf(':')) : "";
      String[] cells = line.substring(label.isEmpty() ? 0 : label.length() + 2).split(" \\| ", -1);
      if (label.equals("table")) {
        table = cells;
      } else if (label.equals("rows")) {
        rows = numbered(cells[0]);
      } else if (label.isEmpty() || label.equals(flavor)) {
        cases.add(new PartitionCase(table[0], table[1], rows, cells[0], cells[1]));
      }
    }
    return cases;
  }

  private static List<List<String>> numbered(String text) {
    List<List<String>> rows = new ArrayList<>();
    ROW.matcher(text)
        .results()
        .forEach(row -> rows.add(List.of((rows.size() + 1 + ", " + row.group(1)).split(", ", -1))));
    return rows;
  }

  String create(String table) {
    return "CREATE TABLE %s (id INT, %s) PARTITION BY %s".formatted(table, columns, partitioning);
  }

  String insert(String table) {
    return rows.stream()
        .map(row -> "(" + String.join(", ", row) + ")")
        .collect(Collectors.joining(", ", "INSERT INTO " + table + " VALUES ", ""));
  }

  List<String> alters(String table) {
    return Stream.of(clauses.split("; ", -1))
        .map(one -> "ALTER TABLE " + table + " " + one)
        .toList();
  }

  /** Describes a table as a case's last cell does. A null stands for a table that was given up. */
  static String resultOf(MemoryTable table) {
    if (table == null || table.needsNewCopy()) {
      return "copy";
    }
    int index = table.schema().columns().indexOf(table.schema().column(ID));
    List<String> ids = table.rows().stream().map(row -> row.get(index)).sorted().toList();
    return ids.isEmpty() ? "none" : String.join(" ", ids);
  }

  @Override
  public String toString() {
    return clauses + " on " + columns;
  }
}
