package io.combline.hdfs;

import java.io.IOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** Lends Parquet a stream that is already open, and stays open when the reader is closed. */
record ParquetInput(FSDataInputStream in, long bytes) implements InputFile {
  static ParquetFileReader open(SourceFolder folder, FSDataInputStream in, long bytes)
      throws IOException {
    return ParquetFileReader.open(
        new ParquetInput(in, bytes),
        HadoopReadOptions.builder(folder.fileSystem().getConf())
            .usePageChecksumVerification()
            .build());
  }

  @Override
  public long getLength() {
    return bytes;
  }

  @Override
  public SeekableInputStream newStream() {
    return new DelegatingSeekableInputStream(in) {
      @Override
      public long getPos() throws IOException {
        return in.getPos();
      }

      @Override
      public void seek(long position) throws IOException {
        in.seek(position);
      }

      @Override
      public void close() {}
    };
  }
}
