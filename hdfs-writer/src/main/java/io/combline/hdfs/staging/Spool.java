package io.combline.hdfs.staging;

import io.combline.core.ComblineException;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Holds a block's bytes until it is written. They stay in memory as long as the process's budget
 * lasts, and the rest go to a temporary file.
 */
final class Spool implements AutoCloseable {
  static final int CHUNK_BYTES = 1 << 16;

  /**
   * All blocks of the process share this many chunks. The arrays are used again, so that the
   * garbage collector need not copy them.
   */
  private static final Semaphore MEMORY =
      new Semaphore(
          (int) (Math.min(160L << 20, Runtime.getRuntime().maxMemory() / 4) / CHUNK_BYTES));

  private static final Queue<byte[]> UNUSED = new ConcurrentLinkedQueue<>();

  /** A piece of a staging file, either in an array or at an offset of the temporary file. */
  @SuppressWarnings("ArrayRecordComponent")
  record Chunk(byte @Nullable [] bytes, long offset, int length) {}

  private @Nullable RandomAccessFile file;
  private final List<byte[]> held = new ArrayList<>();
  private long inFile;

  /**
   * Appends the first bytes of a buffer of {@link #CHUNK_BYTES} to a list of chunks. Returns the
   * buffer that the caller must use from now on.
   */
  byte[] add(byte[] buffer, int length, List<Chunk> chunks) {
    if (!MEMORY.tryAcquire()) {
      chunks.add(spill(buffer, length));
      return buffer;
    }
    held.add(buffer);
    chunks.add(new Chunk(buffer, 0, length));
    return Objects.requireNonNullElseGet(UNUSED.poll(), () -> new byte[CHUNK_BYTES]);
  }

  private Chunk spill(byte[] bytes, int length) {
    try {
      file().seek(inFile);
      file().write(bytes, 0, length);
    } catch (IOException e) {
      throw ComblineException.outside(
          "Cannot spill a large block to %s: %s\nFree some space, or set -Djava.io.tmpdir in COMBLINE_OPTS."
              .formatted(System.getProperty("java.io.tmpdir"), e.getMessage()),
          e);
    }
    inFile += length;
    return new Chunk(null, inFile - length, length);
  }

  void copy(Iterable<Chunk> chunks, OutputStream out) throws IOException {
    byte[] buffer = new byte[file == null ? 0 : CHUNK_BYTES];
    for (Chunk chunk : chunks) {
      byte[] bytes = chunk.bytes();
      if (bytes == null) {
        read(chunk, buffer);
        bytes = buffer;
      }
      out.write(bytes, 0, chunk.length());
    }
  }

  InputStream open(Chunk chunk) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(chunk.length());
    try {
      copy(List.of(chunk), bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new ByteArrayInputStream(bytes.toByteArray());
  }

  /** This is synchronized because several threads write a block's files at once. */
  private synchronized void read(Chunk chunk, byte[] into) throws IOException {
    file().seek(chunk.offset());
    file().readFully(into, 0, chunk.length());
  }

  private RandomAccessFile file() throws IOException {
    if (file == null) {
      Path path = Files.createTempFile("combline-block", null);
      file = new RandomAccessFile(path.toFile(), "rw");
      // The file is unlinked at once, so that no crash leaves rows on the local disk.
      Files.delete(path);
    }
    return file;
  }

  @Override
  public void close() throws IOException {
    UNUSED.addAll(held);
    MEMORY.release(held.size());
    held.clear();
    if (file != null) {
      file.close();
    }
  }
}
