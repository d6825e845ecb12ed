package io.combline.benchmarks;

import io.combline.core.model.ColumnType.Kind;
import io.combline.core.model.Folder;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.StorageLayout;
import io.combline.core.model.TimeEncoding;
import io.combline.core.spi.PartWriter;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.io.Storage;
import io.combline.hdfs.parquet.AvroSchemas;
import io.combline.hdfs.parquet.ParquetPartWriter;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.parquet.avro.AvroParquetReader;
import org.apache.parquet.avro.AvroParquetWriter;
import org.apache.parquet.hadoop.ParquetReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;

/**
 * Times Combline's direct column writer beside {@code AvroParquetWriter}, on the same rows and with
 * the same Parquet settings. It measures the writing thread's CPU time, and needs no server.
 *
 * <p>The comparison favours Avro, whose records are built before the clock starts. The direct
 * writer also converts its decimals and times, and computes the file's checksum.
 */
final class ParquetWriters {
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
  private static final Folder PART = Folder.part(1, 1, 1);

  private final Path dir;
  private final SourceFolder folder;
  private final SampleRows sample;
  private final long rows;

  private ParquetWriters(Path dir, SourceFolder folder, SampleRows sample, long rows) {
    this.dir = dir;
    this.folder = folder;
    this.sample = sample;
    this.rows = rows;
  }

  static void run(Path dir, Rig.Effort effort, Report report) throws IOException {
    List<Kind> narrow = List.of(Kind.BIGINT, Kind.INT, Kind.STRING, Kind.STRING);
    List<Kind> six =
        List.of(Kind.BIGINT, Kind.INT, Kind.DECIMAL, Kind.DOUBLE, Kind.TIMESTAMP, Kind.STRING);
    List<Kind> wide = Collections.nCopies(5, six).stream().flatMap(List::stream).toList();
    try (Storage storage = Storage.open(dir.toUri().toString())) {
      SourceFolder folder = storage.source("parquet");
      for (List<Kind> kinds : List.of(narrow, wide)) {
        long rows = effort.scaled(8_000_000 / kinds.size());
        new ParquetWriters(dir.resolve("parquet"), folder, new SampleRows(kinds), rows)
            .race(effort.runs(), report);
      }
      folder.delete("");
    }
  }

  private void race(int runs, Report report) throws IOException {
    String work =
        "Write %,d rows of %d columns (CPU)".formatted(rows, sample.table().columns().size());
    // Run 0 warms up the compiler, and is not counted.
    for (int run = 0; run <= runs; run++) {
      folder.delete("");
      long began = THREADS.getCurrentThreadCpuTime();
      Path direct = writeDirectly();
      long between = THREADS.getCurrentThreadCpuTime();
      Path avro = writeWithAvro();
      long ended = THREADS.getCurrentThreadCpuTime();
      if (run > 0) {
        report.time(work, (between - began) / 1e9, "AvroParquetWriter", (ended - between) / 1e9);
      }
      if (run == runs) {
        requireSameRows(direct, avro);
        report.fact(
            work + ": bytes",
            "%,d, and %,d by Avro".formatted(Files.size(direct), Files.size(avro)));
      }
    }
  }

  private Path writeDirectly() {
    SchemaVersion version =
        new SchemaVersion(1, sample.table(), StorageLayout.PLAIN.withTimes(TimeEncoding.MICROS));
    try (PartWriter writer = new ParquetPartWriter(folder, PART, version, () -> {})) {
      for (long row = 0; row < rows; row++) {
        sample.insert(row, writer);
      }
      return dir.resolve(PART.path()).resolve(writer.finish().files().get(0).name());
    }
  }

  private Path writeWithAvro() throws IOException {
    Path file = dir.resolve("avro.parquet");
    Schema schema = AvroSchemas.of(sample.table(), TimeEncoding.MICROS);
    try (ParquetWriter<GenericRecord> writer =
        AvroParquetWriter.<GenericRecord>builder(new LocalOutputFile(file))
            .withSchema(schema)
            .withDataModel(new GenericData())
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .withRowGroupSize(32L << 20)
            .withDictionaryPageSize(256 << 10)
            .withStatisticsTruncateLength(64)
            .withSizeStatisticsEnabled(false)
            .withMinRowCountForPageSizeCheck(1)
            .withMaxRowCountForPageSizeCheck(100)
            .build()) {
      for (long row = 0; row < rows; row++) {
        writer.write(sample.avroRecord(row));
      }
    }
    return file;
  }

  private void requireSameRows(Path direct, Path avro) throws IOException {
    try (ParquetReader<GenericRecord> ours = reader(direct);
        ParquetReader<GenericRecord> theirs = reader(avro)) {
      for (long row = 0; row < rows; row++) {
        if (!ours.read().equals(theirs.read())) {
          throw new IllegalStateException("The two files differ in row " + row);
        }
      }
    }
  }

  private static ParquetReader<GenericRecord> reader(Path file) throws IOException {
    return AvroParquetReader.<GenericRecord>builder(new LocalInputFile(file))
        .withDataModel(new GenericData())
        .build();
  }
}
