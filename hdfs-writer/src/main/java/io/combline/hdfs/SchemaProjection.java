package io.combline.hdfs;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedValues;
import io.combline.core.model.ValueConversion;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.data.ValueChecksum;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives the rows of an older version the table's newest columns, as the live view does. A dropped
 * column is left out, an added one gets its fill, and a widened one gets its new type.
 */
public final class SchemaProjection {
  private static final int ADDED = -1;

  private interface Conversion {
    @Nullable Object apply(@Nullable Object value, ColumnType from, ColumnType to);
  }

  private final Conversion conversion;
  private final List<Column> before;
  private final List<Column> after;
  private final boolean needed;

  /** This has the position that each of the newest columns had in the older version. */
  private final int[] oldPlaces;

  private final @Nullable Object[] fills;

  /**
   * @param longValues how the rows' own long values were read, which long fills have to match
   */
  SchemaProjection(TableSchema old, TableSchema newest, LongValues longValues) {
    this(old, newest, longValues, TypedValues::widen);
  }

  /** Returns a projection for a history's lines, whose columns may since have got any type. */
  public static SchemaProjection acrossCopies(TableSchema old, TableSchema newest) {
    return new SchemaProjection(old, newest, LongValues.WHOLE, ValueConversion::convert);
  }

  private SchemaProjection(
      TableSchema old, TableSchema newest, LongValues longValues, Conversion conversion) {
    this.conversion = conversion;
    this.before = old.columns();
    this.after = newest.columns();
    this.needed = !old.storedLike(newest);
    List<Integer> ids = before.stream().map(Column::id).toList();
    this.oldPlaces = after.stream().mapToInt(column -> ids.indexOf(column.id())).toArray();
    this.fills = new Object[oldPlaces.length];
    for (int i = 0; i < fills.length; i++) {
      Object fill = oldPlaces[i] == ADDED ? after.get(i).fillValue() : null;
      fills[i] = longValues == LongValues.WHOLE ? fill : ValueChecksum.ifLong(fill);
    }
  }

  public TypedRow apply(TypedRow row) {
    if (!needed) {
      return row;
    }
    boolean partial = row.isPartial();
    boolean[] set = partial ? new boolean[oldPlaces.length] : row.set();
    @Nullable Object[] values = new Object[oldPlaces.length];
    for (int i = 0; i < values.length; i++) {
      int place = oldPlaces[i];
      if (place == ADDED) {
        // An update from before the column was added does not set it.
        values[i] = partial ? null : fills[i];
      } else {
        values[i] =
            conversion.apply(row.values()[place], before.get(place).type(), after.get(i).type());
        if (partial) {
          set[i] = row.set()[place];
        }
      }
    }
    return new TypedRow(row.operation(), row.seqno(), set, values);
  }
}
