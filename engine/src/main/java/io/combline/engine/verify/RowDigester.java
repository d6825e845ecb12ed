package io.combline.engine.verify;

import io.combline.core.model.ColumnType;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.TextSink;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** Turns rows into digests. Equal rows get equal digests, whichever system they come from. */
final class RowDigester extends TextSink {
  private static final int PREVIEW_CHARACTERS = 120;
  private static final long NULL_HASH = 0x5DEECE66DL;

  private final RowDigest.Side side;
  private final Consumer<RowDigest> digests;

  /** This has each column's place in the key, or -1. */
  private final int[] places;

  private final boolean[] isBoolean;
  private final String[] key;
  private final CRC32 high = new CRC32();
  private final CRC32C low = new CRC32C();
  private final StringBuilder preview = new StringBuilder();
  private int[] columns = new int[0];
  private int column;
  private long hash;

  RowDigester(TableSchema table, RowDigest.Side side, Consumer<RowDigest> digests) {
    this.side = side;
    this.digests = digests;
    this.places = table.columns().stream().mapToInt(one -> table.key().indexOf(one.id())).toArray();
    this.key = new String[table.key().size()];
    this.isBoolean = new boolean[places.length];
    for (int i = 0; i < places.length; i++) {
      isBoolean[i] = table.columns().get(i).type().kind() == ColumnType.Kind.BOOLEAN;
    }
  }

  @Override
  public void beginInsert() {
    columns = new int[places.length];
    column = 0;
    hash = 0;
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
    raw(isBoolean[column] ? Boolean.toString(value != 0) : Long.toString(value));
  }

  @Override
  public void nullValue() {
    show("NULL");
    next(NULL_HASH);
  }

  @Override
  public void text(byte[] utf8, int offset, int length) {
    if (shown()) {
      show(new String(utf8, offset, shownBytes(length), StandardCharsets.UTF_8));
    }
    digest(utf8, offset, length);
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) {
    if (shown()) {
      byte[] start = Arrays.copyOfRange(bytes, offset, offset + shownBytes(length));
      show(Base64.getEncoder().encodeToString(start));
    }
    digest(bytes, offset, length);
  }

  @Override
  public void endRow() {
    List<String> identity =
        key.length > 0 ? List.of(key) : List.of(preview.toString(), Long.toHexString(hash));
    digests.accept(
        new RowDigest(side, identity, hash, side == RowDigest.Side.LOG ? new int[0] : columns));
  }

  private boolean shown() {
    return key.length == 0 ? preview.length() < PREVIEW_CHARACTERS : places[column] >= 0;
  }

  private int shownBytes(int length) {
    return key.length == 0 ? Math.min(length, PREVIEW_CHARACTERS) : length;
  }

  private void show(String text) {
    if (key.length > 0 && shown()) {
      key[places[column]] = text;
    } else if (shown()) {
      preview.append(column == 0 ? "" : ", ").append(text);
    }
  }

  /** Two checksums with different polynomials make 64 bits. */
  private void digest(byte[] bytes, int offset, int length) {
    high.reset();
    low.reset();
    high.update(bytes, offset, length);
    low.update(bytes, offset, length);
    next((high.getValue() << Integer.SIZE | low.getValue()) + length);
  }

  private void next(long valueHash) {
    columns[column++] = Long.hashCode(valueHash);
    hash = Long.rotateLeft((hash ^ valueHash) * 0x9E3779B97F4A7C15L, 29) + column;
  }
}
