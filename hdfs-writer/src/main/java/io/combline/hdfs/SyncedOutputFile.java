package io.combline.hdfs;

import java.io.IOException;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;

/**
 * A Parquet file that is on disk once it is closed, so that a commit may name it.
 *
 * @param checksum takes every byte that is written
 */
record SyncedOutputFile(FileSystem fileSystem, Path path, CRC32C checksum) implements OutputFile {
  @Override
  public PositionOutputStream create(long blockSizeHint) throws IOException {
    FSDataOutputStream out = fileSystem.create(path, false);
    return new DelegatingPositionOutputStream(new CheckedOutputStream(out, checksum)) {
      @Override
      public long getPos() {
        return out.getPos();
      }

      @Override
      public void close() throws IOException {
        try (out) {
          out.hsync();
        }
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
