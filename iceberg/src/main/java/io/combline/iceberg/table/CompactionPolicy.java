package io.combline.iceberg.table;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.util.ContentFileUtil;

/**
 * Chooses the files to compact. A file is due once a tenth of its rows are deleted, and small files
 * are merged with others of about their size. So the work is a bounded multiple of the changes.
 */
public final class CompactionPolicy {
  private static final int DELETED_FRACTION = 10;
  private static final long SMALL_BYTES = DataFileWriter.FILE_BYTES / 4;

  /**
   * This many small files are merged, and one size class has this many times the rows of the last.
   */
  private static final int FAN_IN = 4;

  /** One compaction ends at about this size, so that the next batch need not wait long. */
  private static final long MOST_BYTES = 2 * DataFileWriter.FILE_BYTES;

  private record SizeClass(int specId, String partition, int magnitude) {}

  private CompactionPolicy() {}

  /** Returns the files that are due, in the order in which they came. */
  public static List<FileScanTask> choose(List<FileScanTask> files) {
    Map<SizeClass, List<FileScanTask>> small =
        files.stream()
            .filter(file -> file.length() < SMALL_BYTES)
            .collect(
                Collectors.groupingBy(
                    CompactionPolicy::sizeClass, LinkedHashMap::new, Collectors.toList()));
    List<List<FileScanTask>> groups = new ArrayList<>();
    small.values().stream().filter(group -> group.size() >= FAN_IN).forEach(groups::add);
    files.stream()
        .filter(file -> deletedRows(file) * DELETED_FRACTION >= file.file().recordCount())
        .map(List::of)
        .forEach(groups::add);
    Set<FileScanTask> chosen = Collections.newSetFromMap(new IdentityHashMap<>());
    long bytes = 0;
    for (FileScanTask file : groups.stream().flatMap(List::stream).toList()) {
      if (bytes < MOST_BYTES && chosen.add(file)) {
        bytes += file.length();
      }
    }
    return files.stream().filter(chosen::contains).toList();
  }

  private static SizeClass sizeClass(FileScanTask file) {
    int magnitude = (int) (Math.log((double) file.file().recordCount()) / Math.log(FAN_IN));
    return new SizeClass(
        file.spec().specId(), file.spec().partitionToPath(file.partition()), magnitude);
  }

  /**
   * Another program's delete file for several data files does not say how many rows are this one's.
   */
  private static long deletedRows(FileScanTask file) {
    return file.deletes().stream()
        .filter(ContentFileUtil::isFileScoped)
        .mapToLong(DeleteFile::recordCount)
        .sum();
  }
}
