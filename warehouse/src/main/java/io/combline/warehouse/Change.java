package io.combline.warehouse;

import io.combline.core.model.StoredRow;
import io.combline.core.util.Spill;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What some lines of one key come to. In a multiset the key is the whole row.
 *
 * @param row the last insert or delete, with any later partial rows laid over it; or those alone
 * @param count with a key, 1 if the first line found a row, and else 0. In a multiset, how many
 *     rows go, which is negative if some are added
 */
record Change(List<@Nullable String> key, StoredRow row, long count) {
  /** About what an entry of a map, and a string, take of the heap beside their text. */
  private static final int ENTRY_BYTES = 200;

  private static final int STRING_BYTES = 48;

  static Change of(StoredRow row, int[] keyPlaces) {
    if (keyPlaces.length == 0) {
      return new Change(Arrays.asList(row.values()), row, row.op() == 'D' ? 1 : -1);
    }
    return new Change(key(row, keyPlaces), row, row.op() == 'I' ? 0 : 1);
  }

  private static List<@Nullable String> key(StoredRow row, int[] places) {
    @Nullable String[] values = new String[places.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = row.values()[places[i]];
    }
    return Arrays.asList(values);
  }

  Change thenInMultiset(Change later) {
    return new Change(key, later.row, count + later.count);
  }

  Change then(Change later) {
    if (later.row.op() != 'U') {
      return new Change(key, later.row, count);
    }
    if (row.op() == 'D') {
      return this;
    }
    @Nullable String[] values = row.values().clone();
    boolean[] set = row.set().clone();
    for (int i = 0; i < values.length; i++) {
      if (later.row.set()[i]) {
        values[i] = later.row.values()[i];
      }
    }
    for (int i = 0; i < set.length; i++) {
      set[i] |= later.row.set()[i];
    }
    return new Change(key, new StoredRow(row.op(), later.row.seqno(), set, values), count);
  }

  long heapBytes() {
    long bytes = ENTRY_BYTES;
    for (String value : row.values()) {
      bytes += value == null ? 0 : STRING_BYTES + value.length();
    }
    return bytes;
  }

  /** How the changes of one table are spilled. */
  static final class Format implements Spill.Format<Change> {
    private final int width;
    private final int[] keyPlaces;

    Format(int width, int[] keyPlaces) {
      this.width = width;
      this.keyPlaces = keyPlaces;
    }

    @Override
    public void write(Change change, DataOutputStream out) throws IOException {
      out.writeChar(change.row.op());
      out.writeLong(change.row.seqno());
      out.writeLong(change.count);
      for (boolean set : change.row.set()) {
        out.writeBoolean(set);
      }
      for (String value : change.row.values()) {
        Spill.writeText(value, out);
      }
    }

    @Override
    public Change read(DataInputStream in) throws IOException {
      char op = in.readChar();
      long seqno = in.readLong();
      long count = in.readLong();
      boolean[] set = new boolean[op == 'U' ? width : 0];
      for (int i = 0; i < set.length; i++) {
        set[i] = in.readBoolean();
      }
      @Nullable String[] values = new String[width];
      for (int i = 0; i < width; i++) {
        values[i] = Spill.readText(in);
      }
      StoredRow row = new StoredRow(op, seqno, set, values);
      return new Change(of(row, keyPlaces).key, row, count);
    }

    @Override
    public int keyHash(Change change) {
      return change.key.hashCode();
    }
  }
}
