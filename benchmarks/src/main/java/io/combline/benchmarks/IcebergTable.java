package io.combline.benchmarks;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.zip.CRC32;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.iceberg.io.CloseableIterable;

/** A table {@code t} in a Hadoop catalog on HDFS, and the project that feeds it. */
record IcebergTable(BenchmarkProject project, String location) {
  /**
   * @param keys further keys of the target
   */
  static IcebergTable fedFrom(Rig rig, Origin origin, String schema, String keys)
      throws IOException {
    String warehouse = warehouse(rig);
    BenchmarkProject project =
        new BenchmarkProject(
            rig,
            origin,
            List.of(schema),
            "hive: none\ntargets: {lake: {type: iceberg, catalog: {type: hadoop, warehouse: '%s'}, %s}}"
                .formatted(warehouse, keys));
    return new IcebergTable(project, warehouse + "/" + project.view().replace('.', '/'));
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
    long rows = 0;
    long sum = 0;
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(load(location)).select("id", "k", "c").build()) {
      for (Record row : records) {
        CRC32 crc = new CRC32();
        crc.update(
            (row.get(0) + "|" + row.get(1) + "|" + row.get(2)).getBytes(StandardCharsets.UTF_8));
        sum += crc.getValue();
        rows++;
      }
    }
    return new Fingerprint(rows, sum);
  }
}
