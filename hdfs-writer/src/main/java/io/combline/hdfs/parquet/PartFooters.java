package io.combline.hdfs.parquet;

import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.TableSchema;
import io.combline.hdfs.data.DataFiles;
import io.combline.hdfs.io.FileInfo;
import io.combline.hdfs.io.SourceFolder;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;

/** Describes a part by the footers of its Parquet files: its rows, its size and its key bounds. */
public final class PartFooters {
  private PartFooters() {}

  /** Describes a part that Hive wrote. It reads every byte, to learn each file's checksum. */
  public static Part describe(SourceFolder folder, Folder part, TableSchema table) {
    return describe(folder, part, table, OptionalInt.empty());
  }

  /**
   * @param checksum the checksum of the part's only file, if we wrote that file ourselves
   */
  static Part describe(SourceFolder folder, Folder part, TableSchema table, OptionalInt checksum) {
    List<BlockMetaData> groups = new ArrayList<>();
    List<DataFile> files = new ArrayList<>();
    for (FileInfo file : folder.dataFiles(part)) {
      String path = part.path() + "/" + file.name();
      SourceFolder.FileReader<DataFile> footer =
          in -> {
            try (ParquetFileReader reader = ParquetInput.open(in, file.bytes())) {
              groups.addAll(reader.getRowGroups());
              in.seek(0);
              long rows = reader.getRecordCount();
              return checksum.isPresent()
                  ? new DataFile(file.name(), file.bytes(), checksum.getAsInt(), rows)
                  : DataFiles.describe(file.name(), in, rows);
            } catch (RuntimeException e) {
              // Parquet reports a damaged file with plain runtime exceptions.
              throw folder.failure("read", path, e);
            }
          };
      files.add(folder.read(path, footer));
    }
    return ParquetKeys.part(part, table, groups, files)
        .withRawBytes(groups.stream().mapToLong(BlockMetaData::getTotalByteSize).sum());
  }
}
