package io.combline.iceberg.table;

import io.combline.core.spi.ValueCodec;
import io.combline.core.util.TemporaryFiles;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Brings the rows of each partition together, so that only one data file is open at a time. What
 * does not fit in memory goes to a temporary file.
 */
final class PartitionBuffers implements AutoCloseable {
  /** Some rows of one partition in the temporary file. */
  private record Run(long offset, int bytes) {}

  /** The rows of one partition. */
  private static final class Rows {
    final List<Run> runs = new ArrayList<>();
    ByteArrayOutputStream recent = new ByteArrayOutputStream();
  }

  private final int width;
  private final long memoryBytes;
  private final Map<@Nullable Integer, Rows> partitions = new HashMap<>();
  private final FileChannel file = TemporaryFiles.open("combline-partitions");
  private long bytes;

  PartitionBuffers(int width, long memoryBytes) {
    this.width = width;
    this.memoryBytes = memoryBytes;
  }

  void add(@Nullable Integer partition, @Nullable Object[] values) {
    ByteArrayOutputStream recent =
        partitions.computeIfAbsent(partition, unused -> new Rows()).recent;
    try {
      bytes -= recent.size();
      ValueCodec.write(values, new DataOutputStream(recent));
      bytes += recent.size();
      if (bytes > memoryBytes) {
        spill();
      }
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  private void spill() throws IOException {
    for (Rows rows : partitions.values()) {
      if (rows.recent.size() > 0) {
        rows.runs.add(new Run(file.position(), rows.recent.size()));
        rows.recent.writeTo(Channels.newOutputStream(file));
        rows.recent = new ByteArrayOutputStream();
      }
    }
    bytes = 0;
  }

  /** Gives one partition after another, each in the order in which its rows came. */
  void drain(BiConsumer<@Nullable Integer, @Nullable Object[]> sink) {
    partitions.forEach(
        (partition, rows) -> {
          try {
            for (Run run : rows.runs) {
              decode(
                  Channels.newInputStream(file.position(run.offset())).readNBytes(run.bytes()),
                  partition,
                  sink);
            }
            decode(rows.recent.toByteArray(), partition, sink);
          } catch (IOException e) {
            throw TemporaryFiles.failure(e);
          }
        });
  }

  private void decode(
      byte[] encoded,
      @Nullable Integer partition,
      BiConsumer<@Nullable Integer, @Nullable Object[]> sink)
      throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(encoded));
    while (in.available() > 0) {
      sink.accept(partition, ValueCodec.read(width, in));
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
