package io.combline.hdfs.staging;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.RawValue;
import io.combline.core.model.StoredRow;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedValues;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.TextValues;
import io.combline.hdfs.data.LongValues;
import io.combline.hdfs.data.ValueChecksum;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Reads the lines that a {@link CsvStagingFile} wrote. */
public final class StagingReader {
  /**
   * A field that fills a piece is long even once its base64 is decoded. The size is a multiple of
   * four, so that each piece of base64 can be decoded alone.
   */
  private static final int PIECE_BYTES = 2 * ValueChecksum.LONGEST_KEPT_BYTES;

  private static final long NO_LIMIT = Long.MAX_VALUE;

  /** Reads the next field as the value of the column at some position, or null for NULL. */
  private interface ValueReader {
    @Nullable Object read(int place) throws IOException;
  }

  private final FieldScanner fields;
  private final ColumnType[] types;

  /** This has the position of the column that each of a line's fields belongs to. */
  private final int[] places;

  private final ValueReader rawReader = place -> raw();

  private char operation;
  private boolean[] set = StoredRow.WHOLE;
  private long seqno;

  private StagingReader(InputStream in, TableSchema table, long longestLine) {
    this.fields = new FieldScanner(in, longestLine);
    this.types = table.columns().stream().map(Column::type).toArray(ColumnType[]::new);
    this.places =
        IntStream.concat(
                IntStream.range(0, types.length),
                table.rawCandidates().stream().mapToInt(table.columns()::indexOf))
            .toArray();
  }

  /** Gives each line with its values as text. */
  public static void read(InputStream in, TableSchema table, Consumer<StoredRow> rows)
      throws IOException {
    StagingReader reader = new StagingReader(in, table, StoredRowLimit.LINE_BYTES);
    while (reader.nextLine()) {
      @Nullable String[] values = new String[reader.types.length];
      reader.readValues(
          values, reader.places.length, place -> reader.text(), place -> reader.text());
      rows.accept(new StoredRow(reader.operation, reader.seqno, reader.set, values));
    }
  }

  /** Gives each line with typed values. */
  public static void readTyped(
      InputStream in, TableSchema table, LongValues longValues, Consumer<TypedRow> rows)
      throws IOException {
    boolean whole = longValues == LongValues.WHOLE;
    StagingReader reader =
        new StagingReader(in, table, whole ? StoredRowLimit.LINE_BYTES : NO_LIMIT);
    reader.forEachLine(reader.places.length, whole ? reader::value : reader::valueOrChecksum, rows);
  }

  /**
   * Gives some of the lines with typed values.
   *
   * @param wanted is asked before each line
   */
  public static void readSome(
      InputStream in, TableSchema table, BooleanSupplier wanted, Consumer<TypedRow> rows)
      throws IOException {
    StagingReader reader = new StagingReader(in, table, StoredRowLimit.LINE_BYTES);
    ValueReader values = reader::value;
    while (reader.fields.nextLine()) {
      if (wanted.getAsBoolean()) {
        reader.readHeader();
        rows.accept(reader.typedRow(reader.places.length, values));
      }
    }
  }

  /**
   * Gives each line with only some columns, in the order of their list. The size of the others does
   * not matter.
   */
  public static void readColumns(
      InputStream in, TableSchema table, List<Column> columns, Consumer<TypedRow> rows)
      throws IOException {
    StagingReader reader = new StagingReader(in, table, NO_LIMIT);
    int[] places = columns.stream().mapToInt(table.columns()::indexOf).toArray();
    int[] wanted = IntStream.of(places).sorted().toArray();
    boolean mayBeRaw = columns.stream().anyMatch(column -> column.type().mayNeedRaw());
    reader.forEachLine(
        mayBeRaw ? reader.places.length : IntStream.of(places).max().orElse(-1) + 1,
        place -> Arrays.binarySearch(wanted, place) >= 0 ? reader.value(place) : reader.skip(),
        line -> rows.accept(line.select(places)));
  }

  /** Gives a sink a line that {@link #read} gave. */
  public static void push(StoredRow row, TableSchema table, RowSink sink) {
    switch (row.op()) {
      case 'I' -> sink.beginInsert();
      case 'D' -> sink.beginDelete();
      default -> sink.beginUpdate(row.set());
    }
    for (int i = 0; i < row.values().length; i++) {
      TextValues.push(table.columns().get(i).type(), row.values()[i], sink);
    }
    sink.endRow();
  }

  private void forEachLine(int mostFields, ValueReader reader, Consumer<TypedRow> rows)
      throws IOException {
    while (nextLine()) {
      rows.accept(typedRow(mostFields, reader));
    }
  }

  private TypedRow typedRow(int mostFields, ValueReader reader) throws IOException {
    @Nullable Object[] values = new Object[types.length];
    readValues(values, mostFields, reader, rawReader);
    return new TypedRow(TypedRow.Operation.ofLetter(operation), seqno, set, values);
  }

  /**
   * Returns which columns a line with that op sets. It is empty unless the line is a partial row.
   */
  public static boolean[] columnsSetBy(String op) {
    boolean[] set = op.length() == 1 ? StoredRow.WHOLE : new boolean[op.length() - 1];
    for (int i = 0; i < set.length; i++) {
      set[i] = op.charAt(i + 1) == '1';
    }
    return set;
  }

  private boolean nextLine() throws IOException {
    if (!fields.nextLine()) {
      return false;
    }
    readHeader();
    return true;
  }

  /** Reads the three fields before a line's values: the operation, the seqno and the row id. */
  private void readHeader() throws IOException {
    fields.readField();
    operation = fields.firstLetter();
    set = fields.length() == 1 ? StoredRow.WHOLE : columnsSetBy(fields.text());
    fields.readField();
    seqno = fields.integer();
    fields.skipField();
  }

  /** A line has fields after those of its columns only if Hive cannot hold one of its values. */
  private void readValues(
      @Nullable Object[] values, int mostFields, ValueReader reader, ValueReader rawTexts)
      throws IOException {
    for (int i = 0; i < mostFields && (i < types.length || fields.hasField()); i++) {
      Object value = (i < types.length ? reader : rawTexts).read(places[i]);
      if (value != null) {
        values[places[i]] = value;
      }
    }
    fields.shrink();
  }

  /** Raw text may look like a time, as does a local time whose instant is unknown. It stays raw. */
  private @Nullable RawValue raw() throws IOException {
    String text = text();
    return text == null ? null : new RawValue(text);
  }

  private @Nullable Object skip() throws IOException {
    fields.skipField();
    return null;
  }

  private @Nullable String text() throws IOException {
    fields.readField();
    return fields.isNull() ? null : fields.text();
  }

  private @Nullable Object value(int place) throws IOException {
    fields.readField();
    return decode(types[place]);
  }

  private @Nullable Object decode(ColumnType type) {
    if (fields.isNull()) {
      return null;
    }
    return switch (type.kind()) {
      case TINYINT, SMALLINT, INT -> Integer.valueOf(Math.toIntExact(fields.integer()));
      case BIGINT -> Long.valueOf(fields.integer());
      case BINARY -> binary();
      default -> TypedValues.parse(type, fields.text());
    };
  }

  /** Decoding the bytes themselves spares a copy of a value that may be huge. */
  @SuppressWarnings("ByteBufferBackingArray") // The decoder wraps a new array from its start.
  private BinaryValue binary() {
    ByteBuffer decoded = Base64.getDecoder().decode(fields.bytes());
    byte[] array = decoded.array();
    return new BinaryValue(
        array.length == decoded.limit() ? array : Arrays.copyOf(array, decoded.limit()));
  }

  private @Nullable Object valueOrChecksum(int place) throws IOException {
    boolean more = fields.readPiece(PIECE_BYTES);
    if (!more) {
      return ValueChecksum.ifLong(decode(types[place]));
    }
    CRC32C crc = new CRC32C();
    long bytes = addPiece(types[place], crc);
    while (more) {
      more = fields.readPiece(PIECE_BYTES);
      bytes += addPiece(types[place], crc);
    }
    return new ValueChecksum(bytes, crc.getValue());
  }

  /** Adds the current piece to a checksum, and returns its length. */
  private int addPiece(ColumnType type, CRC32C crc) {
    boolean base64 = type.kind() == ColumnType.Kind.BINARY;
    ByteBuffer piece = base64 ? Base64.getDecoder().decode(fields.bytes()) : fields.bytes();
    int length = piece.remaining();
    crc.update(piece);
    return length;
  }
}
