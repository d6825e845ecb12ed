package io.combline.core.util;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps any number of records in a temporary file, and gives them back in groups that fit in
 * memory. Records with equal keys are in one group, in the order in which they came.
 */
public final class Spill<T> implements AutoCloseable {
  /** Writes a record to the file, and reads it back. */
  public interface Format<T> {
    void write(T record, DataOutputStream out) throws IOException;

    T read(DataInputStream in) throws IOException;

    int keyHash(T record);
  }

  /** Takes the records of one group after another, and is told where each group ends. */
  public interface Group<T> extends Consumer<T> {
    void end();
  }

  private static final long DEFAULT_GROUP_BYTES = 8L << 20;
  private static final int WAYS = 64;

  /**
   * A group that is still too large after this many splits has only a few distinct keys. Its reader
   * combines the records of each key, so it needs little memory all the same.
   */
  private static final int MAX_DEPTH = 4;

  private final Format<T> format;
  private final long groupBytes;
  private final FileChannel file;
  private final DataOutputStream out;
  private long count;

  public Spill(Format<T> format) {
    this(format, DEFAULT_GROUP_BYTES);
  }

  /**
   * @param groupBytes how much of the file one group may take
   */
  public Spill(Format<T> format, long groupBytes) {
    this.format = format;
    this.groupBytes = groupBytes;
    file = TemporaryFiles.open("combline-spill");
    out = new DataOutputStream(UnlockedStreams.buffer(Channels.newOutputStream(file)));
  }

  public static void writeText(@Nullable String text, DataOutputStream out) throws IOException {
    if (text == null) {
      out.writeInt(-1);
      return;
    }
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  public static @Nullable String readText(DataInputStream in) throws IOException {
    int length = in.readInt();
    if (length < 0) {
      return null;
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }

  public synchronized void add(T record) {
    try {
      format.write(record, out);
      count++;
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  /** Returns a new file with the records that a function passes on for each of these. */
  public Spill<T> mapMulti(BiConsumer<T, Consumer<T>> mapper) {
    Spill<T> result = new Spill<>(format, groupBytes);
    try {
      out.flush();
      forEach(record -> mapper.accept(record, result::add));
      return result;
    } catch (IOException e) {
      result.close();
      throw TemporaryFiles.failure(e);
    } catch (RuntimeException e) {
      result.close();
      throw e;
    }
  }

  /** Gives the records group by group, and runs {@code endOfGroup} after each group. */
  public void forEachGroup(Consumer<T> records, Runnable endOfGroup) {
    forEachGroup(
        new Group<>() {
          @Override
          public void accept(T record) {
            records.accept(record);
          }

          @Override
          public void end() {
            endOfGroup.run();
          }
        });
  }

  public void forEachGroup(Group<T> group) {
    try {
      split(group, 0);
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  /** Divides a file that is too large among smaller ones, by the next bits of the keys' hashes. */
  private void split(Group<T> group, int depth) throws IOException {
    out.flush();
    if (file.size() <= groupBytes || depth == MAX_DEPTH) {
      forEach(group);
      group.end();
      return;
    }
    List<Spill<T>> pieces = new ArrayList<>();
    try {
      while (pieces.size() < WAYS) {
        pieces.add(new Spill<>(format, groupBytes));
      }
      forEach(record -> pieces.get(way(record, depth)).add(record));
      file.truncate(0);
      for (Spill<T> piece : pieces) {
        piece.split(group, depth + 1);
      }
    } finally {
      pieces.forEach(Spill::close);
    }
  }

  private int way(T record, int depth) {
    long mixed = format.keyHash(record) * 0x9E3779B97F4A7C15L;
    return (int) (mixed >>> (Long.SIZE - 6 * (depth + 1))) & (WAYS - 1);
  }

  private void forEach(Consumer<T> action) throws IOException {
    file.position(0);
    DataInputStream in = new DataInputStream(UnlockedStreams.buffer(Channels.newInputStream(file)));
    for (long i = 0; i < count; i++) {
      action.accept(format.read(in));
    }
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }
}
