package io.combline.extractor.mysql.event;

import io.combline.extractor.mysql.server.RowTooLargeException;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;

/** Unpacks what MariaDB compresses: parts of events, and the values of COMPRESSED columns. */
public final class Zlib {
  private static final int COMPRESSED = 0x80;
  private static final int WITHOUT_WRAPPER = 0x08;
  private static final int BEST_RATIO = 1100;

  private Zlib() {}

  /**
   * Unpacks a header byte, the unpacked length and the compressed data.
   *
   * @param images how many images of a row the data may hold
   */
  public static Bytes unpack(Bytes packed, int images) {
    if (!packed.hasMore()) {
      return packed;
    }
    int header = packed.u8();
    if (header == 0) {
      return packed;
    }
    int lengthBytes = header & 7;
    long length = Bytes.bigEndian(packed.array(), packed.skip(lengthBytes), lengthBytes);
    int available = packed.end() - packed.at();
    if ((header & 0xF0) != COMPRESSED || length > (long) available * BEST_RATIO) {
      throw new DamagedLogException("compressed data has an unknown header");
    }
    if (length / images > RowTooLargeException.MAX_ROW_BYTES) {
      throw new RowTooLargeException(length / images);
    }
    byte[] plain = new byte[(int) length];
    Inflater inflater = new Inflater((header & WITHOUT_WRAPPER) != 0);
    try {
      inflater.setInput(packed.array(), packed.at(), available);
      if (inflater.inflate(plain) != plain.length) {
        throw new DamagedLogException("compressed data is cut short");
      }
      return new Bytes(plain);
    } catch (DataFormatException e) {
      throw new DamagedLogException("compressed data cannot be unpacked");
    } finally {
      inflater.end();
    }
  }
}
