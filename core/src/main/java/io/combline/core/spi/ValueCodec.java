package io.combline.core.spi;

import io.combline.core.cascade.HashedValue;
import io.combline.core.model.BinaryValue;
import io.combline.core.model.RawValue;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import org.jspecify.annotations.Nullable;

/**
 * Writes a row's typed values to a temporary file, and reads them back. Each value begins with a
 * tag for its class. No stored file has this format, so it may change freely.
 */
public final class ValueCodec {
  private enum Tag {
    NULL,
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    DATE,
    TIMESTAMP,
    STRING,
    BINARY,
    RAW,
    HASHED
  }

  private static final Tag[] TAGS = Tag.values();

  private ValueCodec() {}

  public static void write(@Nullable Object[] values, DataOutput out) throws IOException {
    for (Object value : values) {
      write(value, out);
    }
  }

  private static void write(@Nullable Object value, DataOutput out) throws IOException {
    if (value == null) {
      begin(Tag.NULL, out);
    } else if (value instanceof Integer number) {
      begin(Tag.INT, out).writeInt(number);
    } else if (value instanceof Long number) {
      begin(Tag.LONG, out).writeLong(number);
    } else if (value instanceof String text) {
      writeText(text, begin(Tag.STRING, out));
    } else if (value instanceof BigDecimal number) {
      begin(Tag.DECIMAL, out).writeInt(number.scale());
      writeBytes(number.unscaledValue().toByteArray(), out);
    } else if (value instanceof LocalDateTime time) {
      begin(Tag.TIMESTAMP, out).writeLong(time.toEpochSecond(ZoneOffset.UTC));
      out.writeInt(time.get(ChronoField.NANO_OF_SECOND));
    } else if (value instanceof LocalDate date) {
      begin(Tag.DATE, out).writeLong(date.toEpochDay());
    } else if (value instanceof Boolean flag) {
      begin(Tag.BOOLEAN, out).writeBoolean(flag);
    } else if (value instanceof Double number) {
      begin(Tag.DOUBLE, out).writeDouble(number);
    } else if (value instanceof Float number) {
      begin(Tag.FLOAT, out).writeFloat(number);
    } else if (value instanceof BinaryValue binary) {
      writeBytes(binary.array(), begin(Tag.BINARY, out));
    } else if (value instanceof RawValue raw) {
      writeText(raw.text(), begin(Tag.RAW, out));
    } else {
      writeText(((HashedValue) value).digits(), begin(Tag.HASHED, out));
    }
  }

  @SuppressWarnings("EnumOrdinal") // The bytes do not outlive the process.
  private static DataOutput begin(Tag tag, DataOutput out) throws IOException {
    out.writeByte(tag.ordinal());
    return out;
  }

  private static void writeText(String text, DataOutput out) throws IOException {
    writeBytes(text.getBytes(StandardCharsets.UTF_8), out);
  }

  private static void writeBytes(byte[] bytes, DataOutput out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  /** Reads the first values of a row, or all of them. */
  public static @Nullable Object[] read(int count, DataInput in) throws IOException {
    @Nullable Object[] values = new Object[count];
    for (int i = 0; i < count; i++) {
      values[i] = read(in);
    }
    return values;
  }

  private static @Nullable Object read(DataInput in) throws IOException {
    return switch (TAGS[in.readByte()]) {
      case NULL -> null;
      case BOOLEAN -> in.readBoolean();
      case INT -> in.readInt();
      case LONG -> in.readLong();
      case FLOAT -> in.readFloat();
      case DOUBLE -> in.readDouble();
      case DECIMAL -> {
        int scale = in.readInt();
        yield new BigDecimal(new BigInteger(readBytes(in)), scale);
      }
      case DATE -> LocalDate.ofEpochDay(in.readLong());
      case TIMESTAMP -> LocalDateTime.ofEpochSecond(in.readLong(), in.readInt(), ZoneOffset.UTC);
      case STRING -> readText(in);
      case BINARY -> new BinaryValue(readBytes(in));
      case RAW -> new RawValue(readText(in));
      case HASHED -> new HashedValue(readText(in));
    };
  }

  private static String readText(DataInput in) throws IOException {
    return new String(readBytes(in), StandardCharsets.UTF_8);
  }

  private static byte[] readBytes(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }
}
