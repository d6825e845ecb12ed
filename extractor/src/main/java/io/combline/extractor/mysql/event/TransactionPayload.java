package io.combline.extractor.mysql.event;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.ZstdIOException;
import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** Unpacks the events of one of MySQL's compressed transactions, one at a time. */
final class TransactionPayload {
  private static final int COMPRESSED_SIZE = 1;
  private static final int COMPRESSION = 2;
  private static final int UNCOMPRESSED_SIZE = 3;
  private static final int ZSTD = 0;
  private static final int NONE = 255;

  private final Limited compressed;
  private final InputStream events;
  private long left;

  TransactionPayload(InputStream body) throws IOException {
    long[] fields = new long[UNCOMPRESSED_SIZE + 1];
    for (int field = body.read(); field != 0; field = body.read()) {
      int length = body.read();
      if (field < 0 || field > UNCOMPRESSED_SIZE || length < 0) {
        throw new DamagedLogException("a compressed transaction has an unknown header");
      }
      fields[field] = new Bytes(body.readNBytes(length)).packed();
    }
    compressed = new Limited(body, fields[COMPRESSED_SIZE]);
    if (fields[COMPRESSION] == ZSTD) {
      events = new ZstdInputStream(compressed, RecyclingBufferPool.INSTANCE);
      left = fields[UNCOMPRESSED_SIZE];
    } else if (fields[COMPRESSION] == NONE) {
      events = compressed;
      left = fields[COMPRESSED_SIZE];
    } else {
      throw new DamagedLogException("a transaction is compressed in an unknown way");
    }
  }

  /** Reads the next event, and says whether it is the last. */
  boolean next(Event event) throws IOException {
    try {
      byte[] header = events.readNBytes(Event.HEADER_BYTES);
      if (header.length < Event.HEADER_BYTES
          || Bytes.littleEndian(header, Event.SIZE_AT, 4) > left) {
        throw new DamagedLogException("a compressed transaction is cut short");
      }
      event.reset(header, 0, header.length);
      left -= event.statedSize();
      if (event.isOversized()) {
        EventReader.skipRows(event, header, events, event.statedSize());
      } else {
        byte[] whole = EventReader.complete(header, events);
        event.reset(whole, 0, whole.length);
      }
    } catch (ZstdIOException e) {
      throw new DamagedLogException("a compressed transaction cannot be unpacked");
    }
    if (left == 0) {
      compressed.transferTo(OutputStream.nullOutputStream());
      events.close();
    }
    return left == 0;
  }

  /** A stream of the first bytes of another, which it leaves open. */
  private static final class Limited extends InputStream {
    private final InputStream in;
    private long left;

    Limited(InputStream in, long length) {
      this.in = in;
      this.left = length;
    }

    @Override
    public int read(byte[] into, int from, int most) throws IOException {
      int count = left <= 0 ? -1 : in.read(into, from, (int) Math.min(most, left));
      left -= Math.max(0, count);
      return count;
    }

    @Override
    public int read() throws IOException {
      return left-- <= 0 ? -1 : in.read();
    }
  }
}
