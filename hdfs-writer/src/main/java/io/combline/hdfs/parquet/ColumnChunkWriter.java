package io.combline.hdfs.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.Optional;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageWriter;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Turns the values of one optional column in one row group into pages.
 *
 * <p>Parquet's own column writer takes each value through its statistics, its dictionary and three
 * encoders. Here a value is only appended, and the rest is done for a whole page at a time, in
 * short loops that are cheap to compile and to run.
 */
final class ColumnChunkWriter {
  private static final int PAGE_BYTES = 1_000_000;
  static final int PAGE_ROWS = 20_000;

  /** A flat column has no repetition levels, and this is how Parquet's own writer says so. */
  @SuppressWarnings("deprecation")
  private static final Encoding NO_LEVELS = Encoding.BIT_PACKED;

  private final PrimitiveType type;
  private final PageWriter pages;
  private final ValueDictionary dictionary;

  /** This has a bit for each row of the page, which is set if the value is NULL. */
  private final long[] nullRows = new long[PAGE_ROWS / Long.SIZE + 1];

  private PlainValues values;
  private boolean usesDictionary;
  private int rows;
  private int nulls;

  ColumnChunkWriter(PrimitiveType type, PageWriter pages) {
    this.type = type;
    this.pages = pages;
    this.dictionary = new ValueDictionary(type);
    this.values = new PlainValues(type);
    this.usesDictionary = type.getPrimitiveTypeName() != PrimitiveTypeName.BOOLEAN;
  }

  void addNull() {
    nullRows[rows / Long.SIZE] |= 1L << rows;
    nulls++;
    endValue();
  }

  /** Adds a boolean as 0 or 1, an integer, or the bits of a floating-point number. */
  void addBits(long bits) {
    values.addBits(bits);
    endValue();
  }

  void addInt(int value) {
    addBits(value);
  }

  void addUnscaled(long decimal) {
    values.addUnscaled(decimal);
    endValue();
  }

  void addUnscaled(byte[] decimal) {
    values.addUnscaled(decimal);
    endValue();
  }

  void addBinary(byte[] bytes, int offset, int length) {
    values.addBinary(bytes, offset, length);
    endValue();
  }

  private void endValue() {
    if (++rows == PAGE_ROWS || values.size() >= PAGE_BYTES) {
      try {
        writePage();
      } catch (IOException e) {
        // The page goes to memory, so no file is at fault.
        throw new UncheckedIOException(e);
      }
    }
  }

  private void writePage() throws IOException {
    Statistics<?> statistics = values.statistics();
    statistics.incrementNumNulls(nulls);
    Optional<BytesInput> ids =
        usesDictionary ? dictionary.encode(values, rows - nulls) : Optional.empty();
    usesDictionary = ids.isPresent();
    BytesInput levels = definitionLevels();
    pages.writePage(
        BytesInput.concat(
            BytesInput.fromInt((int) levels.size()), levels, ids.orElseGet(values::encoded)),
        rows,
        rows,
        statistics,
        NO_LEVELS,
        Encoding.RLE,
        usesDictionary ? ValueDictionary.ENCODING : Encoding.PLAIN);
    if (values.size() > 2 * PAGE_BYTES) {
      values = new PlainValues(type);
    }
    values.truncate(0);
    Arrays.fill(nullRows, 0);
    rows = 0;
    nulls = 0;
  }

  /** Returns a level for each row, which is 0 for NULL and 1 for a value. */
  private BytesInput definitionLevels() throws IOException {
    if (nulls == 0 || nulls == rows) {
      // One repeated run is twice its length, followed by its level.
      return BytesInput.concat(
          BytesInput.fromUnsignedVarInt(2 * rows),
          BytesInput.from(new byte[] {(byte) (nulls == 0 ? 1 : 0)}));
    }
    int[] levels = new int[rows];
    for (int row = 0; row < levels.length; row++) {
      levels[row] = (int) (~nullRows[row / Long.SIZE] >>> row & 1);
    }
    return ValueDictionary.runs(levels, 1);
  }

  long bufferedBytes() {
    return pages.getMemSize() + values.size() + dictionary.bytes();
  }

  /** Writes the last page and the dictionary. */
  void finish() throws IOException {
    if (rows > 0) {
      writePage();
    }
    Optional<DictionaryPage> page = dictionary.toPage();
    if (page.isPresent()) {
      pages.writeDictionaryPage(page.get());
    }
  }
}
