package io.combline.hdfs;

import io.combline.core.model.DataFile;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.FaultReport;
import io.combline.core.model.Folder;
import io.combline.core.model.SourceState;
import io.combline.core.model.TableFileSet;
import io.combline.hdfs.data.DataFiles;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.hdfs.staging.CsvStagingFile;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Compares the files that a committed state lists with those that are there. */
public final class FileAudit {
  /**
   * What a part or a segment should hold.
   *
   * @param exclusive whether these must be its only files, because Hive would read any other too
   */
  private record ExpectedFiles(
      Folder place, List<DataFile> files, long rows, long bytes, boolean exclusive) {}

  private final SourceFolder folder;
  private final DataFiles dataFiles;

  /** The highest commit that this audit has found to exist. */
  private final AtomicLong newestCommit = new AtomicLong();

  public FileAudit(SourceFolder folder) {
    this.folder = folder;
    this.dataFiles = new DataFiles(folder);
  }

  /** Finds the files that are lost, truncated or unknown, from the folders' listings alone. */
  public List<FaultReport> compareListings(SourceState state) {
    List<ExpectedFiles> expectedFiles = List.copyOf(expectedFiles(state));
    return folder.parallelMap(expectedFiles, expected -> compare(expected, state.commit())).stream()
        .flatMap(Optional::stream)
        .toList();
  }

  /**
   * Reads every byte of a file set's files.
   *
   * @throws DamagedFileException at the first file that is not as it was committed
   */
  public void requireIntact(long tableId, TableFileSet fileSet) {
    List<ExpectedFiles> expectedFiles = expectedFiles(tableId, fileSet, false).toList();
    folder.parallelForEach(
        expectedFiles,
        expected ->
            expected.files().forEach(file -> dataFiles.read(expected.place(), file, in -> {})));
  }

  private static Collection<ExpectedFiles> expectedFiles(SourceState state) {
    Stream<ExpectedFiles> ofTables =
        Stream.concat(
                state.tables().values().stream(),
                state.dropped().values().stream().map(DroppedTable::table))
            .flatMap(
                table ->
                    table.fileSets().stream().flatMap(one -> expectedFiles(table.id(), one, true)));
    // A segment may have grown after a history stopped reading it, so it may hold other files.
    Stream<ExpectedFiles> ofHistories =
        state.histories().values().stream()
            .flatMap(
                history ->
                    Stream.concat(
                        expectedFiles(history.id(), history.stored(), true),
                        history.uncompacted().values().stream()
                            .flatMap(
                                changes ->
                                    expectedFiles(changes.tableId(), changes.fileSet(), false))));
    Map<Folder, ExpectedFiles> byPlace = new LinkedHashMap<>();
    Stream.concat(ofTables, ofHistories)
        .forEachOrdered(one -> byPlace.putIfAbsent(one.place(), one));
    return byPlace.values();
  }

  private static Stream<ExpectedFiles> expectedFiles(
      long id, TableFileSet fileSet, boolean hasWholeSegments) {
    if (fileSet.damage() != null) {
      return Stream.empty();
    }
    return Stream.concat(
        fileSet.parts().stream()
            .map(
                part ->
                    new ExpectedFiles(
                        Folder.part(id, part.version(), part.id()),
                        part.files(),
                        part.rows(),
                        part.bytes(),
                        true)),
        fileSet.segments().stream()
            .map(
                one ->
                    new ExpectedFiles(
                        Folder.segment(id, one.version(), one.id()),
                        one.files(),
                        one.lines(),
                        one.bytes(),
                        hasWholeSegments)));
  }

  private Optional<FaultReport> compare(ExpectedFiles expected, long commit) {
    return damage(expected, commit).map(cause -> new FaultReport(expected.place(), cause));
  }

  private Optional<String> damage(ExpectedFiles expected, long commit) {
    Folder place = expected.place();
    Map<String, Long> lengths = new TreeMap<>();
    folder.dataFiles(place).forEach(file -> lengths.put(file.name(), file.bytes()));
    for (DataFile file : expected.files()) {
      Long length = lengths.remove(file.name());
      if (length == null || length != file.bytes()) {
        return Optional.of(
            dataFiles.phrase(
                place,
                file.name(),
                length == null ? "is lost" : DataFiles.wrongLength(length, file)));
      }
    }
    // The upgrade from format 1 lists the files that it finds, but keeps the committed totals. A
    // file that was lost before then shows only as a difference between the two.
    if (expected.files().stream().mapToLong(DataFile::rows).sum() != expected.rows()
        || expected.files().stream().mapToLong(DataFile::bytes).sum() != expected.bytes()) {
      return Optional.of("a file in %s is lost or damaged".formatted(folder.address(place.path())));
    }
    return lengths.keySet().stream()
        .filter(name -> expected.exclusive() && !isOfLaterCommit(place, name, commit))
        .findFirst()
        .map(name -> dataFiles.phrase(place, name, "belongs to no commit"));
  }

  /** The owner goes on committing during an audit, which adds files that the state lacks. */
  private boolean isOfLaterCommit(Folder place, String name, long commit) {
    return place.kind() == Folder.Kind.SEGMENT
        && CsvStagingFile.commitOf(name)
            .filter(number -> number > commit && isCommitted(number))
            .isPresent();
  }

  /** Lists {@code commits/}, which can be large, only if that commit's manifest is missing. */
  private boolean isCommitted(long commit) {
    if (commit > newestCommit.get()) {
      ManifestLog log = new ManifestLog(folder);
      newestCommit.accumulateAndGet(
          log.writtenAtMillis(commit).isPresent() ? commit : log.last(), Math::max);
    }
    return commit <= newestCommit.get();
  }
}
