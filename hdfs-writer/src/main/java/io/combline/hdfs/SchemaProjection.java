package io.combline.hdfs;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.StoredRow;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeText;
import io.combline.hdfs.parquet.LongValues;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Gives the rows of an older version today's columns, as the live view does. */
public final class SchemaProjection implements UnaryOperator<StoredRow> {
  private final List<Column> before;
  private final List<Column> after;
  private final boolean needed;

  /** Where each of today's columns was; -1 if it was added since. */
  private final int[] places;

  private final @Nullable String[] fills;

  SchemaProjection(TableSchema old, TableSchema today) {
    this.before = old.columns();
    this.after = today.columns();
    this.needed = !old.storedLike(today);
    List<Integer> ids = before.stream().map(Column::id).toList();
    this.places = after.stream().mapToInt(column -> ids.indexOf(column.id())).toArray();
    this.fills = new String[places.length];
    for (int i = 0; i < fills.length; i++) {
      fills[i] = fill(after.get(i));
    }
  }

  /** Has the values of added columns {@link LongValues abbreviated}, as the rows' own are. */
  SchemaProjection abbreviating() {
    Arrays.setAll(fills, i -> fills[i] == null ? null : LongValues.text(fills[i]));
    return this;
  }

  /** A column's value in the rows from before it was added, spelled as a staged one would be. */
  public static @Nullable String fill(Column column) {
    String fill = column.fill();
    return fill == null || column.hasRawFill() ? fill : spelled(column.type(), fill);
  }

  private static String spelled(ColumnType type, String text) {
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT, BIGINT -> Long.toString(Long.parseLong(text));
      case DECIMAL -> new BigDecimal(text).setScale(type.scale()).toPlainString();
      case FLOAT -> Float.toString(Float.parseFloat(text));
      case DOUBLE -> Double.toString(Double.parseDouble(text));
      case TIMESTAMP -> TimeText.canonical(text);
      case BOOLEAN, DATE, STRING, BINARY -> text;
    };
  }

  @Override
  public StoredRow apply(StoredRow row) {
    if (!needed) {
      return row;
    }
    boolean partial = row.op() == 'U';
    boolean[] set = partial ? new boolean[places.length] : StoredRow.WHOLE;
    @Nullable String[] values = new String[places.length];
    for (int i = 0; i < places.length; i++) {
      int place = places[i];
      if (place < 0) {
        values[i] = partial ? null : fills[i];
      } else {
        values[i] = widened(row.values()[place], before.get(place).type(), after.get(i).type());
        if (partial) {
          set[i] = row.set()[place];
        }
      }
    }
    return new StoredRow(row.op(), row.seqno(), set, values);
  }

  private static @Nullable String widened(@Nullable String text, ColumnType from, ColumnType to) {
    if (text == null || from.equals(to)) {
      return text;
    }
    return switch (from.kind()) {
      case FLOAT -> Double.toString(Float.parseFloat(text));
      case DATE -> text + " 00:00:00";
      default -> spelled(to, text);
    };
  }
}
