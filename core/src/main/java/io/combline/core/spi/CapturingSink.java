package io.combline.core.spi;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.ColumnType;
import io.combline.core.model.RawValue;
import io.combline.core.model.StoredRow;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Passes rows on to another sink, and also gives each as a typed line. */
public final class CapturingSink implements RowSink {
  private static final int NANOS_PER_MICRO = 1000;

  private final RowSink target;
  private final Consumer<TypedRow> lines;
  private final ColumnType.Kind[] kinds;
  private final boolean[] wanted;
  private final @Nullable Object[] values;
  private TypedRow.Operation operation = TypedRow.Operation.INSERT;
  private boolean[] set = StoredRow.WHOLE;
  private int column;

  /**
   * @param columnIds the columns whose values the lines need. The others are NULL there
   * @param lines only borrows each line's arrays
   */
  public CapturingSink(
      TableSchema table, Collection<Integer> columnIds, RowSink target, Consumer<TypedRow> lines) {
    this.target = target;
    this.lines = lines;
    this.kinds =
        table.columns().stream().map(one -> one.type().kind()).toArray(ColumnType.Kind[]::new);
    this.values = new Object[kinds.length];
    this.wanted = new boolean[kinds.length];
    for (int i = 0; i < wanted.length; i++) {
      wanted[i] = columnIds.contains(table.columns().get(i).id());
    }
  }

  private void begin(TypedRow.Operation begun, boolean[] columnIsSet) {
    operation = begun;
    set = columnIsSet;
    column = -1;
  }

  /** Moves on to the next column, and says whether its value is needed. */
  private boolean next() {
    return wanted[++column];
  }

  @Override
  public void beginInsert() {
    begin(TypedRow.Operation.INSERT, StoredRow.WHOLE);
    target.beginInsert();
  }

  @Override
  public void beginDelete() {
    begin(TypedRow.Operation.DELETE, StoredRow.WHOLE);
    target.beginDelete();
  }

  @Override
  public void beginUpdate(boolean[] columnIsSet) {
    begin(TypedRow.Operation.UPDATE, columnIsSet);
    target.beginUpdate(columnIsSet);
  }

  @Override
  public void nullValue() {
    values[++column] = null;
    target.nullValue();
  }

  @Override
  public void integer(long value) {
    if (next()) {
      values[column] =
          switch (kinds[column]) {
            case BOOLEAN -> Boolean.valueOf(value != 0);
            case BIGINT -> Long.valueOf(value);
            default -> Integer.valueOf((int) value);
          };
    }
    target.integer(value);
  }

  @Override
  public void decimal(byte[] ascii, int offset, int length) {
    if (next()) {
      values[column] = new BigDecimal(new String(ascii, offset, length, US_ASCII));
    }
    target.decimal(ascii, offset, length);
  }

  @Override
  public void float32(float value) {
    if (next()) {
      values[column] = value;
    }
    target.float32(value);
  }

  @Override
  public void float64(double value) {
    if (next()) {
      values[column] = value;
    }
    target.float64(value);
  }

  @Override
  public void date(int year, int month, int day) {
    if (next()) {
      values[column] = LocalDate.of(year, month, day);
    }
    target.date(year, month, day);
  }

  @Override
  public void timestamp(
      int year, int month, int day, int hour, int minute, int second, int micros) {
    if (next()) {
      values[column] =
          LocalDateTime.of(year, month, day, hour, minute, second, micros * NANOS_PER_MICRO);
    }
    target.timestamp(year, month, day, hour, minute, second, micros);
  }

  @Override
  public void text(byte[] utf8, int offset, int length) {
    if (next()) {
      values[column] = new String(utf8, offset, length, UTF_8);
    }
    target.text(utf8, offset, length);
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) {
    if (next()) {
      values[column] = new BinaryValue(Arrays.copyOfRange(bytes, offset, offset + length));
    }
    target.binary(bytes, offset, length);
  }

  @Override
  public void raw(String text) {
    if (next()) {
      values[column] = new RawValue(text);
    }
    target.raw(text);
  }

  @Override
  public void endRow() {
    target.endRow();
    lines.accept(new TypedRow(operation, 0, set, values));
  }
}
