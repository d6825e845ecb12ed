package io.combline.hdfs.parquet;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputCompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.jspecify.annotations.Nullable;
import org.xerial.snappy.Snappy;

/**
 * Compresses one column of one row group with Snappy, unless its first page shows that this does
 * not pay. Snappy is slowest on just those values, such as hashes and random ids.
 */
final class ColumnCompressor implements BytesInputCompressor {
  /** A smaller page says too little about the next, and costs little to compress. */
  private static final int TELLING_BYTES = 32 << 10;

  /** Compression pays if it leaves at most this share of the bytes. */
  private static final double PAYING_SHARE = 0.9;

  /** The scratch array holds such a page and its result, which can be a sixth larger. */
  private static final int SCRATCH_PAGE_BYTES = PageMemory.ARRAY_BYTES * 3 / 7;

  private final PageMemory memory;
  private @Nullable CompressionCodecName codec;

  ColumnCompressor(PageMemory memory) {
    this.memory = memory;
  }

  /** The result is valid until the next page of any column is compressed. */
  @Override
  public BytesInput compress(BytesInput page) throws IOException {
    if (codec == CompressionCodecName.UNCOMPRESSED) {
      return page;
    }
    int size = Math.toIntExact(page.size());
    BytesInput compressed =
        size <= SCRATCH_PAGE_BYTES ? inScratch(page, size) : SnappyPieces.compress(page);
    if (codec == null && size >= TELLING_BYTES && compressed.size() > PAYING_SHARE * size) {
      codec = CompressionCodecName.UNCOMPRESSED;
      return page;
    }
    codec = CompressionCodecName.SNAPPY;
    return compressed;
  }

  private BytesInput inScratch(BytesInput page, int size) throws IOException {
    byte[] scratch = memory.scratch();
    page.writeAllTo(new ArrayOutput(scratch));
    return BytesInput.from(scratch, size, Snappy.compress(scratch, 0, size, scratch, size));
  }

  /** Parquet asks for this only when it writes the row group. */
  @Override
  public CompressionCodecName getCodecName() {
    return codec == null ? CompressionCodecName.SNAPPY : codec;
  }

  @Override
  public void release() {}

  /** Writes into an array that is known to be large enough. */
  private static final class ArrayOutput extends ByteArrayOutputStream {
    ArrayOutput(byte[] into) {
      super(0);
      buf = into;
    }
  }
}
