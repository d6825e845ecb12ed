package io.combline.benchmarks;

import java.io.IOException;
import java.util.List;
import java.util.stream.StreamSupport;
import org.apache.hadoop.fs.FileStatus;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** A table {@code t} in a Hadoop catalog on HDFS, and the project that feeds it. */
record IcebergTable(BenchmarkProject project, String location) {
  static IcebergTable fedFrom(Rig rig, Origin origin, String schema) throws IOException {
    return fedFrom(rig, origin, schema, "", "");
  }

  /**
   * @param keys further keys of the target
   * @param settings further lines of the config
   */
  static IcebergTable fedFrom(Rig rig, Origin origin, String schema, String keys, String settings)
      throws IOException {
    String warehouse = warehouse(rig);
    BenchmarkProject project =
        new BenchmarkProject(
            rig,
            origin,
            List.of(schema),
            "hive: none\ntargets: {lake: {type: iceberg, catalog: {type: hadoop, warehouse: '%s'}, %s}}\n%s"
                .formatted(warehouse, keys, settings));
    return new IcebergTable(project, warehouse + "/" + project.view().replace('.', '/'));
  }

  /**
   * Returns the seconds until a sync had committed the table: from its start, and from the commit
   * with which it took over the source.
   */
  Rig.Times timesSince(long startMillis) throws IOException {
    long tookOver =
        project.files("commits/*.json").stream()
            .mapToLong(FileStatus::getModificationTime)
            .filter(time -> time >= startMillis)
            .min()
            .orElseThrow();
    // A snapshot's own time is from before its commit. The positions are written after that.
    long committed =
        load(location.replaceFirst("[^/]*/t$", project.source(0) + "__combline/positions"))
            .currentSnapshot()
            .timestampMillis();
    return new Rig.Times((committed - startMillis) / 1e3, (committed - tookOver) / 1e3);
  }

  static String warehouse(Rig rig) throws IOException {
    return rig.hdfs().getUri() + "/benchmarks/lake";
  }

  /** Frees the disk, and the names of all tables. */
  static void deleteAll(Rig rig) throws IOException {
    rig.hdfs().delete(new org.apache.hadoop.fs.Path(warehouse(rig)), true);
  }

  static Table load(String location) {
    return new HadoopTables().load(location);
  }

  static Fingerprint fingerprint(String location) throws IOException {
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(load(location)).select("id", "k", "c").build()) {
      return Fingerprint.of(
          StreamSupport.stream(records.spliterator(), false)
              .map(row -> row.get(0) + "|" + row.get(1) + "|" + row.get(2)));
    }
  }
}
