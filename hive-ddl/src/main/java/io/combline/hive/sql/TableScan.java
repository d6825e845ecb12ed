package io.combline.hive.sql;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a query reads from one staging table, base table or subquery.
 *
 * @param filter a condition on the rows, or empty text to read all
 * @param base64 whether the table has binary values as base64 text
 * @param mappings where each field of the query comes from
 * @param keyRanges those of the parts that it reads, if the query is to state them
 */
public record TableScan(
    String table,
    String filter,
    boolean base64,
    List<FieldMapping> mappings,
    @Nullable KeyRanges keyRanges) {
  /**
   * A run of neighbouring digits in a partial row's op, which says which columns the row sets.
   *
   * @param position the first digit's position, from 1; or 0 for fields that this table lacks
   */
  public record MaskRun(int position, int length) {}

  public TableScan {
    mappings = List.copyOf(mappings);
  }

  public TableScan(String table, String filter, boolean base64, List<FieldMapping> mappings) {
    this(table, filter, base64, mappings, null);
  }

  public TableScan withKeyRanges(KeyRanges ranges) {
    return new TableScan(table, filter, base64, mappings, ranges);
  }

  public boolean hasKeyRanges() {
    return keyRanges != null;
  }

  /** Says where the digits for the query's fields are in an op, in as few runs as possible. */
  public List<MaskRun> maskRuns() {
    List<MaskRun> runs = new ArrayList<>();
    for (FieldMapping mapping : mappings) {
      MaskRun last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
      if (last != null
          && mapping.position() == (last.position() == 0 ? 0 : last.position() + last.length())) {
        runs.set(runs.size() - 1, new MaskRun(last.position(), last.length() + 1));
      } else {
        runs.add(new MaskRun(mapping.position(), 1));
      }
    }
    return runs;
  }

  /**
   * Maps the fields of the newest schema to those of a stored one, by column id.
   *
   * @param naming gives a stored field the name and the type that it has in the table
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

  /** Whether a field's value must be decoded from base64. */
  public boolean hasAsBase64(FieldMapping mapping) {
    StoredField from = mapping.from();
    return base64 && from != null && from.isBinary();
  }
}
