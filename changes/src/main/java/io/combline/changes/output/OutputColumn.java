package io.combline.changes.output;

import io.combline.core.model.ColumnType;
import io.combline.core.model.RawValue;
import org.jspecify.annotations.Nullable;

/**
 * One column of the output.
 *
 * @param place the position of its value in a row of the table
 * @param raw whether it has the text of the values that Hive cannot hold
 */
public record OutputColumn(String name, ColumnType type, int place, boolean raw) {
  public @Nullable Object valueIn(@Nullable Object[] row) {
    if (row[place] instanceof RawValue unheld) {
      return raw ? unheld.text() : null;
    }
    return raw ? null : row[place];
  }
}
