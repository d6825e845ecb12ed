package io.combline.hdfs;

import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.core.model.StoredRow;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.DamagedFileException;
import io.combline.hdfs.data.DataFiles;
import io.combline.hdfs.format.Manifest;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.manifest.ManifestLog;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * Reads the served tables of one committed state, each in its newest columns. Each method throws
 * {@link DamagedFileException} instead of giving a row of a damaged file.
 */
public final class StoredRows {
  private final SourceFolder folder;

  /** By table, and in order: the files of the commits after {@link #listedAfter}. */
  private final Map<Long, NavigableMap<Long, List<Manifest.StagedFile>>> listed = new HashMap<>();

  private long listedAfter;

  public StoredRows(SourceFolder folder, SourceState state) {
    this.folder = folder;

    this.listedAfter = state.commit();
  }

  /** Gives the rows of the parts. */
  public void base(long tableId, TableFileSet fileSet, Consumer<StoredRow> rows) {
    new FileSetReader(folder, tableId, fileSet).base(rows);
  }

  /** Gives the lines that are not in the parts, in order. */
  public void staged(long tableId, TableFileSet fileSet, Consumer<StoredRow> rows) {
    new FileSetReader(folder, tableId, fileSet).staged(rows);
  }

  /**
   * Gives the lines of the commits after one that had the same file set, in order.
   *
   * @return false if some are no longer kept, or are damaged in a segment that has been merged
   */
  public boolean stagedAfter(
      long commit, long tableId, TableFileSet fileSet, Consumer<StoredRow> rows) {
    if (!listBackTo(commit)) {
      return false;
    }
    // The other versions are those of copies that are not served.
    List<Manifest.StagedFile> files =
        listed
            .getOrDefault(tableId, Collections.emptyNavigableMap())
            .tailMap(commit, false)
            .values()
            .stream()
            .flatMap(some -> some.stream().sorted(Comparator.comparingInt(StoredRows::version)))
            .filter(
                file ->
                    version(file) >= fileSet.origin() && version(file) <= fileSet.newest().number())
            .toList();
    return files.stream().allMatch(file -> fileSet.has(version(file)))
        && files.stream().allMatch(file -> read(file, fileSet, rows));
  }

  private static int version(Manifest.StagedFile file) {
    return file.segment().version();
  }

  private boolean listBackTo(long commit) {
    ManifestLog log = new ManifestLog(folder);
    if (commit >= listedAfter || log.writtenAtMillis(commit + 1).isEmpty()) {
      return commit >= listedAfter;
    }
    List<Optional<List<Manifest.StagedFile>>> commits =
        folder.parallelMap(
            LongStream.rangeClosed(commit + 1, listedAfter).boxed().toList(),
            number -> log.manifest(number).map(Manifest::files));
    if (commits.stream().anyMatch(Optional::isEmpty)) {
      return false;
    }
    for (int i = 0; i < commits.size(); i++) {
      for (Manifest.StagedFile file : commits.get(i).orElseThrow()) {
        listed
            .computeIfAbsent(file.segment().tableId(), id -> new TreeMap<>())
            .computeIfAbsent(commit + 1 + i, number -> new ArrayList<>())
            .add(file);
      }
    }
    listedAfter = commit;
    return true;
  }

  private boolean read(Manifest.StagedFile staged, TableFileSet fileSet, Consumer<StoredRow> rows) {
    Folder place = staged.segment();
    TableSchema schema = fileSet.version(place.version()).schema();
    DataFiles.Reader reader =
        in -> new FileSetReader(folder, place.tableId(), fileSet).read(in, schema, false, rows);
    Optional<DataFile> inForce =
        fileSet.segments().stream()
            .filter(one -> one.id() == place.id() && one.version() == place.version())
            .flatMap(one -> one.files().stream())
            .filter(file -> file.name().equals(staged.name()))
            .findFirst();
    if (inForce.isEmpty()) {
      return new DataFiles(folder).readIfKept(staged, reader);
    }
    new DataFiles(folder).read(place, inForce.get(), reader);
    return true;
  }
}
