package io.combline.core.spi;

import io.combline.core.model.ColumnType;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/** Passes values to a {@link RowSink} from the text that Hive or a staged line has for them. */
public final class TextValues {
  private TextValues() {}

  /**
   * Gives the sink one value.
   *
   * @param text the value without escapes, in base64 if it is binary, or null for NULL
   */
  public static void push(ColumnType type, @Nullable String text, RowSink sink) {
    if (text == null) {
      sink.nullValue();
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> sink.integer(Boolean.parseBoolean(text) ? 1 : 0);
      case TINYINT, SMALLINT, INT, BIGINT -> sink.integer(Long.parseLong(text));
      case DECIMAL -> pushDecimal(type, text, sink);
      case FLOAT -> sink.float32(Float.parseFloat(text));
      case DOUBLE -> sink.float64(Double.parseDouble(text));
      case DATE, TIMESTAMP -> pushTimeText(type, text, sink);
      case STRING -> {
        byte[] bytes = utf8(text);
        sink.text(bytes, 0, bytes.length);
      }
      case BINARY -> {
        byte[] bytes = Base64.getDecoder().decode(text);
        sink.binary(bytes, 0, bytes.length);
      }
    }
  }

  private static void pushDecimal(ColumnType type, String text, RowSink sink) {
    if (type.withNaN() && text.equals("NaN")) {
      sink.raw(text);
      return;
    }
    byte[] digits = utf8(new BigDecimal(text).setScale(type.scale()).toPlainString());
    sink.decimal(digits, 0, digits.length);
  }

  private static void pushTimeText(ColumnType type, String text, RowSink sink) {
    boolean isDate = type.kind() == ColumnType.Kind.DATE;
    LocalDateTime time;
    try {
      time =
          isDate
              ? LocalDate.parse(text).atStartOfDay()
              : LocalDateTime.parse(text.replace(' ', 'T'));
    } catch (DateTimeException e) {
      sink.raw(text);
      return;
    }
    if (time.getYear() < 1 || time.getYear() > 9999) {
      sink.raw(text);
    } else {
      pushTime(type, time, sink);
    }
  }

  /** Gives the sink a DATE or a TIMESTAMP of the years 1 to 9999. */
  public static void pushTime(ColumnType type, LocalDateTime time, RowSink sink) {
    if (type.kind() == ColumnType.Kind.DATE) {
      sink.date(time.getYear(), time.getMonthValue(), time.getDayOfMonth());
    } else {
      sink.timestamp(time, time.get(ChronoField.MICRO_OF_SECOND));
    }
  }

  private static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }
}
