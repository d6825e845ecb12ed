package io.combline.engine.cascade;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.RawValue;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Turns a row's typed values into bytes and back. Each value begins with a tag for its class. */
final class ValueBytes {
  /** A class whose values are kept as text. */
  private record Textual<T>(Class<T> type, Function<T, String> print, Function<String, T> parse) {
    String text(Object value) {
      return print.apply(type.cast(value));
    }
  }

  private static final int NULL = -1;
  private static final int INT = -2;
  private static final int LONG = -3;
  private static final int BINARY = -4;

  /** A tag from zero up is an index of this list. */
  private static final List<Textual<?>> TEXTUAL =
      List.of(
          new Textual<>(String.class, text -> text, text -> text),
          new Textual<>(BigDecimal.class, BigDecimal::toString, BigDecimal::new),
          new Textual<>(LocalDateTime.class, LocalDateTime::toString, LocalDateTime::parse),
          new Textual<>(LocalDate.class, LocalDate::toString, LocalDate::parse),
          new Textual<>(Double.class, String::valueOf, Double::valueOf),
          new Textual<>(Float.class, String::valueOf, Float::valueOf),
          new Textual<>(Boolean.class, String::valueOf, Boolean::valueOf),
          new Textual<>(RawValue.class, RawValue::text, RawValue::new),
          new Textual<>(HashedValue.class, HashedValue::digits, HashedValue::new));

  private static final int USUAL_BYTES = 1 << 10;

  private final ByteBuffer usual = ByteBuffer.allocate(USUAL_BYTES);
  private ByteBuffer out = usual;

  /** The result is valid until the next call. */
  ByteBuffer write(@Nullable Object[] values) {
    out = usual.clear();
    for (Object value : values) {
      reserve(1 + Long.BYTES);
      if (value == null) {
        out.put((byte) NULL);
      } else if (value instanceof Integer number) {
        out.put((byte) INT).putInt(number);
      } else if (value instanceof Long number) {
        out.put((byte) LONG).putLong(number);
      } else if (value instanceof BinaryValue binary) {
        put(BINARY, binary.array());
      } else {
        int tag = 0;
        while (!TEXTUAL.get(tag).type().isInstance(value)) {
          tag++;
        }
        put(tag, TEXTUAL.get(tag).text(value).getBytes(UTF_8));
      }
    }
    ByteBuffer written = out.flip();
    out = usual;
    return written;
  }

  private void put(int tag, byte[] bytes) {
    out.put((byte) tag).putInt(bytes.length);
    reserve(bytes.length);
    out.put(bytes);
  }

  private void reserve(int bytes) {
    if (out.remaining() < bytes) {
      out = ByteBuffer.allocate(out.position() * 2 + bytes + USUAL_BYTES).put(out.flip());
    }
  }

  static @Nullable Object[] read(ByteBuffer in, int count) {
    @Nullable Object[] values = new Object[count];
    for (int i = 0; i < count; i++) {
      int tag = in.get();
      values[i] =
          switch (tag) {
            case NULL -> null;
            case INT -> Integer.valueOf(in.getInt());
            case LONG -> Long.valueOf(in.getLong());
            case BINARY -> new BinaryValue(bytes(in));
            default -> TEXTUAL.get(tag).parse().apply(new String(bytes(in), UTF_8));
          };
    }
    return values;
  }

  private static byte[] bytes(ByteBuffer in) {
    byte[] bytes = new byte[in.getInt()];
    in.get(bytes);
    return bytes;
  }
}
