package io.combline.engine;

import io.combline.hdfs.io.FileIO;
import io.combline.hdfs.io.FileInfo;
import io.combline.hdfs.io.SeekableInput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One process's connection to the files in memory. Other tasks run before each operation, and the
 * operation may fail or the process die either before it takes effect or after.
 */
final class FlakyFileIO implements FileIO {
  private static final URI LOCATION = URI.create("memory:/source");

  private interface Operation<T> {
    T run() throws IOException;
  }

  private final SimulatedProcess process;
  private final MemoryFiles files;
  private final Consumer<String> afterPut;
  private final boolean putOverwrites;

  /**
   * @param afterPut is told the path of each put-if-absent that takes effect
   * @param putOverwrites breaks the fence, as a file system without an atomic create would
   */
  FlakyFileIO(
      SimulatedProcess process,
      MemoryFiles files,
      Consumer<String> afterPut,
      boolean putOverwrites) {
    this.process = process;
    this.files = files;
    this.afterPut = afterPut;
    this.putOverwrites = putOverwrites;
  }

  private <T> T call(Operation<T> operation) throws IOException {
    mayFail();
    T result = operation.run();
    mayFail();
    return result;
  }

  private void mayFail() throws IOException {
    if (process.networkFails(Hazard.STORAGE_ERROR)) {
      throw new IOException("The connection broke");
    }
  }

  @Override
  public URI location() {
    return LOCATION;
  }

  @Override
  public int threads() {
    return 1;
  }

  @Override
  public List<FileInfo> list(String folder) throws IOException {
    return call(() -> files.list(folder));
  }

  @Override
  public Optional<FileInfo> status(String path) throws IOException {
    return call(() -> files.status(path));
  }

  @Override
  public SeekableInput open(String path) throws IOException {
    byte[] bytes = call(() -> files.require(path).bytes);
    return new SeekableInput() {
      private int at;

      @Override
      public long position() {
        return at;
      }

      @Override
      public void seek(long position) {
        at = (int) position;
      }

      @Override
      public int read(byte[] buffer, int offset, int length) {
        int count = Math.min(length, bytes.length - at);
        System.arraycopy(bytes, at, buffer, offset, count);
        at += count;
        return count == 0 && length > 0 ? -1 : count;
      }

      @Override
      public byte[] readAllBytes() {
        return Arrays.copyOfRange(bytes, at, bytes.length);
      }
    };
  }

  @Override
  public void write(String path, Body body) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    body.writeTo(out);
    byte[] bytes = out.toByteArray();
    mayFail();
    files.put(path, Arrays.copyOf(bytes, bytes.length / 2));
    // If someone has deleted the half-written file meanwhile, HDFS fails the writer.
    call(() -> files.require(path));
    call(
        () -> {
          files.require(path);
          files.put(path, bytes);
          return true;
        });
  }

  @Override
  public OutputStream create(String path) {
    throw new UnsupportedOperationException("The simulation writes no Parquet");
  }

  @Override
  public boolean putIfAbsent(String path, byte[] bytes, String draft) throws IOException {
    return preparePut(path, bytes, draft).putIfAbsent();
  }

  /** As on HDFS, the bytes go to a draft, whose rename is the atomic step. */
  @Override
  public PreparedPut preparePut(String path, byte[] bytes, String draft) throws IOException {
    write(draft, out -> out.write(bytes));
    return () ->
        call(
            () -> {
              if (putOverwrites && files.get(draft) != null) {
                files.delete(path);
              }
              boolean put = files.moveIfAbsent(draft, path);
              if (put) {
                afterPut.accept(path);
              }
              return put;
            });
  }

  @Override
  public boolean moveIfAbsent(String from, String to) throws IOException {
    return call(() -> files.moveIfAbsent(from, to));
  }

  @Override
  public void delete(String path) throws IOException {
    call(
        () -> {
          files.delete(path);
          return true;
        });
  }

  @Override
  public void touch(String path, long millis) throws IOException {
    call(
        () -> {
          files.touch(path, millis);
          return true;
        });
  }
}
