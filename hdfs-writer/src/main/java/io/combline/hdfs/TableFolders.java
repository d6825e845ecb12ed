package io.combline.hdfs;

import io.combline.core.ComblineException;
import io.combline.core.model.DataFile;
import io.combline.core.model.FaultReport;
import io.combline.core.model.Folder;
import io.combline.core.model.Part;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.SourceState;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.PartWriter;
import io.combline.core.spi.TableFiles;
import io.combline.hdfs.io.FileInfo;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.parquet.ParquetPartWriter;
import io.combline.hdfs.parquet.PartFooters;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Lists, writes and deletes the folders under {@code tables/}, whatever the manifests say of them.
 */
public final class TableFolders implements TableFiles {
  private static final Duration LONGEST_MERGE = Duration.ofDays(2);
  private static final Pattern ID = Pattern.compile("\\d{1,18}");

  /** Hive names a file by its task and that task's attempt, like {@code 000003_0}. */
  private static final Pattern ATTEMPT = Pattern.compile("(.*\\d{6})_\\d+");

  private final SourceFolder folder;

  public TableFolders(SourceFolder folder) {
    this.folder = folder;
  }

  @Override
  public PartWriter newPart(Folder part, SchemaVersion version, Runnable afterRow) {
    return new ParquetPartWriter(folder, part, version, afterRow);
  }

  @Override
  public Optional<StagedLines> stagedBy(long commit) {
    return CommitChanges.of(folder, commit).map(changes -> changes::read);
  }

  @Override
  public List<FaultReport> compareListings(SourceState state) {
    return new FileAudit(folder).compareListings(state);
  }

  @Override
  public void requireIntact(long tableId, TableFileSet fileSet) {
    new FileAudit(folder).requireIntact(tableId, fileSet);
  }

  public boolean exists(Folder part) {
    return folder.status(part.path()).isPresent();
  }

  /**
   * Takes over a part that Hive has written, and describes it. Hive may write each branch of a
   * union to a subfolder, which other engines would not read, so those files are moved up. Hive may
   * also let anyone read the files, which is undone.
   */
  public Part adopt(Folder part, TableSchema table) {
    for (FileInfo entry : folder.dataFiles(part)) {
      String branch = part.path() + "/" + entry.name();
      if (entry.isFolder()) {
        for (FileInfo file : folder.list(branch)) {
          String name = file.name();
          if (!file.isHidden() && !folder.moveIfAbsent(branch + "/" + name, branch + "-" + name)) {
            throw unusable(part, "its file " + name + " cannot be moved up");
          }
        }
        folder.delete(branch);
      }
    }
    folder.revokeWorldAccess(part.path());
    Part measured = PartFooters.describe(folder, part, table);
    Set<String> tasks = new HashSet<>();
    for (DataFile file : measured.files()) {
      Matcher name = ATTEMPT.matcher(file.name());
      if (name.matches() && !tasks.add(name.group(1))) {
        throw unusable(part, "it has the output of two attempts of the task " + name.group(1));
      }
    }
    return measured;
  }

  private ComblineException unusable(Folder part, String cause) {
    return ComblineException.outside(
        "What Hive wrote to %s/%s is not used: %s.\nIt is written again next time."
            .formatted(folder.location(), part.path(), cause),
        null);
  }

  /**
   * Deletes the temporary folders that Hive leaves beside the parts when its server dies in a
   * merge.
   */
  public void deleteAbandonedWork(Folder version) {
    long horizon = folder.clock().millis() - LONGEST_MERGE.toMillis();
    for (FileInfo entry : folder.list(version.basePath())) {
      String name = entry.name();
      if (name.startsWith(".hive-staging")
          && folder.isUnchangedSince(version.basePath(), entry, horizon)) {
        folder.delete(version.basePath() + "/" + name);
      }
    }
  }

  @Override
  public List<Folder> parts() {
    return listAll(versions(), this::partsOf);
  }

  private <T> List<Folder> listAll(List<T> parents, Function<T, Stream<Folder>> listing) {
    return folder.parallelMap(parents, parent -> listing.apply(parent).toList()).stream()
        .flatMap(List::stream)
        .toList();
  }

  private Stream<Folder> partsOf(Folder version) {
    return ids(version.basePath(), "part=").stream()
        .map(id -> Folder.part(version.tableId(), version.version(), id));
  }

  private Stream<Folder> partsAndSegmentsOf(Folder version) {
    return Stream.concat(
        partsOf(version),
        ids(version.stagingPath(), "segment=").stream()
            .map(id -> Folder.segment(version.tableId(), version.version(), id)));
  }

  @Override
  public List<Folder> versions() {
    return listAll(
        ids("tables", ""),
        table ->
            ids("tables/" + table, "v").stream()
                .map(version -> Folder.version(table, version.intValue())));
  }

  private List<Long> ids(String parent, String prefix) {
    return folder.names(parent).stream()
        .filter(name -> name.startsWith(prefix))
        .map(name -> name.substring(prefix.length()))
        .filter(ID.asMatchPredicate())
        .map(Long::valueOf)
        .toList();
  }

  @Override
  public void delete(Folder retired, Predicate<Folder> needsTombstone) {
    List<Folder> places =
        retired.kind() == Folder.Kind.VERSION
            ? partsAndSegmentsOf(retired).toList()
            : List.of(retired);
    if (places.stream().noneMatch(needsTombstone)) {
      folder.delete(retired.path());
      return;
    }
    for (Folder place : places) {
      if (needsTombstone.test(place)) {
        new Tombstones(folder).replaceFilesOf(place);
      } else {
        folder.delete(place.path());
      }
    }
  }

  @Override
  public boolean hasTombstone(Folder partOrSegment) {
    return new Tombstones(folder).isIn(partOrSegment);
  }

  @Override
  public List<Folder> tombstones() {
    return versions().stream()
        .flatMap(this::partsAndSegmentsOf)
        .filter(this::hasTombstone)
        .toList();
  }

  @Override
  public void deleteTable(long tableId) {
    folder.delete("tables/" + tableId);
  }
}
