package io.combline.engine.cascade;

import io.combline.core.cascade.ComputedColumn;
import io.combline.core.model.RowFilter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Works out the generated columns of the rows that an edit sets. It also computes each from the
 * row's old values, and trusts the source's results only if that gives the value in the copy.
 *
 * @param stored turns a column's value into what the table stores, by the column's id
 */
record ComputedValues(
    List<ComputedColumn> columns,
    IndexLayout layout,
    BiFunction<Integer, @Nullable Object, @Nullable Object> stored) {

  /** Returns the edit's assignments for each row, with those of the generated columns. */
  List<Map<Integer, @Nullable Object>> complete(
      List<@Nullable Object[]> rows, Map<Integer, @Nullable Object> assignments) {
    List<Map<Integer, @Nullable Object>> completed = new ArrayList<>();
    rows.forEach(row -> completed.add(new HashMap<>(assignments)));
    for (ComputedColumn column : columns) {
      // Each distinct list of inputs is evaluated once. This map has its index among the results.
      Map<List<@Nullable Object>, Integer> distinctInputs = new LinkedHashMap<>();
      int[] before = new int[rows.size()];
      int[] after = new int[rows.size()];
      for (int i = 0; i < rows.size(); i++) {
        before[i] = indexOfInputs(column, rows.get(i), Map.of(), distinctInputs);
        after[i] = indexOfInputs(column, rows.get(i), completed.get(i), distinctInputs);
      }
      List<@Nullable Object> results = column.evaluate(new ArrayList<>(distinctInputs.keySet()));
      int id = column.id();
      for (int i = 0; i < rows.size(); i++) {
        if (!Objects.equals(stored.apply(id, results.get(before[i])), valueOf(id, rows.get(i)))) {
          throw new RowFilter.UndecidedException();
        }
        completed.get(i).put(id, stored.apply(id, results.get(after[i])));
      }
    }
    return completed;
  }

  private int indexOfInputs(
      ComputedColumn column,
      @Nullable Object[] row,
      Map<Integer, @Nullable Object> assigned,
      Map<List<@Nullable Object>, Integer> distinctInputs) {
    List<@Nullable Object> inputs = new ArrayList<>();
    column.inputs().forEach(id -> inputs.add(assigned.getOrDefault(id, valueOf(id, row))));
    return distinctInputs.computeIfAbsent(inputs, unused -> distinctInputs.size());
  }

  private @Nullable Object valueOf(int id, @Nullable Object[] row) {
    return row[layout.columns().indexOf(id)];
  }
}
