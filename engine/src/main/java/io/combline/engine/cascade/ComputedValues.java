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
 * row's old values, and trusts the source's answers only if that gives the value in the copy.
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
      // Rows with the same inputs share a question, whose number this has.
      Map<List<@Nullable Object>, Integer> questions = new LinkedHashMap<>();
      int[] before = new int[rows.size()];
      int[] after = new int[rows.size()];
      for (int i = 0; i < rows.size(); i++) {
        before[i] = ask(column, rows.get(i), Map.of(), questions);
        after[i] = ask(column, rows.get(i), completed.get(i), questions);
      }
      List<@Nullable Object> answers = column.evaluate(new ArrayList<>(questions.keySet()));
      int id = column.id();
      for (int i = 0; i < rows.size(); i++) {
        if (!Objects.equals(stored.apply(id, answers.get(before[i])), valueOf(id, rows.get(i)))) {
          throw new RowFilter.UndecidedException();
        }
        completed.get(i).put(id, stored.apply(id, answers.get(after[i])));
      }
    }
    return completed;
  }

  private int ask(
      ComputedColumn column,
      @Nullable Object[] row,
      Map<Integer, @Nullable Object> assigned,
      Map<List<@Nullable Object>, Integer> questions) {
    List<@Nullable Object> inputs = new ArrayList<>();
    column.inputs().forEach(id -> inputs.add(assigned.getOrDefault(id, valueOf(id, row))));
    return questions.computeIfAbsent(inputs, unused -> questions.size());
  }

  private @Nullable Object valueOf(int id, @Nullable Object[] row) {
    return row[layout.columns().indexOf(id)];
  }
}
