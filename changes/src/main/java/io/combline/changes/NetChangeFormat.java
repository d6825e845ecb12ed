package io.combline.changes;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.RawValue;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedRow.Operation;
import io.combline.core.util.Spill;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes one table's changes to a temporary file, and reads them back. */
final class NetChangeFormat implements Spill.Format<NetChange> {
  private static final int NULL = 0;
  private static final int RAW = 1;
  private static final int TYPED = 2;

  private final ColumnType[] types;
  private final int[] keyPlaces;

  NetChangeFormat(TableSchema table) {
    this.types = table.columns().stream().map(Column::type).toArray(ColumnType[]::new);
    this.keyPlaces = ChangeMap.keyPlaces(table);
  }

  @Override
  public void write(NetChange change, DataOutputStream out) throws IOException {
    TypedRow row = change.row();
    out.writeByte(row.operation().letter());
    out.writeLong(row.seqno());
    out.writeLong(change.oldRows());
    for (boolean set : row.set()) {
      out.writeBoolean(set);
    }
    for (int i = 0; i < types.length; i++) {
      Object value = row.values()[i];
      if (value == null) {
        out.writeByte(NULL);
      } else if (value instanceof RawValue raw) {
        out.writeByte(RAW);
        out.writeUTF(raw.text());
      } else {
        out.writeByte(TYPED);
        writeValue(types[i], value, out);
      }
    }
  }

  private static void writeValue(ColumnType type, Object value, DataOutputStream out)
      throws IOException {
    switch (type.kind()) {
      case BOOLEAN -> out.writeBoolean((Boolean) value);
      case TINYINT, SMALLINT, INT -> out.writeInt((Integer) value);
      case BIGINT -> out.writeLong((Long) value);
      case DECIMAL -> writeBytes(((BigDecimal) value).unscaledValue().toByteArray(), out);
      case FLOAT -> out.writeFloat((Float) value);
      case DOUBLE -> out.writeDouble((Double) value);
      case DATE -> out.writeLong(((LocalDate) value).toEpochDay());
      case TIMESTAMP -> {
        out.writeLong(((LocalDateTime) value).toEpochSecond(ZoneOffset.UTC));
        out.writeInt(((LocalDateTime) value).get(ChronoField.NANO_OF_SECOND));
      }
      case STRING -> Spill.writeText((String) value, out);
      case BINARY -> writeBytes(((BinaryValue) value).array(), out);
    }
  }

  private static void writeBytes(byte[] bytes, DataOutputStream out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  @Override
  public NetChange read(DataInputStream in) throws IOException {
    Operation operation = Operation.ofLetter((char) in.readByte());
    long seqno = in.readLong();
    long oldRows = in.readLong();
    boolean[] set = new boolean[operation == Operation.UPDATE ? types.length : 0];
    for (int i = 0; i < set.length; i++) {
      set[i] = in.readBoolean();
    }
    @Nullable Object[] values = new Object[types.length];
    for (int i = 0; i < values.length; i++) {
      int tag = in.readByte();
      if (tag != NULL) {
        values[i] = tag == RAW ? new RawValue(in.readUTF()) : readValue(types[i], in);
      }
    }
    return new NetChange(
        RowKey.ofRow(values, keyPlaces), new TypedRow(operation, seqno, set, values), oldRows);
  }

  private static Object readValue(ColumnType type, DataInputStream in) throws IOException {
    return switch (type.kind()) {
      case BOOLEAN -> in.readBoolean();
      case TINYINT, SMALLINT, INT -> in.readInt();
      case BIGINT -> in.readLong();
      case DECIMAL -> new BigDecimal(new BigInteger(readBytes(in)), type.scale());
      case FLOAT -> in.readFloat();
      case DOUBLE -> in.readDouble();
      case DATE -> LocalDate.ofEpochDay(in.readLong());
      case TIMESTAMP -> LocalDateTime.ofEpochSecond(in.readLong(), in.readInt(), ZoneOffset.UTC);
      case STRING -> Objects.requireNonNull(Spill.readText(in));
      case BINARY -> new BinaryValue(readBytes(in));
    };
  }

  private static byte[] readBytes(DataInputStream in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  @Override
  public int keyHash(NetChange change) {
    return change.key().hashCode();
  }
}
