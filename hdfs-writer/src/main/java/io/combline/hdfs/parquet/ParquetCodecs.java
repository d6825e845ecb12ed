package io.combline.hdfs.parquet;

import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.ParquetReadOptions;

/** Sets up Parquet's compression, which is built on Hadoop's codecs whatever the file system is. */
final class ParquetCodecs {
  /** All files share these settings, since loading them parses several XML files. */
  private static final Configuration SETTINGS = new Configuration();

  private ParquetCodecs() {}

  /** The options hold decompressors, so each reader needs its own. */
  static ParquetReadOptions forReading() {
    return HadoopReadOptions.builder(SETTINGS).usePageChecksumVerification().build();
  }
}
