package io.combline.hdfs.data;

import io.combline.core.model.DataFile;
import io.combline.hdfs.io.SeekableInput;
import java.io.IOException;
import java.util.zip.CRC32C;

/**
 * Works out a file's checksum from the bytes that are read anyway. Only those that the reader skips
 * or takes out of order are read a second time.
 */
final class ChecksummedInput extends SeekableInput {
  private static final int BUFFER_BYTES = 1 << 16;

  private final SeekableInput in;
  private final CRC32C checksum = new CRC32C();

  /** The checksum has the bytes before this offset. */
  private long summed;

  private long position;

  /**
   * @param in is at its start
   */
  ChecksummedInput(SeekableInput in) {
    this.in = in;
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public void seek(long target) throws IOException {
    if (target > summed && target - summed <= BUFFER_BYTES) {
      seek(summed);
      readNBytes((int) (target - summed));
    }
    // After a failed read, only the file itself knows where it is.
    if (target != in.position()) {
      in.seek(target);
    }
    position = target;
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int count = in.read(buffer, offset, length);
    if (count > 0) {
      long end = position + count;
      if (position <= summed && summed < end) {
        checksum.update(buffer, offset + (int) (summed - position), (int) (end - summed));
        summed = end;
      }
      position = end;
    }
    return count;
  }

  /** Reads what the checksum still lacks, and returns the file's length and checksum. */
  DataFile describe(String name, long rows) throws IOException {
    seek(summed);
    byte[] buffer = new byte[BUFFER_BYTES];
    int count = 0;
    while (count >= 0) {
      count = read(buffer, 0, buffer.length);
    }
    return new DataFile(name, summed, (int) checksum.getValue(), rows);
  }
}
