package io.combline.hdfs.io;

import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FSError;

/**
 * Wraps Hadoop's streams so that they throw no type of Hadoop's that callers must know. The local
 * file system reports a full or failing disk as an {@link FSError}, which is no exception.
 */
final class HadoopStreams {
  private HadoopStreams() {}

  /** Reads a file. */
  static final class Input extends SeekableInput {
    private final FSDataInputStream in;

    Input(FSDataInputStream in) {
      this.in = in;
    }

    @Override
    public int read(byte[] buffer, int offset, int length) throws IOException {
      try {
        return in.read(buffer, offset, length);
      } catch (ChecksumException e) {
        throw new CorruptBlockException(e);
      } catch (FSError e) {
        throw new IOException(e);
      }
    }

    @Override
    public long position() throws IOException {
      return in.getPos();
    }

    @Override
    public void seek(long position) throws IOException {
      in.seek(position);
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }

  /** Writes a file, and forces it to disk when it is closed. */
  static final class DurableOutput extends OutputStream {
    private final FSDataOutputStream out;
    private boolean closed;

    DurableOutput(FSDataOutputStream out) {
      this.out = out;
    }

    @Override
    public void write(int value) throws IOException {
      try {
        out.write(value);
      } catch (FSError e) {
        throw new IOException(e);
      }
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      try {
        out.write(bytes, offset, length);
      } catch (FSError e) {
        throw new IOException(e);
      }
    }

    @Override
    public void close() throws IOException {
      if (closed) {
        return;
      }
      closed = true;
      try (out) {
        out.hsync();
      } catch (FSError e) {
        throw new IOException(e);
      }
    }
  }
}
