package io.combline.hdfs.parquet;

import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.schema.PrimitiveType;

/** The distinct values of one column in one row group, by which its pages can be made shorter. */
final class ValueDictionary {
  /** Later encodings are not known to all versions of Hive and Impala. */
  @SuppressWarnings("deprecation")
  static final Encoding ENCODING = Encoding.PLAIN_DICTIONARY;

  private static final int MOST_BYTES = 256 << 10;
  private static final int FULL = -1;

  private final PlainValues entries;

  /** This has the offset of each entry, by its id. */
  private int[] starts = new int[16];

  /** This hash table has an entry's id plus one, or zero. It is at most half full. */
  private int[] slots = new int[2 * starts.length];

  private int count;

  ValueDictionary(PrimitiveType type) {
    this.entries = new PlainValues(type);
  }

  /**
   * Returns a page's values as ids. The result is empty if the dictionary would grow too large, or
   * if it does not make the first page shorter. It must then be given no more pages.
   */
  Optional<BytesInput> encode(PlainValues page, int values) throws IOException {
    int countBefore = count;
    int bytesBefore = entries.size();
    int[] ids = new int[values];
    if (lookUp(page, ids)) {
      int bits = BytesUtils.getWidthFromMaxInt(Math.max(0, count - 1));
      if (countBefore > 0 || entries.size() + (long) values * bits / Byte.SIZE < page.size()) {
        return Optional.of(
            BytesInput.concat(BytesInput.from(new byte[] {(byte) bits}), runs(ids, bits)));
      }
    }
    count = countBefore;
    entries.truncate(bytesBefore);
    return Optional.empty();
  }

  /** Returns numbers in Parquet's mix of repeated and bit-packed runs. */
  static BytesInput runs(int[] numbers, int bits) throws IOException {
    int bytes = numbers.length * bits / Byte.SIZE + Long.SIZE;
    try (RunLengthBitPackingHybridEncoder out =
        new RunLengthBitPackingHybridEncoder(
            bits, bytes, bytes, HeapByteBufferAllocator.getInstance())) {
      for (int number : numbers) {
        out.writeInt(number);
      }
      return BytesInput.copy(out.toBytes());
    }
  }

  private boolean lookUp(PlainValues page, int[] ids) {
    int at = 0;
    for (int i = 0; i < ids.length; i++) {
      int length = page.length(at);
      ids[i] = idOf(page, at, length);
      if (ids[i] == FULL) {
        return false;
      }
      at += length;
    }
    return true;
  }

  private int idOf(PlainValues page, int start, int length) {
    int slot = slotOf(page, start, length);
    if (slots[slot] != 0) {
      return slots[slot] - 1;
    }
    if (length > MOST_BYTES - entries.size()) {
      return FULL;
    }
    starts[count] = entries.size();
    entries.add(page, start, length);
    slots[slot] = ++count;
    if (count == starts.length) {
      grow();
    }
    return count - 1;
  }

  /** Returns the slot that has a value, or else the free one where it belongs. */
  private int slotOf(PlainValues values, int start, int length) {
    int mask = slots.length - 1;
    int slot = (int) (values.hash(start, length) >>> Long.numberOfLeadingZeros(mask));
    while (slots[slot] != 0 && !entries.matches(starts[slots[slot] - 1], values, start, length)) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void grow() {
    starts = Arrays.copyOf(starts, 4 * count);
    slots = new int[2 * starts.length];
    for (int id = 0; id < count; id++) {
      slots[slotOf(entries, starts[id], entries.length(starts[id]))] = id + 1;
    }
  }

  int bytes() {
    return entries.size();
  }

  /** Returns nothing if no page refers to the dictionary. */
  Optional<DictionaryPage> toPage() {
    return count == 0
        ? Optional.empty()
        : Optional.of(new DictionaryPage(entries.encoded(), count, ENCODING));
  }
}
