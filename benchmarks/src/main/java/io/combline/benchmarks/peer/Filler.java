package io.combline.benchmarks.peer;

import io.combline.hdfs.io.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;

/**
 * Writes ready-made bytes to storage, as durably as Combline does. Beside a reader that discards
 * its data, that is all the work of a drain or a copy which no converter could save.
 */
final class Filler {
  private static final long FILE_BYTES = 64 << 20;

  private final Storage storage;
  private final byte[] piece = new byte[1 << 18];

  /** Connects to storage, and loads the classes that write to it. */
  Filler(String location) {
    storage = Storage.open(location);
    new Random(1).nextBytes(piece);
    write("first", piece.length);
  }

  /** Writes in the background. Files overlap, so that the disk works while the next is sent. */
  CompletableFuture<?> start(long bytes) {
    return CompletableFuture.runAsync(
        () ->
            LongStream.rangeClosed(0, bytes / FILE_BYTES)
                .parallel()
                .forEach(
                    file -> write("file" + file, Math.min(FILE_BYTES, bytes - file * FILE_BYTES))));
  }

  private void write(String name, long bytes) {
    try (OutputStream out = storage.source("filler").create(name)) {
      for (long left = bytes; left > 0; left -= piece.length) {
        out.write(piece, 0, (int) Math.min(left, piece.length));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
