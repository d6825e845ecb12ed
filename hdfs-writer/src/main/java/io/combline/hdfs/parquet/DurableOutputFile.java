package io.combline.hdfs.parquet;

import io.combline.hdfs.io.SourceFolder;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/**
 * A Parquet file that is on disk once it is closed, so that a commit may name it.
 *
 * @param checksum is updated with every byte that is written
 */
record DurableOutputFile(SourceFolder folder, String path, CRC32C checksum) implements OutputFile {
  @Override
  public PositionOutputStream create(long blockSizeHint) throws IOException {
    OutputStream out = new CheckedOutputStream(folder.create(path), checksum);
    return new PositionOutputStream() {
      private long position;

      @Override
      public long getPos() {
        return position;
      }

      @Override
      public void write(int value) throws IOException {
        out.write(value);
        position++;
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        out.write(bytes, offset, length);
        position += length;
      }

      @Override
      public void close() throws IOException {
        out.close();
      }
    };
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSizeHint) throws IOException {
    return create(blockSizeHint);
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }
}
