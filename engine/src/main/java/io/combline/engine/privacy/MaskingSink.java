package io.combline.engine.privacy;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.DiscardingRowSink;
import io.combline.core.spi.RowSink;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Takes the source's rows, and passes them on with their private columns left out or hashed. */
final class MaskingSink implements RowSink {
  private final RowSink target;
  private final RowSink[] byColumn;
  private final int[] keptPlaces;
  private final boolean[] keptIsSet;
  private int column;

  MaskingSink(TableSchema stored, RowSink target, Supplier<HashKey> key) {
    List<Column> declared = stored.inSource().columns();
    this.target = target;
    this.byColumn =
        declared.stream().map(one -> sinkOf(one.id(), stored, target, key)).toArray(RowSink[]::new);
    this.keptPlaces =
        IntStream.range(0, declared.size()).filter(i -> stored.has(declared.get(i).id())).toArray();
    this.keptIsSet = new boolean[keptPlaces.length];
  }

  private static RowSink sinkOf(int id, TableSchema stored, RowSink target, Supplier<HashKey> key) {
    if (!stored.has(id)) {
      return DiscardingRowSink.INSTANCE;
    }
    return stored.column(id).hashKey().isEmpty()
        ? target
        : new Hasher(key.get(), hash -> target.text(hash, 0, hash.length), target::nullValue);
  }

  private RowSink next() {
    return byColumn[column++];
  }

  @Override
  public void beginInsert() {
    column = 0;
    target.beginInsert();
  }

  @Override
  public void beginDelete() {
    column = 0;
    target.beginDelete();
  }

  @Override
  public void beginUpdate(boolean[] columnIsSet) {
    column = 0;
    for (int i = 0; i < keptPlaces.length; i++) {
      keptIsSet[i] = columnIsSet[keptPlaces[i]];
    }
    target.beginUpdate(keptIsSet);
  }

  @Override
  public void nullValue() {
    next().nullValue();
  }

  @Override
  public void integer(long value) {
    next().integer(value);
  }

  @Override
  public void decimal(byte[] ascii, int offset, int length) {
    next().decimal(ascii, offset, length);
  }

  @Override
  public void float32(float value) {
    next().float32(value);
  }

  @Override
  public void float64(double value) {
    next().float64(value);
  }

  @Override
  public void date(int year, int month, int day) {
    next().date(year, month, day);
  }

  @Override
  public void timestamp(
      int year, int month, int day, int hour, int minute, int second, int micros) {
    next().timestamp(year, month, day, hour, minute, second, micros);
  }

  @Override
  public void text(byte[] utf8, int offset, int length) {
    next().text(utf8, offset, length);
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) {
    next().binary(bytes, offset, length);
  }

  @Override
  public void raw(String text) {
    next().raw(text);
  }

  @Override
  public void endRow() {
    target.endRow();
  }
}
