package io.combline.core.spi;

/** Takes rows that nobody needs. */
public enum DiscardingRowSink implements RowSink {
  INSTANCE;

  @Override
  public void beginInsert() {}

  @Override
  public void beginDelete() {}

  @Override
  public void beginUpdate(boolean[] columnIsSet) {}

  @Override
  public void nullValue() {}

  @Override
  public void integer(long value) {}

  @Override
  public void decimal(byte[] ascii, int offset, int length) {}

  @Override
  public void float32(float value) {}

  @Override
  public void float64(double value) {}

  @Override
  public void date(int year, int month, int day) {}

  @Override
  public void timestamp(
      int year, int month, int day, int hour, int minute, int second, int micros) {}

  @Override
  public void text(byte[] utf8, int offset, int length) {}

  @Override
  public void binary(byte[] bytes, int offset, int length) {}

  @Override
  public void raw(String text) {}

  @Override
  public void endRow() {}
}
