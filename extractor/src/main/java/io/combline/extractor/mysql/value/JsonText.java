package io.combline.extractor.mysql.value;

import io.combline.extractor.mysql.event.Bytes;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints the parts of a JSON document as MySQL does. */
final class JsonText {
  private static final String ESCAPED = "\"\\\b\f\n\r\t";
  private static final String ESCAPES = "\"\\bfnrt";
  private static final int EXACT_DIGITS = 15;

  private JsonText() {}

  /** Prints what comes before a container's value: a comma, and the key if there is one. */
  static void separate(long index, @Nullable Bytes key, ValueBuffer out) {
    if (index > 0) {
      out.put(',').put(' ');
    }
    if (key != null) {
      quote(key, out);
      out.put(':').put(' ');
    }
  }

  static void quote(Bytes text, ValueBuffer out) {
    byte[] bytes = text.array();
    out.put('"');
    int run = text.at();
    for (int at = run; at < text.end(); at++) {
      int next = bytes[at] & 0xFF;
      if (next < ' ' || next == '"' || next == '\\') {
        out.put(bytes, run, at - run).put('\\');
        int known = ESCAPED.indexOf(next);
        out.put(known < 0 ? "u%04x".formatted(next) : ESCAPES.substring(known, known + 1));
        run = at + 1;
      }
    }
    out.put(bytes, run, text.end() - run).put('"');
  }

  /**
   * Prints the fewest digits that parse back to the same number, with an exponent only if it is far
   * from 1.
   */
  static String number(double value) {
    if (!Double.isFinite(value)) {
      throw BinaryJson.damaged();
    }
    if (value == 0) {
      return Double.toString(value);
    }
    BigDecimal shortest = shortest(value);
    int digits = shortest.precision();
    int point = digits - shortest.scale();
    if (point > -EXACT_DIGITS && (point <= EXACT_DIGITS || digits > point)) {
      return shortest.toPlainString() + (shortest.scale() <= 0 ? ".0" : "");
    }
    return shortest.scaleByPowerOfTen(1 - point).toPlainString() + "e" + (point - 1);
  }

  /** Java 17 sometimes prints more digits than are needed. */
  private static BigDecimal shortest(double value) {
    boolean normal = Math.abs(value) >= Double.MIN_NORMAL;
    BigDecimal printed = BigDecimal.valueOf(value).stripTrailingZeros();
    if (normal && printed.precision() <= EXACT_DIGITS) {
      return printed;
    }
    BigDecimal exact = new BigDecimal(value);
    for (int digits = normal ? EXACT_DIGITS : 1; ; digits++) {
      // At a power of two, the nearest rounding may not parse back to the number while the farther
      // one does.
      for (RoundingMode mode : List.of(RoundingMode.HALF_EVEN, RoundingMode.UP)) {
        BigDecimal rounded = exact.round(new MathContext(digits, mode));
        if (Double.parseDouble(rounded.toString()) == value) {
          return rounded.stripTrailingZeros();
        }
      }
    }
  }
}
