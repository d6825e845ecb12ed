package io.combline.changes;

import io.combline.core.model.ColumnType;
import io.combline.core.model.StoredRow;
import io.combline.core.model.TableSchema;
import io.combline.core.util.Spill;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Applies staged lines to rows as a live view does, but to hashes in place of values. */
final class RowHashes {
  /** The operation of a row of the base, which comes before all lines. */
  static final char BASE = 'B';

  /** The operation of a row that the merge wrote. */
  static final char OUTPUT = 'O';

  /** Stands for a value that a partial row does not set. No hash is even. */
  private static final long UNSET = 0;

  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  /**
   * A staged line, or a row of the base or the output.
   *
   * @param values a hash for each column, or one for all where there are no partial rows
   */
  @SuppressWarnings("ArrayRecordComponent")
  record Change(char op, long key, long[] values) {
    long rowHash() {
      return hashOfRow(key, values);
    }
  }

  /** Some rows, in no order. */
  static final class Total {
    private long rows;
    private long hashes;

    void add(long hash, long times) {
      rows += times;
      hashes += hash * times;
    }

    long rows() {
      return rows;
    }

    boolean matches(Total other) {
      return rows == other.rows && hashes == other.hashes;
    }
  }

  static final Spill.Format<Change> FORMAT =
      new Spill.Format<>() {
        @Override
        public void write(Change change, DataOutputStream out) throws IOException {
          out.writeByte(change.op());
          out.writeLong(change.key());
          out.writeShort(change.values().length);
          for (long value : change.values()) {
            out.writeLong(value);
          }
        }

        @Override
        public Change read(DataInputStream in) throws IOException {
          Change change =
              new Change((char) in.readByte(), in.readLong(), new long[in.readUnsignedShort()]);
          for (int i = 0; i < change.values().length; i++) {
            change.values()[i] = in.readLong();
          }
          return change;
        }

        @Override
        public int keyHash(Change change) {
          return Long.hashCode(change.key());
        }
      };

  private final boolean hasKey;
  private final int[] keyPlaces;
  private final boolean byColumn;
  private final ColumnType.Kind[] kinds;

  RowHashes(TableSchema schema, boolean hasPartialRows) {
    this.hasKey = !schema.key().isEmpty();
    this.keyPlaces =
        (hasKey ? schema.keyColumns() : schema.columns())
            .stream().mapToInt(schema.columns()::indexOf).toArray();
    this.byColumn = hasPartialRows;
    this.kinds =
        schema.columns().stream()
            .map(column -> column.type().kind())
            .toArray(ColumnType.Kind[]::new);
  }

  boolean hasKey() {
    return hasKey;
  }

  /** Whether no value of a row of the base outlasts a line with its key. */
  boolean replacesWholeRows() {
    return hasKey && !byColumn;
  }

  /** Without a key, that of the whole row. */
  long keyOf(StoredRow row) {
    long hash = 0;
    for (int place : keyPlaces) {
      hash = mix(hash + hashOf(row, place));
    }
    return hash;
  }

  Change of(char op, StoredRow row) {
    long key = keyOf(row);
    if (op == 'D' || !hasKey) {
      return new Change(op, key, new long[0]);
    }
    long[] values = new long[row.values().length];
    Arrays.setAll(values, i -> op == 'U' && !row.set()[i] ? UNSET : hashOf(row, i));
    return new Change(op, key, byColumn ? values : new long[] {hashOfRow(key, values)});
  }

  /** Takes each key's lines in order, and after them its rows in the base and the output. */
  Spill.Group<Change> reducer(Total expected, Total found) {
    Map<Long, Reduced> byKey = new HashMap<>();
    return new Spill.Group<>() {
      @Override
      public void accept(Change change) {
        if (change.op() != BASE && change.op() != OUTPUT) {
          byKey.computeIfAbsent(change.key(), key -> new Reduced()).apply(change, hasKey);
          return;
        }
        Reduced reduced = byKey.get(change.key());
        if (reduced == null) {
          (change.op() == BASE ? expected : found).add(change.key(), 1);
        } else if (change.op() == OUTPUT) {
          found.add(change.rowHash(), 1);
        } else if (!hasKey) {
          reduced.balance++;
        } else if (!reduced.replacesBase) {
          expected.add(hashOfRow(change.key(), overlay(change.values(), reduced.values)), 1);
        }
      }

      @Override
      public void end() {
        byKey.forEach(
            (key, reduced) -> {
              if (reduced.balance > 0) {
                expected.add(hashOfRow(key, reduced.values), reduced.balance);
              }
            });
        byKey.clear();
      }
    };
  }

  /** The net effect of one key's lines. */
  private static final class Reduced {
    private long[] values = {};
    private boolean replacesBase;

    /** How many rows the lines leave. Without a key, the base's count too. */
    private long balance;

    void apply(Change line, boolean hasKey) {
      if (!hasKey) {
        balance += line.op() == 'D' ? -1 : 1;
      } else if (line.op() == 'U') {
        values = overlay(values.length == 0 ? line.values() : values, line.values());
      } else {
        values = line.values();
        replacesBase = true;
        balance = line.op() == 'I' ? 1 : 0;
      }
    }
  }

  private static long[] overlay(long[] values, long[] newer) {
    for (int i = 0; i < newer.length; i++) {
      values[i] = newer[i] == UNSET ? values[i] : newer[i];
    }
    return values;
  }

  private static long hashOfRow(long key, long[] values) {
    long hash = key;
    for (long value : values) {
      hash = mix(hash + value);
    }
    return hash;
  }

  /** Java 17 and 19 spell some floating-point numbers differently, so those go by their bits. */
  private long hashOf(StoredRow row, int place) {
    String value = row.values()[place];
    if (value == null) {
      return 1;
    }
    long hash =
        switch (kinds[place]) {
          case FLOAT -> mix(GOLDEN_RATIO + Float.floatToIntBits(Float.parseFloat(value)));
          case DOUBLE -> mix(GOLDEN_RATIO + Double.doubleToLongBits(Double.parseDouble(value)));
          default -> hashOf(value);
        };
    return hash | 1;
  }

  private static long hashOf(String text) {
    long hash = mix(GOLDEN_RATIO + text.length());
    for (int i = 0; i < text.length(); i++) {
      hash = Long.rotateLeft((hash + text.charAt(i)) * GOLDEN_RATIO, 23);
    }
    return mix(hash);
  }

  private static long mix(long value) {
    long mixed = (value ^ (value >>> 31)) * GOLDEN_RATIO;
    return mixed ^ (mixed >>> 29);
  }
}
