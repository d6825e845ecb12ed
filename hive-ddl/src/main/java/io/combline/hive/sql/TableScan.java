package io.combline.hive.sql;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * The rows that a query takes from one staging or base table.
 *
 * @param filter a condition on them; empty for all
 * @param base64 whether binary values are text there
 * @param values one for each field of the query
 */
public record TableScan(String table, String filter, boolean base64, List<FieldMapping> values) {
  /**
   * Digits that follow each other in a partial row's mask.
   *
   * @param position of the first, from 1; 0 for fields that no line sets
   */
  public record MaskRun(int position, int length) {}

  public TableScan {
    values = List.copyOf(values);
  }

  /** Where the digits for the query's fields are, in as few pieces as can be. */
  public List<MaskRun> maskRuns() {
    List<MaskRun> runs = new ArrayList<>();
    for (FieldMapping value : values) {
      MaskRun last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
      if (last != null
          && value.position() == (last.position() == 0 ? 0 : last.position() + last.length())) {
        runs.set(runs.size() - 1, new MaskRun(last.position(), last.length() + 1));
      } else {
        runs.add(new MaskRun(value.position(), 1));
      }
    }
    return runs;
  }

  /**
   * Maps the fields of the newest schema to those of a stored one, by column id.
   *
   * @param naming gives a stored field the name that it has in the table
   */
  public static List<FieldMapping> map(
      List<StoredField> fields,
      TableSchema newest,
      TableSchema stored,
      UnaryOperator<StoredField> naming) {
    List<Integer> storedIds = stored.columns().stream().map(Column::id).toList();
    return fields.stream()
        .map(
            field -> {
              int index = storedIds.indexOf(field.columnId());
              if (index < 0) {
                return FieldMapping.filled(field, newest.column(field.columnId()));
              }
              Column column = stored.columns().get(index);
              if (field.raw() && !column.type().mayNeedRaw()) {
                return new FieldMapping(field, null, null, index + 1);
              }
              StoredField from = field.raw() ? StoredField.rawOf(column) : StoredField.of(column);
              return new FieldMapping(field, naming.apply(from), null, index + 1);
            })
        .toList();
  }
}
