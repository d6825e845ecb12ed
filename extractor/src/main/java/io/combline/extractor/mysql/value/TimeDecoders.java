package io.combline.extractor.mysql.value;

import io.combline.core.spi.RowSink;
import io.combline.extractor.mysql.event.Bytes;
import io.combline.extractor.mysql.event.FieldType;
import io.combline.extractor.mysql.event.LoggedColumn;
import io.combline.extractor.mysql.schema.SqlType;
import java.util.Optional;

/** The decoders of dates and times, in today's formats and in those before MySQL 5.6. */
final class TimeDecoders {
  private static final long DATETIME_BIAS = 0x80_0000_0000L;

  private final int digits;
  private final int fractionBytes;
  private final ValueBuffer out = new ValueBuffer();

  private TimeDecoders(int digits) {
    this.digits = digits;
    this.fractionBytes = (digits + 1) / 2;
  }

  static Optional<ValueDecoder> choose(SqlType type, LoggedColumn logged) {
    TimeDecoders decoders = new TimeDecoders(logged.length());
    return Optional.of(logged.type())
        .filter(found -> found.name().replace("OLD_", "").equals(type.family().name()))
        .filter(unused -> logged.length() == type.fractionDigits())
        .map(decoders::decoder);
  }

  private ValueDecoder decoder(FieldType type) {
    return switch (type) {
      case DATE ->
          (bytes, from, length, sink) -> date((int) Bytes.littleEndian(bytes, from, length), sink);
      case DATETIME ->
          (bytes, from, length, sink) ->
              Temporals.dateTime(
                  Bytes.bigEndian(bytes, from, 5) & (DATETIME_BIAS - 1),
                  micros(bytes, from + 5),
                  digits,
                  sink);
      case TIMESTAMP ->
          (bytes, from, length, sink) ->
              Temporals.epoch(
                  Bytes.bigEndian(bytes, from, 4), micros(bytes, from + 4), digits, sink);
      case TIME ->
          (bytes, from, length, sink) ->
              time(Bytes.bigEndian(bytes, from, length) - (1L << (Byte.SIZE * length - 1)), sink);
      case OLD_DATETIME ->
          (bytes, from, length, sink) -> oldDateTime(Bytes.littleEndian(bytes, from, length), sink);
      case OLD_TIMESTAMP ->
          (bytes, from, length, sink) ->
              Temporals.epoch(Bytes.littleEndian(bytes, from, length), 0, 0, sink);
      default ->
          (bytes, from, length, sink) ->
              oldTime((int) Bytes.littleEndian(bytes, from, length) << 8 >> 8, sink);
    };
  }

  private static void date(int packed, RowSink sink) {
    Temporals.date(packed >> 9, packed >> 5 & 15, packed & 31, sink);
  }

  private int micros(byte[] bytes, int from) {
    return Temporals.micros((int) Bytes.bigEndian(bytes, from, fractionBytes), 2 * fractionBytes);
  }

  private void time(long signed, RowSink sink) {
    int fractionBits = Byte.SIZE * fractionBytes;
    long magnitude = Math.abs(signed);
    int micros = Temporals.micros((int) (magnitude & ((1 << fractionBits) - 1)), 2 * fractionBytes);
    long packed = (magnitude >> fractionBits << 24) + micros;
    Temporals.printTime(signed < 0 ? -packed : packed, digits, out).flushText(sink);
  }

  /** Decodes a time that is stored as the decimal number HHMMSS. */
  private void oldTime(int signed, RowSink sink) {
    long packed = clock(Math.abs(signed)) << 24;
    Temporals.printTime(signed < 0 ? -packed : packed, 0, out).flushText(sink);
  }

  /** Decodes a date and time that is stored as the decimal number YYYYMMDDHHMMSS. */
  private static void oldDateTime(long number, RowSink sink) {
    int date = (int) (number / 1_000_000);
    long day = Temporals.pack(date / 10_000, date / 100 % 100, date % 100, 0, 0, 0);
    Temporals.dateTime(day | clock((int) (number % 1_000_000)), 0, 0, sink);
  }

  private static long clock(int decimal) {
    return Temporals.pack(0, 0, 0, decimal / 10_000, decimal / 100 % 100, decimal % 100);
  }
}
