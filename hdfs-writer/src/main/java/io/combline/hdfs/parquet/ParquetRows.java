package io.combline.hdfs.parquet;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.StoredRow;
import io.combline.core.model.TableSchema;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.example.DummyRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;

/** Reads the values in base files, ours or Hive's. */
public final class ParquetRows {
  /** A row group is held as it is stored, and a row takes several times its size to decode. */
  private static final long MOST_GROUP_BYTES = Runtime.getRuntime().maxMemory() / 3;

  private static final long MOST_ROW_BYTES = Runtime.getRuntime().maxMemory() / 6;
  private static final ColumnType RAW = ColumnType.of(ColumnType.Kind.STRING);

  private record Field(String name, ColumnType type, int place) {}

  private final TableSchema table;
  private final boolean abbreviate;

  /** For each stored column that is read, its name, its type and its value's place in a row. */
  private final List<String> names;

  private final ColumnType[] types;
  private final int[] places;

  /** The key's come first, and each raw text after its own column. */
  private final int keyFields;

  /**
   * @param abbreviate whether long values are replaced as {@link LongValues} does
   * @param keyOnly whether the other columns stay unread, and are given as NULL
   */
  public ParquetRows(TableSchema table, boolean abbreviate, boolean keyOnly) {
    List<Column> others =
        table.columns().stream()
            .filter(one -> !keyOnly && !table.key().contains(one.id()))
            .toList();
    List<Field> key = fields(table, table.keyColumns());
    List<Field> all = Stream.concat(key.stream(), fields(table, others).stream()).toList();
    this.table = table;
    this.abbreviate = abbreviate;
    this.names = all.stream().map(Field::name).toList();
    this.types = all.stream().map(Field::type).toArray(ColumnType[]::new);
    this.places = all.stream().mapToInt(Field::place).toArray();
    this.keyFields = key.size();
  }

  private static List<Field> fields(TableSchema table, List<Column> columns) {
    List<Field> fields = new ArrayList<>();
    for (Column column : columns) {
      int place = table.columns().indexOf(column);
      fields.add(new Field(column.storedName(), column.type(), place));
      if (column.type().mayNeedRaw()) {
        fields.add(new Field(column.storedRawName(), RAW, place));
      }
    }
    return fields;
  }

  /**
   * @param wanted is shown a row with just its key, and says whether its other values are read too
   */
  public void read(ParquetFileReader file, Predicate<StoredRow> wanted, Consumer<StoredRow> rows)
      throws IOException {
    file.getRowGroups().forEach(this::requireRoomFor);
    forEachGroup(
        file,
        names,
        (list, count) -> {
          ColumnReader[] readers = list.toArray(ColumnReader[]::new);
          for (long done = 0; done < count; done++) {
            StoredRow row =
                new StoredRow('I', 0, StoredRow.WHOLE, new String[table.columns().size()]);
            readFields(readers, 0, keyFields, row);
            if (wanted.test(row)) {
              readFields(readers, keyFields, readers.length, row);
            } else {
              skipFields(readers, keyFields);
            }
            rows.accept(row);
          }
        });
  }

  private void requireRoomFor(BlockMetaData group) {
    long rowBytes = group.getTotalByteSize() / Math.max(1, group.getRowCount());
    if (group.getCompressedSize() > MOST_GROUP_BYTES || rowBytes > MOST_ROW_BYTES) {
      throw ComblineException.check(
          "%s has stored rows of about %,d bytes, in a group of %,d, which do not fit in a heap of %,d MiB.\nGive Combline more, as in COMBLINE_OPTS=-Xmx4g."
              .formatted(
                  table.name(),
                  rowBytes,
                  group.getCompressedSize(),
                  Runtime.getRuntime().maxMemory() >> 20));
    }
  }

  private void readFields(ColumnReader[] readers, int from, int to, StoredRow row) {
    for (int field = from; field < to; field++) {
      ColumnReader reader = readers[field];
      if (reader.getCurrentDefinitionLevel() > 0) {
        Object value = current(reader);
        row.values()[places[field]] =
            abbreviate ? LongValues.text(types[field], value) : text(types[field], value);
      }
      reader.consume();
    }
  }

  private static void skipFields(ColumnReader[] readers, int from) {
    for (int field = from; field < readers.length; field++) {
      if (readers[field].getCurrentDefinitionLevel() > 0) {
        readers[field].skip();
      }
      readers[field].consume();
    }
  }

  /** Gives each row group's readers of just these columns, and its number of rows. */
  static void forEachGroup(
      ParquetFileReader file, List<String> names, BiConsumer<List<ColumnReader>, Long> groups)
      throws IOException {
    MessageType stored = file.getFileMetaData().getSchema();
    MessageType wanted =
        new MessageType(stored.getName(), names.stream().<Type>map(stored::getType).toList());
    file.setRequestedSchema(wanted);
    for (PageReadStore group = file.readNextRowGroup();
        group != null;
        group = file.readNextRowGroup()) {
      ColumnReadStoreImpl store =
          new ColumnReadStoreImpl(
              group,
              new DummyRecordConverter(wanted).getRootConverter(),
              wanted,
              file.getFileMetaData().getCreatedBy());
      groups.accept(
          wanted.getColumns().stream().map(store::getColumnReader).toList(), group.getRowCount());
    }
  }

  static Object current(ColumnReader reader) {
    return switch (reader.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
      case BOOLEAN -> reader.getBoolean();
      case INT32 -> reader.getInteger();
      case INT64 -> reader.getLong();
      case FLOAT -> reader.getFloat();
      case DOUBLE -> reader.getDouble();
      default -> reader.getBinary();
    };
  }

  /** As unescaped staging text. */
  static String text(ColumnType type, Object value) {
    return switch (type.kind()) {
      case DECIMAL ->
          new BigDecimal(new BigInteger(((Binary) value).getBytes()), type.scale()).toPlainString();
      case DATE, TIMESTAMP, STRING -> ((Binary) value).toStringUsingUTF8();
      case BINARY -> Base64.getEncoder().encodeToString(((Binary) value).getBytes());
      default -> value.toString();
    };
  }
}
