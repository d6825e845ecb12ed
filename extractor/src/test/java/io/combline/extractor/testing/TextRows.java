package io.combline.extractor.testing;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;

/** A sink that spells each value as text, and insists that it has its column's type. */
public final class TextRows implements RowSink {
  public static final String RAW = "raw ";

  /**
   * @param set null unless it is a partial row
   */
  public record Line(boolean delete, boolean[] set, List<String> values) {}

  private final TableSchema schema;
  private final Consumer<Line> target;
  private Line line;

  public TextRows(TableSchema schema, Consumer<Line> target) {
    this.schema = schema;
    this.target = target;
  }

  public static List<List<String>> read(TableSchema schema, Consumer<RowSink> reader) {
    List<List<String>> rows = new ArrayList<>();
    reader.accept(new TextRows(schema, line -> rows.add(line.values())));
    return rows;
  }

  private void add(String value, String kinds) {
    Column column = schema.columns().get(line.values().size());
    if (!(" " + kinds + " ").contains(" " + column.type().kind() + " ")) {
      throw new AssertionError(column + " got one of " + kinds);
    }
    line.values().add(value);
  }

  @Override
  public void beginInsert() {
    line = new Line(false, null, new ArrayList<>());
  }

  @Override
  public void beginDelete() {
    line = new Line(true, null, new ArrayList<>());
  }

  @Override
  public void beginUpdate(boolean[] columnIsSet) {
    line = new Line(false, columnIsSet.clone(), new ArrayList<>());
  }

  @Override
  public void nullValue() {
    line.values().add(null);
  }

  @Override
  public void integer(long value) {
    boolean small = value == (short) value;
    add(
        Long.toString(value),
        (value == (byte) value ? "TINYINT " : "")
            + (small ? "SMALLINT " : "")
            + (value == (int) value ? "INT " : "")
            + "BIGINT");
  }

  @Override
  public void decimal(byte[] ascii, int offset, int length) {
    add(new String(ascii, offset, length, US_ASCII), "DECIMAL");
  }

  @Override
  public void float32(float value) {
    add(Float.toString(value), "FLOAT");
  }

  @Override
  public void float64(double value) {
    add(Double.toString(value), "DOUBLE");
  }

  @Override
  public void date(int year, int month, int day) {
    add(LocalDate.of(year, month, day).toString(), "DATE");
  }

  @Override
  public void timestamp(
      int year, int month, int day, int hour, int minute, int second, int micros) {
    add(
        "%s %02d:%02d:%02d.%06d"
            .formatted(LocalDate.of(year, month, day), hour, minute, second, micros),
        "TIMESTAMP");
  }

  @Override
  public void text(byte[] utf8, int offset, int length) {
    try {
      add(UTF_8.newDecoder().decode(ByteBuffer.wrap(utf8, offset, length)).toString(), "STRING");
    } catch (CharacterCodingException e) {
      throw new AssertionError("Invalid UTF-8 in " + schema.name(), e);
    }
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) {
    add(
        Base64.getEncoder().encodeToString(Arrays.copyOfRange(bytes, offset, offset + length)),
        "BINARY");
  }

  @Override
  public void raw(String text) {
    add(RAW + text, "DATE TIMESTAMP");
  }

  @Override
  public void endRow() {
    if (line.values().size() != schema.columns().size()) {
      throw new AssertionError(schema.name() + " got " + line.values());
    }
    target.accept(line);
  }
}
