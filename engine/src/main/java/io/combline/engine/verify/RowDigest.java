package io.combline.engine.verify;

import io.combline.core.util.Spill;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The little that a comparison keeps of a row.
 *
 * @param key the key's values; for a table without one, the start of the row and its hash
 * @param bucket its place in the table's {@link io.combline.core.model.BucketSums}
 * @param columns a short hash of each column, enough to say which ones differ
 */
@SuppressWarnings({"ArrayRecordComponent", "EnumOrdinal"})
record RowDigest(Side side, List<String> key, int bucket, long hash, int[] columns) {
  /** Where a row was seen. */
  enum Side {
    SOURCE,
    COPY,
    LOG
  }

  private static final Side[] SIDES = Side.values();

  static final Spill.Format<RowDigest> FORMAT =
      new Spill.Format<>() {
        @Override
        public void write(RowDigest digest, DataOutputStream out) throws IOException {
          digest.write(out);
        }

        @Override
        public RowDigest read(DataInputStream in) throws IOException {
          return RowDigest.read(in);
        }

        @Override
        public int keyHash(RowDigest digest) {
          return digest.key().hashCode();
        }
      };

  RowDigest on(Side other) {
    return new RowDigest(other, key, bucket, hash, columns);
  }

  private void write(DataOutputStream out) throws IOException {
    out.writeByte(side.ordinal());
    out.writeByte(key.size());
    for (String value : key) {
      Spill.writeText(value, out);
    }
    out.writeShort(bucket);
    out.writeLong(hash);
    out.writeShort(columns.length);
    for (int column : columns) {
      out.writeInt(column);
    }
  }

  private static RowDigest read(DataInputStream in) throws IOException {
    Side side = SIDES[in.readByte()];
    List<String> key = new ArrayList<>();
    for (int values = in.readUnsignedByte(); values > 0; values--) {
      key.add(Objects.requireNonNull(Spill.readText(in)));
    }
    int bucket = in.readUnsignedShort();
    long hash = in.readLong();
    int[] columns = new int[in.readUnsignedShort()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = in.readInt();
    }
    return new RowDigest(side, key, bucket, hash, columns);
  }
}
