package io.combline.hdfs;

import io.combline.core.ComblineException;
import io.combline.core.Folder;
import io.combline.core.Part;
import io.combline.core.TableSchema;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.util.HadoopStreams;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/** What is really under {@code tables/}, whatever the manifests say. */
public final class TableFiles {
  private static final Duration LONGEST_MERGE = Duration.ofDays(2);

  /** Something done with an open base file. */
  interface FileUse {
    void accept(ParquetFileReader file) throws IOException;
  }

  /** Unlike Parquet's own, it opens no second connection to the file system. */
  private record HadoopFile(FileSystem fileSystem, FileStatus status) implements InputFile {
    @Override
    public long getLength() {
      return status.getLen();
    }

    @Override
    public SeekableInputStream newStream() throws IOException {
      return HadoopStreams.wrap(fileSystem.open(status.getPath()));
    }
  }

  private final SourceFolder folder;

  public TableFiles(SourceFolder folder) {
    this.folder = folder;
  }

  public boolean exists(Folder part) {
    return folder.status(part.path()).isPresent();
  }

  /**
   * Takes over a part that Hive has written, and describes it. Hive may give each branch of a union
   * a folder, which other engines would not read, and let anyone read the files.
   */
  public Part adopt(Folder part, TableSchema table) {
    for (FileStatus entry : folder.list(part.path())) {
      String branch = part.path() + "/" + entry.getPath().getName();
      if (entry.isDirectory() && !isHidden(entry.getPath().getName())) {
        for (String name : folder.names(branch)) {
          if (!isHidden(name) && !folder.move(branch + "/" + name, branch + "-" + name)) {
            throw Manifest.damaged(folder.location() + "/" + branch + "/" + name);
          }
        }
        folder.delete(branch);
      }
    }
    folder.list(part.path()).forEach(folder::closeToOthers);
    return measure(part, table);
  }

  private static boolean isHidden(String name) {
    return name.startsWith("_") || name.startsWith(".");
  }

  /** Describes a part by its files' footers. */
  Part measure(Folder part, TableSchema table) {
    List<BlockMetaData> groups = new ArrayList<>();
    long bytes = read(part, file -> groups.addAll(file.getRowGroups()));
    return ParquetKeys.part(part, table, groups, bytes);
  }

  /** Opens each file of a part but for the names that Hive leaves out, and gives their size. */
  long read(Folder part, FileUse use) {
    long bytes = 0;
    for (FileStatus file : folder.list(part.path())) {
      String name = file.getPath().getName();
      if (!isHidden(name)) {
        read(file, use);
        bytes += file.getLen();
      }
    }
    return bytes;
  }

  private void read(FileStatus file, FileUse use) {
    InputFile input = new HadoopFile(folder.fileSystem(), file);
    try (ParquetFileReader reader =
        ParquetFileReader.open(
            input, HadoopReadOptions.builder(folder.fileSystem().getConf()).build())) {
      use.accept(reader);
    } catch (ComblineException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // Parquet reports a damaged file with plain runtime exceptions.
      throw SourceFolder.failure("read", file.getPath(), e);
    }
  }

  /** Deletes the work of merges whose server died, which Hive keeps beside the parts. */
  public void deleteAbandonedWork(Folder version) {
    long horizon = System.currentTimeMillis() - LONGEST_MERGE.toMillis();
    for (FileStatus entry : folder.list(version.basePath())) {
      String name = entry.getPath().getName();
      if (name.startsWith(".hive-staging") && entry.getModificationTime() < horizon) {
        folder.delete(version.basePath() + "/" + name);
      }
    }
  }

  /** Every part folder there is. */
  public List<Folder> parts() {
    List<Folder> parts = new ArrayList<>();
    for (long table : ids("tables", "")) {
      for (long version : ids("tables/" + table, "v")) {
        for (long id : ids(Folder.version(table, (int) version).basePath(), "part=")) {
          parts.add(Folder.part(table, (int) version, id));
        }
      }
    }
    return parts;
  }

  private List<Long> ids(String parent, String prefix) {
    return folder.names(parent).stream()
        .filter(name -> name.matches(prefix + "\\d{1,18}"))
        .map(name -> Long.parseLong(name.substring(prefix.length())))
        .toList();
  }

  public void delete(Folder retired) {
    folder.delete(retired.path());
  }

  /** For a table that has left the state, and whose id nothing will use again. */
  public void deleteTable(long tableId) {
    folder.delete("tables/" + tableId);
  }
}
