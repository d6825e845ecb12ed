package io.combline.extractor.mysql.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.spi.RowSink;
import io.combline.extractor.mysql.event.Bytes;
import io.combline.extractor.mysql.event.FieldType;
import io.combline.extractor.mysql.event.LoggedColumn;
import io.combline.extractor.mysql.event.Zlib;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableTraits;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Chooses the decoder for a column, provided that the log describes the same column as our schema
 * does.
 */
public final class Decoders {
  private static final String INVALID = Character.toString(0xFFFD);

  private final Column column;
  private final SqlType type;
  private final LoggedColumn logged;
  private final Charsets charsets;
  private final String charset;
  private final ValueBuffer out = new ValueBuffer();

  private Decoders(Column column, LoggedColumn logged, Charsets charsets) {
    this.column = column;
    this.type = SqlType.of(column);
    this.logged = logged;
    this.charsets = charsets;
    this.charset = charsets.name(logged.collation()).orElse("");
  }

  public static Optional<ValueDecoder> choose(
      Column column, LoggedColumn logged, Charsets charsets) {
    Decoders decoders = new Decoders(column, logged, charsets);
    return column.name().equalsIgnoreCase(logged.name())
            && column.nullable() == logged.nullable()
            && decoders.charsetAgrees()
        ? decoders.choose()
        : Optional.empty();
  }

  private boolean charsetAgrees() {
    if (!type.hasCharset()) {
      return true;
    }
    String held = ColumnTraits.of(column).charset();
    return held.equals(TableTraits.INHERITED_CHARSET)
        ? !charset.isEmpty() && !charset.equals(CharacterSets.BINARY)
        : held.equals(charset);
  }

  private Optional<ValueDecoder> choose() {
    return switch (type.family()) {
      case INTEGER -> integer();
      // SELECT gives only two digits of a YEAR(2).
      case YEAR -> when(is(FieldType.YEAR) && type.length() != 2, Decoders::year);
      case BIT -> when(is(FieldType.BIT) && logged.length() == type.length(), this::bits);
      case DECIMAL ->
          when(
              is(FieldType.DECIMAL)
                  && logged.length() == type.length()
                  && logged.scale() == type.scale(),
              this::decimal);
      case FLOAT -> when(is(FieldType.FLOAT), Decoders::float32);
      case DOUBLE -> when(is(FieldType.DOUBLE), Decoders::float64);
      case DATE, DATETIME, TIMESTAMP, TIME -> TimeDecoders.choose(type, logged);
      case TEXT -> string(charsets.decoder(charset));
      case BYTES -> charset.equals(CharacterSets.BINARY) ? string(this::bytes) : Optional.empty();
      case ENUM, SET -> labelled();
      case JSON -> when(is(FieldType.JSON), this::json);
      case OPAQUE ->
          when(
              is(FieldType.GEOMETRY) || is(FieldType.VECTOR) || is(FieldType.VARCHAR), this::bytes);
      case PRINTED ->
          switch (type.name()) {
            case "uuid" -> printed(16, Bytes::uuid);
            case "inet4" -> printed(4, Addresses::inet4);
            case "inet6" -> printed(16, Addresses::inet6);
            default -> Optional.empty();
          };
    };
  }

  private boolean is(FieldType expected) {
    return logged.type() == expected;
  }

  static Optional<ValueDecoder> when(boolean agrees, ValueDecoder decoder) {
    return agrees ? Optional.of(decoder) : Optional.empty();
  }

  private Optional<ValueDecoder> integer() {
    boolean agrees =
        Set.of(FieldType.TINY, FieldType.SHORT, FieldType.INT24, FieldType.LONG, FieldType.LONGLONG)
                .contains(logged.type())
            && logged.valueBytes() == type.integerBytes()
            && logged.unsigned() == type.unsigned();
    int unusedBits = Long.SIZE - Byte.SIZE * type.integerBytes();
    if (type.unsigned()) {
      return when(
          agrees,
          (bytes, from, length, sink) -> unsigned(Bytes.littleEndian(bytes, from, length), sink));
    }
    return when(
        agrees,
        (bytes, from, length, sink) ->
            sink.integer(Bytes.littleEndian(bytes, from, length) << unusedBits >> unusedBits));
  }

  private void unsigned(long value, RowSink sink) {
    if (column.type().kind() != ColumnType.Kind.DECIMAL) {
      sink.integer(value);
    } else if (value >= 0) {
      out.digits(value, 1).flushNumber(column.type(), sink);
    } else {
      out.put(Long.toUnsignedString(value)).flushNumber(column.type(), sink);
    }
  }

  private static void year(byte[] bytes, int from, int length, RowSink sink) {
    long since1900 = Bytes.littleEndian(bytes, from, length);
    sink.integer(since1900 == 0 ? 0 : 1900 + since1900);
  }

  private void bits(byte[] bytes, int from, int length, RowSink sink) {
    unsigned(Bytes.bigEndian(bytes, from, length), sink);
  }

  private void decimal(byte[] bytes, int from, int length, RowSink sink) {
    Decimals.print(bytes, from, logged.length(), logged.scale(), out);
    out.flushNumber(column.type(), sink);
  }

  private static void float32(byte[] bytes, int from, int length, RowSink sink) {
    sink.float32(Float.intBitsToFloat((int) Bytes.littleEndian(bytes, from, length)));
  }

  private static void float64(byte[] bytes, int from, int length, RowSink sink) {
    sink.float64(Double.longBitsToDouble(Bytes.littleEndian(bytes, from, length)));
  }

  /** Restores the zeros that pad a BINARY, which the log drops. */
  private void bytes(byte[] bytes, int from, int length, RowSink sink) {
    if (is(FieldType.CHAR) && length < logged.length()) {
      sink.binary(padded(bytes, from, length), 0, logged.length());
    } else {
      sink.binary(bytes, from, length);
    }
  }

  private byte[] padded(byte[] bytes, int from, int length) {
    return Arrays.copyOf(Arrays.copyOfRange(bytes, from, from + length), logged.length());
  }

  private Optional<ValueDecoder> printed(int size, Function<byte[], String> printer) {
    return when(
        is(FieldType.CHAR) && logged.length() == size,
        (bytes, from, length, sink) ->
            out.put(printer.apply(padded(bytes, from, length))).flushText(sink));
  }

  private void json(byte[] bytes, int from, int length, RowSink sink) {
    BinaryJson.of(new Bytes(bytes, from, from + length)).print(out);
    out.flushText(sink);
  }

  private Optional<ValueDecoder> string(ValueDecoder plain) {
    long bytes = (long) type.length() * CharacterSets.width(charset);
    boolean agrees;
    if (type.isLargeObject()) {
      // After CONVERT TO from a character set that the log never named, our idea of the type may be
      // larger than the real one.
      agrees =
          (is(FieldType.BLOB) || is(FieldType.COMPRESSED_BLOB))
              && 1L << (Byte.SIZE * logged.length()) <= type.largeObjectBytes() + 1;
    } else if (type.name().startsWith("var")) {
      agrees =
          (is(FieldType.VARCHAR) && logged.length() == bytes)
              || (is(FieldType.COMPRESSED_VARCHAR) && logged.length() == bytes + 1);
    } else {
      agrees = is(FieldType.CHAR) && logged.length() == bytes;
    }
    if (!is(FieldType.COMPRESSED_BLOB) && !is(FieldType.COMPRESSED_VARCHAR)) {
      return when(agrees, plain);
    }
    return when(
        agrees,
        (packed, from, length, sink) -> {
          Bytes value = Zlib.unpack(new Bytes(packed, from, from + length), 1);
          plain.push(value.array(), value.at(), value.end() - value.at(), sink);
        });
  }

  private Optional<ValueDecoder> labelled() {
    List<String> texts =
        logged.labels().stream().map(label -> charsets.decode(charset, label)).toList();
    // Labels are compared loosely, since the catalog prints a question mark for a character above
    // U+FFFF. It also garbles binary labels, and labels that CONVERT TO has left invalid.
    boolean agrees =
        texts.size() == type.labels().size()
            && (charset.equals(CharacterSets.BINARY)
                || IntStream.range(0, texts.size())
                    .allMatch(
                        i ->
                            type.labels().get(i).equals(texts.get(i))
                                || type.labels().get(i).contains("?")
                                || texts.get(i).contains(INVALID)));
    byte[][] labels = texts.stream().map(text -> text.getBytes(UTF_8)).toArray(byte[][]::new);
    if (type.family() == SqlType.Family.ENUM) {
      return when(
          agrees && is(FieldType.ENUM),
          (bytes, from, length, sink) ->
              choice(labels, Bytes.littleEndian(bytes, from, length), sink));
    }
    return when(
        agrees && is(FieldType.SET),
        (bytes, from, length, sink) ->
            members(labels, Bytes.littleEndian(bytes, from, length), sink));
  }

  /**
   * Decodes an ENUM. Number 0 is the empty string, which the server stores for an invalid value.
   */
  private static void choice(byte[][] labels, long number, RowSink sink) {
    byte[] label = number < 1 || number > labels.length ? new byte[0] : labels[(int) number - 1];
    sink.text(label, 0, label.length);
  }

  /** Decodes a SET. The server writes no comma after an empty first member. */
  private void members(byte[][] labels, long bits, RowSink sink) {
    boolean written = false;
    for (int i = 0; i < labels.length; i++) {
      if ((bits >>> i & 1) != 0) {
        (written ? out.put(',') : out).put(labels[i]);
        written |= labels[i].length > 0;
      }
    }
    out.flushText(sink);
  }
}
