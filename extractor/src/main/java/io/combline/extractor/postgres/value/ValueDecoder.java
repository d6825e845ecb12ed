package io.combline.extractor.postgres.value;

import static io.combline.extractor.common.AsciiNumbers.pair;

import io.combline.core.model.ColumnType;
import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.extractor.common.AsciiNumbers;
import io.combline.extractor.common.RowSizeLimit;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.HexFormat;

/** Reads values in the server's text, which is the same in COPY and in the log. */
public final class ValueDecoder {
  private static final int DATE_LENGTH = "yyyy-MM-dd".length();
  private static final int SECONDS_LENGTH = "yyyy-MM-dd HH:mm:ss".length();
  private static final int FRACTION_DIGITS = 6;
  private static final String HEX_PREFIX = "\\x";
  private static final String UTC = "+00";

  private final Kind[] kinds;
  private byte[] buffer = new byte[0];

  public ValueDecoder(TableSchema table) {
    kinds = table.columns().stream().map(column -> column.type().kind()).toArray(Kind[]::new);
  }

  public void push(int column, byte[] text, int offset, int length, RowSink sink) {
    switch (kinds[column]) {
      case BOOLEAN -> sink.integer(text[offset] == 't' ? 1 : 0);
      case TINYINT, SMALLINT, INT, BIGINT ->
          sink.integer(AsciiNumbers.signed(text, offset, length));
      case DECIMAL -> {
        if (text[offset] == 'N') {
          sink.raw(ascii(text, offset, length));
        } else {
          sink.decimal(text, offset, length);
        }
      }
      case FLOAT -> sink.float32(Float.parseFloat(ascii(text, offset, length)));
      case DOUBLE -> sink.float64(Double.parseDouble(ascii(text, offset, length)));
      case DATE, TIMESTAMP -> pushTime(kinds[column], text, offset, length, sink);
      case STRING -> sink.text(text, offset, length);
      case BINARY ->
          pushBytes(text, offset + HEX_PREFIX.length(), (length - HEX_PREFIX.length()) / 2, sink);
    }
  }

  /** Returns false for a time that is infinite, after the year 9999 or BC. */
  private static boolean isPlainTime(byte[] text, int offset, int length) {
    return length >= DATE_LENGTH && text[offset + 4] == '-' && text[offset + length - 1] != 'C';
  }

  private static void pushTime(Kind kind, byte[] text, int at, int length, RowSink sink) {
    if (!isPlainTime(text, at, length)) {
      sink.raw(ascii(text, at, length));
      return;
    }
    int year = 100 * pair(text, at) + pair(text, at + 2);
    if (kind == Kind.DATE) {
      sink.date(year, pair(text, at + 5), pair(text, at + 8));
      return;
    }
    int end = text[at + length - UTC.length()] == '+' ? length - UTC.length() : length;
    int micros = 0;
    for (int i = SECONDS_LENGTH + 1; i <= SECONDS_LENGTH + FRACTION_DIGITS; i++) {
      micros = micros * 10 + (i < end ? text[at + i] - '0' : 0);
    }
    sink.timestamp(
        year,
        pair(text, at + 5),
        pair(text, at + 8),
        pair(text, at + 11),
        pair(text, at + 14),
        pair(text, at + 17),
        micros);
  }

  private void pushBytes(byte[] hex, int offset, int count, RowSink sink) {
    byte[] decoded = count > buffer.length ? new byte[count] : buffer;
    if (count <= RowSizeLimit.SMALL_BYTES) {
      buffer = decoded;
    }
    for (int i = 0; i < count; i++) {
      decoded[i] =
          (byte)
              (HexFormat.fromHexDigit(hex[offset + 2 * i]) << 4
                  | HexFormat.fromHexDigit(hex[offset + 2 * i + 1]));
    }
    sink.binary(decoded, 0, count);
  }

  private static String ascii(byte[] text, int offset, int length) {
    return new String(text, offset, length, StandardCharsets.ISO_8859_1);
  }

  private static boolean needsRaw(String time) {
    byte[] bytes = time.getBytes(StandardCharsets.UTF_8);
    return !isPlainTime(bytes, 0, bytes.length);
  }

  /** Converts the server's text to staging text. A value that Hive cannot hold keeps its text. */
  public static String toStaging(ColumnType type, String text) {
    return switch (type.kind()) {
      case BOOLEAN -> Boolean.toString(text.equals("t"));
      case BINARY ->
          Base64.getEncoder()
              .encodeToString(HexFormat.of().parseHex(text, HEX_PREFIX.length(), text.length()));
      // The server prints negative zero as -0, which SQL would read as an integer.
      case FLOAT -> Float.toString(Float.parseFloat(text));
      case DOUBLE -> Double.toString(Double.parseDouble(text));
      case TIMESTAMP -> needsRaw(text) ? text : text.replace(UTC, "");
      default -> text;
    };
  }

  public static String fromStaging(ColumnType type, String text) {
    return type.kind() == Kind.BINARY
        ? HEX_PREFIX + HexFormat.of().formatHex(Base64.getDecoder().decode(text))
        : text;
  }
}
