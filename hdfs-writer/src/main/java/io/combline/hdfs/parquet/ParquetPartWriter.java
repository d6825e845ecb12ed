package io.combline.hdfs.parquet;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeEncoding;
import io.combline.core.model.TimeText;
import io.combline.core.spi.PartWriter;
import io.combline.hdfs.io.SourceFolder;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Writes copied rows into one new part. A part without rows gets no folder. */
public final class ParquetPartWriter implements PartWriter {
  /** A long holds every number of this many digits. */
  private static final int LONG_DIGITS = 18;

  private final SourceFolder folder;
  private final Folder part;
  private final String name;
  private final TableSchema table;
  private final TimeEncoding times;
  private final ColumnType[] types;
  private final List<Column> rawCandidates;
  private final @Nullable String[] rawTexts;
  private final Set<Integer> rawColumns = new HashSet<>();
  private final TimeText time = new TimeText();
  private final CRC32C checksum = new CRC32C();
  private final Runnable afterRow;
  private final DirectParquetWriter file;
  private int column;
  private long rowBytes;

  /**
   * @param afterRow is called after each row, and may throw to end the copy
   */
  public ParquetPartWriter(
      SourceFolder folder, Folder part, SchemaVersion version, Runnable afterRow) {
    this.folder = folder;
    this.part = part;
    this.name = part.path() + "/copy.parquet";
    this.table = version.schema();
    this.times = version.layout().times();
    this.types = table.columns().stream().map(Column::type).toArray(ColumnType[]::new);
    this.rawCandidates = table.rawCandidates();
    this.rawTexts = new String[rawCandidates.size()];
    this.afterRow = afterRow;
    this.file =
        new DirectParquetWriter(
            new DurableOutputFile(folder, name, checksum), AvroSchemas.of(table, times));
  }

  @Override
  public Part finish() {
    try {
      file.finish();
    } catch (IOException e) {
      throw failure(e);
    }
    return PartFooters.describe(folder, part, table, OptionalInt.of((int) checksum.getValue()));
  }

  @Override
  public Set<Integer> rawColumns() {
    return Set.copyOf(rawColumns);
  }

  @Override
  public void beginInsert() {
    column = 0;
    rowBytes = 0;
  }

  @Override
  public void beginDelete() {
    throw new UnsupportedOperationException("A copy has only inserts");
  }

  @Override
  public void beginUpdate(boolean[] columnIsSet) {
    throw new UnsupportedOperationException("A copy has only inserts");
  }

  private ColumnChunkWriter next() {
    return file.column(column++);
  }

  @Override
  public void nullValue() {
    next().addNull();
  }

  @Override
  public void integer(long value) {
    switch (types[column].kind()) {
      case BOOLEAN -> next().addBits(value == 0 ? 0 : 1);
      case BIGINT -> next().addBits(value);
      default -> next().addInt(Math.toIntExact(value));
    }
  }

  @Override
  public void decimal(byte[] ascii, int offset, int length) {
    ColumnType type = types[column];
    int scale = type.scale();
    boolean hasScale = scale == 0 || (length > scale && ascii[offset + length - scale - 1] == '.');
    if (hasScale && length <= LONG_DIGITS && addShortDecimal(ascii, offset, length, type)) {
      return;
    }
    next()
        .addUnscaled(
            new BigDecimal(new String(ascii, offset, length, StandardCharsets.ISO_8859_1))
                .setScale(scale)
                .unscaledValue()
                .toByteArray());
  }

  /**
   * Avoids the slower BigDecimal. Returns false, and adds nothing, if the text is not as expected.
   */
  private boolean addShortDecimal(byte[] ascii, int offset, int length, ColumnType type) {
    boolean negative = ascii[offset] == '-';
    int point = offset + length - type.scale() - 1;
    long value = 0;
    int digits = 0;
    for (int at = negative ? offset + 1 : offset; at < offset + length; at++) {
      int digit = ascii[at] - '0';
      if (digit >= 0 && digit <= 9) {
        value = value * 10 + digit;
        digits += value == 0 ? 0 : 1;
      } else if (at != point) {
        return false;
      }
    }
    if (digits <= type.precision()) {
      next().addUnscaled(negative ? -value : value);
    }
    return digits <= type.precision();
  }

  @Override
  public void float32(float value) {
    next().addInt(Float.floatToIntBits(value));
  }

  @Override
  public void float64(double value) {
    next().addBits(Double.doubleToLongBits(value));
  }

  @Override
  public void date(int year, int month, int day) {
    if (times == TimeEncoding.TEXT) {
      text(time.bytes(), 0, time.date(year, month, day));
    } else {
      next().addInt(Math.toIntExact(LocalDate.of(year, month, day).toEpochDay()));
    }
  }

  @Override
  public void timestamp(
      int year, int month, int day, int hour, int minute, int second, int micros) {
    if (times == TimeEncoding.MICROS) {
      long seconds =
          LocalDateTime.of(year, month, day, hour, minute, second).toEpochSecond(ZoneOffset.UTC);
      next().addBits(TimeUnit.SECONDS.toMicros(seconds) + micros);
    } else {
      text(time.bytes(), 0, time.timestamp(year, month, day, hour, minute, second, micros));
    }
  }

  @Override
  public void text(byte[] utf8, int offset, int length) {
    binary(utf8, offset, length);
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) {
    rowBytes += length;
    next().addBinary(bytes, offset, length);
  }

  @Override
  public void raw(String text) {
    Column rawColumn = table.columns().get(column);
    rawColumns.add(rawColumn.id());
    rawTexts[rawCandidates.indexOf(rawColumn)] = text;
    nullValue();
  }

  @Override
  public void endRow() {
    if (column != types.length) {
      throw new IllegalStateException("A row of " + table.name() + " has " + column + " values");
    }
    for (int i = 0; i < rawTexts.length; i++) {
      String text = rawTexts[i];
      if (text == null) {
        nullValue();
      } else {
        byte[] utf8 = text.getBytes(StandardCharsets.UTF_8);
        text(utf8, 0, utf8.length);
        rawTexts[i] = null;
      }
    }
    try {
      file.endRow(rowBytes);
    } catch (IOException e) {
      throw failure(e);
    }
    afterRow.run();
  }

  private ComblineException failure(Throwable cause) {
    return folder.failure("write", name, cause);
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw failure(e);
    }
  }
}
