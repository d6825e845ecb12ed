package io.combline.engine;

import io.combline.core.model.Column;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A table's rows in some columns, as the simulation's oracle has them. It shares no code with the
 * product's readers.
 */
final class Rows {
  static final String NULL = "\\N";

  private final TableSchema schema;

  /** The rows of a table with a key, which is its first column. */
  private final Map<String, List<String>> rows = new HashMap<>();

  /** How often a table without a key has each row. */
  private final Map<List<String>, Integer> counts = new HashMap<>();

  Rows(TableSchema schema) {
    this.schema = schema;
  }

  TableSchema schema() {
    return schema;
  }

  /** Reads a file set as a live view does: all files in its folders, up to a seqno. */
  static Rows of(MemoryFiles files, long tableId, TableFileSet fileSet, long seqno) {
    Rows rows = new Rows(fileSet.schema());
    for (Part part : fileSet.parts()) {
      TableSchema written = fileSet.version(part.version()).schema();
      files
          .below(Folder.part(tableId, part.version(), part.id()).path())
          .values()
          .forEach(file -> rows.applyFile(file, written, seqno));
    }
    List<Segment> segments = new ArrayList<>(fileSet.segments());
    segments.sort(Comparator.comparingInt(Segment::version));
    for (Segment segment : segments) {
      TableSchema written = fileSet.version(segment.version()).schema();
      files.below(Folder.segment(tableId, segment.version(), segment.id()).path()).values().stream()
          .sorted(Comparator.comparingLong(file -> Long.parseLong(file.lines().get(0)[1])))
          .forEach(file -> rows.applyFile(file, written, seqno));
    }
    return rows;
  }

  /** Applies lines of the form op, seqno, line number, values. */
  void applyFile(MemoryFiles.File file, TableSchema written, long throughSeqno) {
    for (String[] line : file.lines()) {
      if (Long.parseLong(line[1]) <= throughSeqno) {
        apply(line[0], written, Arrays.asList(line).subList(3, line.length));
      }
    }
  }

  /**
   * @param op I, D, or U followed by a 1 for each column that it sets and a 0 for each other
   */
  void apply(String op, TableSchema written, List<String> values) {
    List<String> row = project(written, values);
    if (schema.key().isEmpty()) {
      counts.merge(
          row, op.equals("I") ? 1 : -1, (one, other) -> one + other == 0 ? null : one + other);
      return;
    }
    String key = row.get(0);
    if (op.equals("I")) {
      rows.put(key, row);
    } else if (op.equals("D")) {
      rows.remove(key);
    } else if (rows.containsKey(key)) {
      List<String> updated = new ArrayList<>(rows.get(key));
      for (int i = 0; i < row.size(); i++) {
        int place = placeIn(written, schema.columns().get(i));
        if (place >= 0 && op.charAt(1 + place) == '1') {
          updated.set(i, row.get(i));
        }
      }
      rows.put(key, updated);
    }
  }

  private List<String> project(TableSchema written, List<String> values) {
    if (written == schema) {
      return values;
    }
    List<String> row = new ArrayList<>();
    for (Column column : schema.columns()) {
      int place = placeIn(written, column);
      row.add(place < 0 ? Objects.requireNonNullElse(column.fill(), NULL) : values.get(place));
    }
    return row;
  }

  private static int placeIn(TableSchema table, Column column) {
    for (int i = 0; i < table.columns().size(); i++) {
      if (table.columns().get(i).id() == column.id()) {
        return i;
      }
    }
    return -1;
  }

  /** The same rows under another name, or with added or dropped columns. */
  Rows as(TableSchema changed) {
    Rows result = new Rows(changed);
    rows.values().forEach(row -> result.apply("I", schema, row));
    counts.forEach(
        (row, count) -> result.counts.merge(result.project(schema, row), count, Integer::sum));
    result.counts.values().removeIf(count -> count == 0);
    return result;
  }

  boolean hasKey(String key) {
    return rows.containsKey(key);
  }

  int size() {
    return rows.size() + counts.values().stream().mapToInt(count -> count).sum();
  }

  /** In a fixed order. A row that was deleted more often than inserted shows as such. */
  List<List<String>> list() {
    List<List<String>> all = new ArrayList<>(rows.values());
    counts.forEach(
        (row, count) ->
            all.addAll(
                count < 0 ? List.of(List.of("deleted twice")) : Collections.nCopies(count, row)));
    all.sort(Rows::compare);
    return all;
  }

  private static int compare(List<String> one, List<String> other) {
    int order = Integer.compare(one.size(), other.size());
    for (int i = 0; order == 0 && i < one.size(); i++) {
      order = one.get(i).compareTo(other.get(i));
    }
    return order;
  }

  static void push(List<String> values, RowSink sink) {
    for (String value : values) {
      if (value.equals(NULL)) {
        sink.nullValue();
      } else {
        sink.raw(value);
      }
    }
    sink.endRow();
  }
}
