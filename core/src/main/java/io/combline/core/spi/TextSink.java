package io.combline.core.spi;

import io.combline.core.model.TimeText;
import java.nio.charset.StandardCharsets;

/**
 * Turns each value into the bytes of its text, for a subclass that only hashes it. It ignores where
 * rows begin and end.
 */
public abstract class TextSink implements RowSink {
  private final TimeText time = new TimeText();

  @Override
  public void beginInsert() {}

  @Override
  public void beginDelete() {}

  @Override
  public void beginUpdate(boolean[] columnIsSet) {}

  @Override
  public void endRow() {}

  @Override
  public void integer(long value) {
    raw(Long.toString(value));
  }

  @Override
  public void decimal(byte[] ascii, int offset, int length) {
    text(ascii, offset, length);
  }

  @Override
  public void float32(float value) {
    raw(Float.toString(value));
  }

  @Override
  public void float64(double value) {
    raw(Double.toString(value));
  }

  @Override
  public void date(int year, int month, int day) {
    text(time.bytes(), 0, time.date(year, month, day));
  }

  @Override
  public void timestamp(
      int year, int month, int day, int hour, int minute, int second, int micros) {
    text(time.bytes(), 0, time.timestamp(year, month, day, hour, minute, second, micros));
  }

  @Override
  public void raw(String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    text(bytes, 0, bytes.length);
  }
}
