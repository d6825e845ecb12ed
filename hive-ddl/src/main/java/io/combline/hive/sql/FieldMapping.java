package io.combline.hive.sql;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TimeText;
import org.jspecify.annotations.Nullable;

/**
 * Where a field's value comes from in rows of an older layout.
 *
 * @param from the field that has it there; null if there is none
 * @param fill the value then, as staging text; null for NULL
 * @param position of the column in a partial row's mask, from 1; 0 if there is none
 */
public record FieldMapping(
    StoredField field, @Nullable StoredField from, @Nullable String fill, int position) {

  /** For rows from before the field's column was added. */
  public static FieldMapping filled(StoredField field, Column column) {
    String fill = column.fill();

    if (fill == null || column.hasRawFill() != field.raw()) {
      return new FieldMapping(field, null, null, 0);
    }
    return new FieldMapping(field, null, field.timeAsText() ? TimeText.canonical(fill) : fill, 0);
  }

  public boolean present() {
    return from != null;
  }

  public boolean hasFill() {
    return fill != null;
  }

  /** Hive's optimizer keeps constants as decimals, which have no -0, NaN or infinities. */
  public boolean fillIsNoDecimal() {
    return field.floating() && fill != null && fill.matches("-0(\\.0*)?|NaN|-?Infinity");
  }

  public boolean unchanged() {
    return field.equals(from);
  }

  public boolean converted() {
    return from != null && !from.type().equals(field.type());
  }

  /** Hive 3's vectorized cast of a short decimal forgets to scale it. */
  public boolean castsDirectly() {
    return from != null
        && from.numeric()
        && field.numeric()
        && from.type().kind() != ColumnType.Kind.DECIMAL;
  }

  /** Whether the text of a date becomes that of a time. */
  public boolean gainsMidnight() {
    return from != null
        && from.timeAsText()
        && from.shown().kind() == ColumnType.Kind.DATE
        && field.shown().kind() == ColumnType.Kind.TIMESTAMP;
  }
}
