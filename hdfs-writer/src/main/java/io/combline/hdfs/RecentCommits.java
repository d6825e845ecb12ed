package io.combline.hdfs;

import io.combline.core.model.SourceState;
import io.combline.core.model.TableFileSet;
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
import java.util.stream.LongStream;

/**
 * Reads the lines that the commits up to some state staged, even if they have been merged since. It
 * finds their files in the manifests, each of which it reads only once for all tables.
 */
public final class RecentCommits {
  private final SourceFolder folder;

  /** This has the files of the commits after {@link #listedAfter}, by table and by commit. */
  private final Map<Long, NavigableMap<Long, List<Manifest.StagedFile>>> listed = new HashMap<>();

  private long listedAfter;

  public RecentCommits(SourceFolder folder, SourceState state) {
    this.folder = folder;

    this.listedAfter = state.commit();
  }

  /**
   * Returns a table's lines, or nothing if some of them are no longer listed.
   *
   * @param commit the commit after which to begin, at which the file set had the same origin
   */
  public Optional<StagedLines> linesAfter(long commit, long tableId, TableFileSet fileSet) {
    if (!listBackTo(commit)) {
      return Optional.empty();
    }
    // Versions outside the file set's range belong to copies of the table that are not served.
    List<Manifest.StagedFile> files =
        listed
            .getOrDefault(tableId, Collections.emptyNavigableMap())
            .tailMap(commit, false)
            .values()
            .stream()
            .flatMap(some -> some.stream().sorted(Comparator.comparingInt(RecentCommits::version)))
            .filter(
                file ->
                    version(file) >= fileSet.origin() && version(file) <= fileSet.newest().number())
            .toList();
    return files.stream().allMatch(file -> fileSet.has(version(file)))
        ? Optional.of(new StagedLines(folder, tableId, fileSet, files))
        : Optional.empty();
  }

  private static int version(Manifest.StagedFile file) {
    return file.segment().version();
  }

  /** Lists the files of the commits after this one. Returns false if a manifest is gone. */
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
}
