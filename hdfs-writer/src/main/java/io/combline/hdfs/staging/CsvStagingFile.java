package io.combline.hdfs.staging;

import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.DataFile;
import io.combline.core.model.LineStatistics;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.StoredRow;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TimeText;
import io.combline.core.spi.StagingFile;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.jspecify.annotations.Nullable;

/**
 * One table version's changes in one block, as lines of {@code op ^A seqno ^A row_id ^A columns}.
 *
 * <p>A <i>raw</i> value is one that Hive cannot hold, such as a zero date. It is written as NULL.
 * Its row then gets one more field for each column that could have a raw value, and the value's
 * text goes there.
 */
public final class CsvStagingFile implements StagingFile {
  private static final byte[] NULL = {LineBuffer.SEPARATOR, '\\', 'N'};
  private static final long NEVER = Long.MAX_VALUE;
  private static final Pattern NAME = Pattern.compile("block-(\\d{1,18})\\.csv");

  /** How much of a file had been written when a savepoint was set. */
  record Savepoint(CsvStagingFile file, long bytes, long lines) {}

  private final CsvBlock block;
  private final long tableId;
  private final SchemaVersion version;
  private final List<Column> columns;
  private final boolean[] isBoolean;
  private final LineBuffer out;
  private final TimeText time = new TimeText();
  private final @Nullable String[] rawTexts;

  /**
   * By column id, the first line with a raw value. A flag would not do, since a rollback must be
   * able to take it back.
   */
  private final Map<Integer, Long> firstRawLine = new HashMap<>();

  private long firstPartialLine = NEVER;

  /** The index of the key's first column if that is a number, and otherwise -1. */
  private final int numericKey;

  // A rollback leaves these two as they are, which can only make a view do more than it must.
  private long lowestKey;
  private boolean onlyInserts = true;

  private long lines;
  private int column;
  private boolean rowHasRaw;
  private boolean inTransaction;
  private long committedBytes;
  private long committedLines;
  private @Nullable DataFile description;

  CsvStagingFile(CsvBlock block, Spool spool, long tableId, SchemaVersion version) {
    this.block = block;
    this.tableId = tableId;
    this.version = version;
    this.columns = version.schema().columns();
    this.out = new LineBuffer(spool);
    this.numericKey =
        version.schema().keyColumns().stream()
            .findFirst()
            .filter(first -> first.type().isExactNumber())
            .map(columns::indexOf)
            .orElse(-1);
    this.lowestKey = numericKey < 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
    this.rawTexts = new String[columns.size()];
    this.isBoolean = new boolean[columns.size()];
    for (int i = 0; i < isBoolean.length; i++) {
      isBoolean[i] = columns.get(i).type().kind() == ColumnType.Kind.BOOLEAN;
    }
  }

  @Override
  public long tableId() {
    return tableId;
  }

  @Override
  public int version() {
    return version.number();
  }

  boolean stores(TableSchema schema) {
    return version.schema().storedLike(schema) && version.schema().key().equals(schema.key());
  }

  @Override
  public long lines() {
    return lines;
  }

  @Override
  public long bytes() {
    return out.size();
  }

  @Override
  public LineStatistics statistics() {
    return new LineStatistics(firstPartialLine != NEVER, onlyInserts, lowestKey);
  }

  @Override
  public Set<Integer> rawColumns() {
    return Set.copyOf(firstRawLine.keySet());
  }

  @Override
  public DataFile describe(long commit) {
    if (description == null) {
      CRC32C checksum = new CRC32C();
      try {
        writeTo(new CheckedOutputStream(OutputStream.nullOutputStream(), checksum));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      description =
          new DataFile("block-" + commit + ".csv", bytes(), (int) checksum.getValue(), lines);
    }
    return description;
  }

  /** Returns the commit in a staging file's name, or nothing if it is not such a name. */
  public static Optional<Long> commitOf(String name) {
    return Optional.of(NAME.matcher(name))
        .filter(Matcher::matches)
        .map(found -> Long.valueOf(found.group(1)));
  }

  @Override
  public InputStream open() {
    return out.open();
  }

  @Override
  public void forEachLine(Consumer<StoredRow> rows) {
    try (InputStream in = open()) {
      StagingReader.read(in, version.schema(), rows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void add(StoredRow row) {
    StagingReader.push(row, version.schema(), this);
  }

  @Override
  public void writeTo(OutputStream target) throws IOException {
    out.writeTo(target);
  }

  Savepoint savepoint() {
    return new Savepoint(this, bytes(), lines);
  }

  void rollbackTo(long bytes, long keptLines) {
    out.truncate(bytes);
    lines = keptLines;
    firstRawLine.values().removeIf(line -> line > keptLines);
    if (firstPartialLine > keptLines) {
      firstPartialLine = NEVER;
    }
    forgetRawTexts();
  }

  void rollback() {
    rollbackTo(committedBytes, committedLines);
  }

  long uncommittedLines() {
    return lines - committedLines;
  }

  long uncommittedBytes() {
    return bytes() - committedBytes;
  }

  void commit() {
    committedBytes = bytes();
    committedLines = lines;
    inTransaction = false;
  }

  @Override
  public void beginInsert() {
    begin('I');
    sequence();
  }

  @Override
  public void beginDelete() {
    onlyInserts = false;
    begin('D');
    sequence();
  }

  @Override
  public void beginUpdate(boolean[] columnIsSet) {
    onlyInserts = false;
    begin('U');
    for (boolean set : columnIsSet) {
      out.put(set ? '1' : '0');
    }
    sequence();
    firstPartialLine = Math.min(firstPartialLine, lines);
  }

  private void begin(char operation) {
    if (!inTransaction) {
      inTransaction = true;
      block.join(this);
    }
    column = 0;
    out.put(operation);
  }

  private void sequence() {
    out.put(LineBuffer.SEPARATOR);
    out.number(block.seqno() + 1);
    out.put(LineBuffer.SEPARATOR);
    out.number(++lines);
  }

  private void field() {
    column++;
    out.put(LineBuffer.SEPARATOR);
  }

  @Override
  public void nullValue() {
    column++;
    out.put(NULL, 0, NULL.length);
  }

  @Override
  public void integer(long value) {
    if (column == numericKey) {
      lowestKey = Math.min(lowestKey, value);
    }
    boolean asWord = isBoolean[column];
    field();
    if (asWord) {
      out.ascii(Boolean.toString(value != 0));
    } else {
      out.number(value);
    }
  }

  @Override
  public void decimal(byte[] ascii, int offset, int length) {
    if (column == numericKey) {
      lowestKey = Math.min(lowestKey, floor(ascii, offset, length));
    }
    field();
    out.put(ascii, offset, length);
  }

  /** Returns a long that is not above a decimal. It is close only for one without a sign. */
  private static long floor(byte[] ascii, int offset, int length) {
    long value = 0;
    boolean fraction = false;
    for (int at = offset; at < offset + length; at++) {
      int digit = ascii[at] - '0';
      if (ascii[at] == '.') {
        fraction = true;
      } else if (digit < 0 || digit > 9) {
        return Long.MIN_VALUE;
      } else if (!fraction) {
        value = value >= Long.MAX_VALUE / 10 ? Long.MAX_VALUE / 10 * 10 : value * 10 + digit;
      }
    }
    return value;
  }

  @Override
  public void float32(float value) {
    field();
    out.ascii(Float.toString(value));
  }

  @Override
  public void float64(double value) {
    field();
    out.ascii(Double.toString(value));
  }

  @Override
  public void date(int year, int month, int day) {
    field();
    out.put(time.bytes(), 0, time.date(year, month, day));
  }

  @Override
  public void timestamp(
      int year, int month, int day, int hour, int minute, int second, int micros) {
    field();
    out.put(time.bytes(), 0, time.timestamp(year, month, day, hour, minute, second, micros));
  }

  @Override
  public void text(byte[] utf8, int offset, int length) {
    if (column == numericKey) {
      lowestKey = Long.MIN_VALUE;
    }
    field();
    out.escaped(utf8, offset, length);
  }

  @Override
  public void binary(byte[] bytes, int offset, int length) {
    field();
    out.base64(bytes, offset, length);
  }

  @Override
  public void raw(String text) {
    rawTexts[column] = text;
    rowHasRaw = true;
    firstRawLine.putIfAbsent(columns.get(column).id(), lines);
    nullValue();
  }

  @Override
  public void endRow() {
    if (column != rawTexts.length) {
      throw new IllegalStateException(
          "A row of " + version.schema().name() + " has " + column + " values");
    }
    if (rowHasRaw) {
      appendRawTexts();
    }
    out.put('\n');
  }

  private void appendRawTexts() {
    for (int i = 0; i < rawTexts.length; i++) {
      String text = rawTexts[i];
      if (text != null) {
        byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
        text(bytes, 0, bytes.length);
      } else if (columns.get(i).type().mayNeedRaw()) {
        nullValue();
      }
    }
    forgetRawTexts();
  }

  private void forgetRawTexts() {
    Arrays.fill(rawTexts, null);
    rowHasRaw = false;
  }
}
