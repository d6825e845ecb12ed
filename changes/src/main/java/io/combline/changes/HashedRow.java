package io.combline.changes;

import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedRow.Operation;
import io.combline.core.util.Spill;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A row in the check of a merge, with hashes in place of its values.
 *
 * @param key the hash of its key, or of the whole row in a table without a key
 * @param values a hash for each column if the merge has partial rows, and otherwise one for all
 *     columns. There is none where the key says everything, as in a delete
 */
@SuppressWarnings("ArrayRecordComponent")
record HashedRow(Side side, Operation operation, long key, long[] values) {
  /** This stands for a value that a partial row does not set. No value has an even hash. */
  static final long UNSET = 0;

  private static final Side[] SIDES = Side.values();
  private static final Operation[] OPERATIONS = Operation.values();

  /** Where the row was read. */
  enum Side {
    STAGING,
    BASE,
    OUTPUT
  }

  static final Spill.Format<HashedRow> FORMAT =
      new Spill.Format<>() {
        @Override
        @SuppressWarnings("EnumOrdinal") // The file does not outlive the process.
        public void write(HashedRow row, DataOutputStream out) throws IOException {
          out.writeByte(row.side().ordinal() * OPERATIONS.length + row.operation().ordinal());
          out.writeLong(row.key());
          out.writeShort(row.values().length);
          for (long value : row.values()) {
            out.writeLong(value);
          }
        }

        @Override
        public HashedRow read(DataInputStream in) throws IOException {
          int code = in.readByte();
          long key = in.readLong();
          long[] values = new long[in.readUnsignedShort()];
          for (int i = 0; i < values.length; i++) {
            values[i] = in.readLong();
          }
          return new HashedRow(
              SIDES[code / OPERATIONS.length], OPERATIONS[code % OPERATIONS.length], key, values);
        }

        @Override
        public int keyHash(HashedRow row) {
          return Long.hashCode(row.key());
        }
      };

  /** Returns a row that a {@link ChangeMap} can take. Its first value is the key's hash. */
  TypedRow asRow() {
    @Nullable Object[] hashes = new Object[1 + values.length];
    hashes[0] = key;
    for (int i = 0; i < values.length; i++) {
      hashes[1 + i] = values[i] == UNSET ? null : values[i];
    }
    if (operation != Operation.UPDATE) {
      return TypedRow.whole(operation, 0, hashes);
    }
    boolean[] set = new boolean[hashes.length];
    for (int i = 0; i < set.length; i++) {
      set[i] = hashes[i] != null;
    }
    return new TypedRow(operation, 0, set, hashes);
  }
}
