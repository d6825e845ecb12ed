package io.combline.iceberg.table;

import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/**
 * Says which field of an Iceberg schema holds which column of the source.
 *
 * @param columnIds as in {@link TableStamp}
 */
public record TableLayout(Schema schema, List<Integer> columnIds) {
  /** Returns the field of a column, or with a negative id its raw field. */
  Optional<Types.NestedField> field(int columnId) {
    int place = columnIds.indexOf(columnId);
    return place < 0 ? Optional.empty() : Optional.of(schema.columns().get(place));
  }
}
