package io.combline.hdfs.parquet;

import io.combline.hdfs.io.SeekableInput;
import java.io.IOException;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * Lets Parquet read a stream that is already open. Closing Parquet's reader leaves the stream open.
 */
public record ParquetInput(SeekableInput in, long bytes) implements InputFile {
  public static ParquetFileReader open(SeekableInput in, long bytes) throws IOException {
    return ParquetFileReader.open(new ParquetInput(in, bytes), ParquetCodecs.forReading());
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
        return in.position();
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
