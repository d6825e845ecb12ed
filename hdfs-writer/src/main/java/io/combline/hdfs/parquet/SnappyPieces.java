package io.combline.hdfs.parquet;

import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.parquet.bytes.BytesInput;
import org.xerial.snappy.Snappy;

/**
 * Compresses a large page a piece at a time, since at once it would need over twice the page's size
 * beside the page. A Snappy block is its length, followed by literals and by copies whose offsets
 * count backwards. So the pieces without their lengths, behind the page's, are one block.
 */
final class SnappyPieces extends OutputStream {
  private static final int PIECE_BYTES = 256 << 10;

  private final byte[] scratch = new byte[Snappy.maxCompressedLength(PIECE_BYTES)];
  private final List<BytesInput> pieces = new ArrayList<>();

  private SnappyPieces() {}

  static BytesInput compress(BytesInput page) throws IOException {
    SnappyPieces block = new SnappyPieces();
    block.pieces.add(BytesInput.fromUnsignedVarInt(Math.toIntExact(page.size())));
    page.writeAllTo(block);
    return BytesInput.concat(block.pieces);
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    for (int done = 0; done < length; ) {
      int size = Math.min(PIECE_BYTES, length - done);
      int end = Snappy.compress(bytes, offset + done, size, scratch, 0);
      int start = (int) BytesInput.fromUnsignedVarInt(size).size();
      pieces.add(BytesInput.from(Arrays.copyOfRange(scratch, start, end)));
      done += size;
    }
  }
}
