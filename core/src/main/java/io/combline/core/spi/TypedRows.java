package io.combline.core.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.RawValue;
import io.combline.core.model.TypedRow;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import org.jspecify.annotations.Nullable;

/** Passes typed rows to a {@link RowSink}. {@link CapturingSink} does the opposite. */
public final class TypedRows {
  private TypedRows() {}

  public static void push(TypedRow row, RowSink sink) {
    switch (row.operation()) {
      case INSERT -> sink.beginInsert();
      case DELETE -> sink.beginDelete();
      case UPDATE -> sink.beginUpdate(row.set());
    }
    for (Object value : row.values()) {
      pushValue(value, sink);
    }
    sink.endRow();
  }

  public static void pushValue(@Nullable Object value, RowSink sink) {
    if (value == null) {
      sink.nullValue();
    } else if (value instanceof Integer || value instanceof Long) {
      sink.integer(((Number) value).longValue());
    } else if (value instanceof String text) {
      byte[] bytes = text.getBytes(UTF_8);
      sink.text(bytes, 0, bytes.length);
    } else if (value instanceof BigDecimal decimal) {
      byte[] digits = decimal.toPlainString().getBytes(UTF_8);
      sink.decimal(digits, 0, digits.length);
    } else if (value instanceof LocalDateTime time) {
      sink.timestamp(time, time.get(ChronoField.MICRO_OF_SECOND));
    } else if (value instanceof LocalDate date) {
      sink.date(date.getYear(), date.getMonthValue(), date.getDayOfMonth());
    } else if (value instanceof BinaryValue binary) {
      sink.binary(binary.array(), 0, binary.length());
    } else if (value instanceof Boolean truth) {
      sink.integer(truth ? 1 : 0);
    } else if (value instanceof Double number) {
      sink.float64(number);
    } else if (value instanceof Float number) {
      sink.float32(number);
    } else {
      sink.raw(((RawValue) value).text());
    }
  }
}
