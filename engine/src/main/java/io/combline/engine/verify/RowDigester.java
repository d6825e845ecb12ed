package io.combline.engine.verify;

import io.combline.core.model.BucketSums;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeText;
import io.combline.core.spi.TextSink;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;

/**
 * Turns rows into digests. Equal rows get equal digests, whichever system they come from. A row's
 * hash and bucket are those that the template {@code row-hashes.vm} has Hive compute.
 */
final class RowDigester extends TextSink {
  private static final int PREVIEW_CHARACTERS = 120;

  private final RowDigest.Side side;
  private final int buckets;
  private final Consumer<RowDigest> digests;

  /** This has each column's place in the key, or -1. */
  private final int[] places;

  private final ColumnType[] types;
  private final boolean[] decidesBucket;
  private final String[] key;
  private final ValueHasher hasher = new ValueHasher();
  private final TimeText time = new TimeText();
  private final StringBuilder preview = new StringBuilder();
  private int[] columns = new int[0];
  private int column;
  private long hash;
  private long bucket;

  RowDigester(TableSchema table, RowDigest.Side side, int buckets, Consumer<RowDigest> digests) {
    this.side = side;
    this.buckets = buckets;
    this.digests = digests;
    this.places = table.columns().stream().mapToInt(one -> table.key().indexOf(one.id())).toArray();
    this.types = table.columns().stream().map(Column::type).toArray(ColumnType[]::new);
    this.key = new String[table.key().size()];
    this.decidesBucket = new boolean[places.length];
    BucketSums.columns(table).forEach(one -> decidesBucket[table.columns().indexOf(one)] = true);
  }

  @Override
  public void beginInsert() {
    columns = new int[places.length];
    column = 0;
    hash = 1;
    bucket = 0;
    preview.setLength(0);
  }

  @Override
  public void beginDelete() {
    beginInsert();
  }

  @Override
  public void beginUpdate(boolean[] columnIsSet) {
    beginInsert();
  }

  /** A repair takes the key as staging text, in which a boolean is a word. */
  @Override
  public void integer(long value) {
    boolean isBoolean = types[column].kind() == ColumnType.Kind.BOOLEAN;
    if (shown()) {
      show(isBoolean ? Boolean.toString(value != 0) : Long.toString(value));
    }
    if (isBoolean) {
      next(hasher.ofNumber(value == 0 ? 0 : 1));
    } else {
      next(hasher.ofNumber(value), Math.floorDiv(value, BucketSums.ROWS_PER_BUCKET));
    }
  }

  @Override
  public void decimal(byte[] ascii, int offset, int length) {
    show(ascii, offset, length);
    next(
        types[column].fitsLong()
            ? hasher.ofNumber(unscaled(ascii, offset, length))
            : ofTrimmed(ascii, offset, length, types[column].scale() > 0));
  }

  private static long unscaled(byte[] ascii, int offset, int length) {
    long digits = 0;
    for (int at = offset; at < offset + length; at++) {
      digits = ascii[at] >= '0' ? digits * 10 + ascii[at] - '0' : digits;
    }
    return ascii[offset] == '-' ? -digits : digits;
  }

  @Override
  public void date(int year, int month, int day) {
    show(time.bytes(), 0, time.date(year, month, day));
    next(hasher.ofNumber(LocalDate.of(year, month, day).toEpochDay()));
  }

  @Override
  public void timestamp(
      int year, int month, int day, int hour, int minute, int second, int micros) {
    int length = time.timestamp(year, month, day, hour, minute, second, micros);
    show(time.bytes(), 0, length);
    next(ofTrimmed(time.bytes(), 0, length, micros != 0));
  }

  /** Hashes a number or a time without the zeros that end its fraction. */
  private long ofTrimmed(byte[] ascii, int offset, int length, boolean hasFraction) {
    int last = offset + length - 1;
    while (hasFraction && ascii[last] == '0') {
      last--;
    }
    return hasher.ofText(ascii, offset, ascii[last] == '.' ? last - offset : last - offset + 1);
  }

  @Override
  public void nullValue() {
    show("NULL");
    next(ValueHasher.NULL);
  }

  @Override
  public void text(byte[] utf8, int offset, int length) {
    show(utf8, offset, length);
    next(hasher.ofText(utf8, offset, length));
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) {
    if (shown()) {
      byte[] start = Arrays.copyOfRange(bytes, offset, offset + shownBytes(length));
      show(Base64.getEncoder().encodeToString(start));
    }
    next(hasher.ofBinary(bytes, offset, length));
  }

  @Override
  public void endRow() {
    List<String> identity =
        key.length > 0 ? List.of(key) : List.of(preview.toString(), Long.toHexString(hash));
    digests.accept(
        new RowDigest(
            side,
            identity,
            Math.floorMod(bucket, buckets),
            hash,
            side == RowDigest.Side.LOG ? new int[0] : columns));
  }

  private boolean shown() {
    return key.length == 0 ? preview.length() < PREVIEW_CHARACTERS : places[column] >= 0;
  }

  private int shownBytes(int length) {
    return key.length == 0 ? Math.min(length, PREVIEW_CHARACTERS) : length;
  }

  private void show(byte[] utf8, int offset, int length) {
    if (shown()) {
      show(new String(utf8, offset, shownBytes(length), StandardCharsets.UTF_8));
    }
  }

  private void show(String text) {
    if (key.length > 0 && shown()) {
      key[places[column]] = text;
    } else if (shown()) {
      preview.append(column == 0 ? "" : ", ").append(text);
    }
  }

  private void next(long valueHash) {
    next(valueHash, valueHash);
  }

  private void next(long valueHash, long shareOfBucket) {
    bucket += decidesBucket[column] ? shareOfBucket : 0;
    columns[column++] = Long.hashCode(valueHash);
    hash *= (valueHash + column) * 2 + 1;
  }
}
