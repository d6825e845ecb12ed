package io.combline.hdfs;

import io.combline.core.Content;
import io.combline.core.Folder;
import io.combline.core.Part;
import io.combline.core.Segment;
import io.combline.core.SourceState;
import io.combline.core.TableSchema;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the served tables of one committed state, each in its newest columns. */
public final class StoredRows {
  private static final Pattern BLOCK =
      Pattern.compile("tables/(\\d+)/v(\\d+)/staging/segment=\\d+/block-(\\d+)\\.csv");

  private record StagedFile(String path, long tableId, int version, long commit) {
    static final Comparator<StagedFile> IN_ORDER =
        Comparator.comparingLong(StagedFile::commit).thenComparingInt(StagedFile::version);

    static Stream<StagedFile> at(String path) {
      return BLOCK
          .matcher(path)
          .results()
          .filter(found -> found.end() == path.length())
          .map(
              found ->
                  new StagedFile(
                      path,
                      Long.parseLong(found.group(1)),
                      Integer.parseInt(found.group(2)),
                      Long.parseLong(found.group(3))));
    }
  }

  private final SourceFolder folder;
  private final SourceState state;

  /** By table: the files of the commits after {@link #listedAfter}. */
  private final Map<Long, List<StagedFile>> listed = new HashMap<>();

  private long listedAfter;

  public StoredRows(SourceFolder folder, SourceState state) {
    this.folder = folder;
    this.state = state;
    this.listedAfter = state.commit();
  }

  /** Gives the rows of the parts. */
  public void base(long tableId, Content content, Consumer<StoredRow> rows) {
    for (Part part : content.parts()) {
      Folder place = Folder.part(tableId, part.version(), part.id());
      TableSchema schema = content.version(part.version()).schema();
      Upgrade upgrade = new Upgrade(schema, content.schema());
      LongAdder count = new LongAdder();
      new TableFiles(folder)
          .read(
              place,
              file ->
                  count.add(
                      ParquetRows.read(file, schema, row -> rows.accept(upgrade.apply(row)))));
      if (count.sum() != part.rows()) {
        throw Manifest.damaged(folder.location() + "/" + place.path());
      }
    }
  }

  /** Gives the lines that are not in the parts, in order. */
  public void staged(long tableId, Content content, Consumer<StoredRow> rows) {
    List<StagedFile> files = new ArrayList<>();
    for (Segment segment : content.segments()) {
      String path = Folder.segment(tableId, segment.version(), segment.id()).path();
      folder.names(path).stream()
          .flatMap(name -> StagedFile.at(path + "/" + name))
          .filter(file -> file.commit() <= state.commit())
          .forEach(files::add);
    }
    if (!read(files, content, rows).equals(OptionalLong.of(content.unmergedLines()))) {
      throw Manifest.damaged("a staging file in " + folder.location() + "/tables/" + tableId);
    }
  }

  /**
   * Gives the lines of the commits after one that had the same content, in order.
   *
   * @return false if some are no longer kept
   */
  public boolean stagedAfter(long commit, long tableId, Content content, Consumer<StoredRow> rows) {
    if (!listBackTo(commit)) {
      return false;
    }
    // The other versions are those of copies that are not served.
    List<StagedFile> files =
        listed.getOrDefault(tableId, List.of()).stream()
            .filter(file -> file.commit() > commit)
            .filter(
                file ->
                    file.version() >= content.origin()
                        && file.version() <= content.newest().number())
            .toList();
    return files.stream().allMatch(file -> content.has(file.version()))
        && read(files, content, rows).isPresent();
  }

  private boolean listBackTo(long commit) {
    CommitLog log = new CommitLog(folder);
    if (commit >= listedAfter || log.writtenAtMillis(commit + 1).isEmpty()) {
      return commit >= listedAfter;
    }
    List<Optional<List<String>>> commits =
        Together.map(
            Math.toIntExact(listedAfter - commit),
            i -> log.manifest(commit + 1 + i).map(Manifest::files));
    if (commits.stream().anyMatch(Optional::isEmpty)) {
      return false;
    }
    commits.stream()
        .flatMap(paths -> paths.orElseThrow().stream())
        .flatMap(StagedFile::at)
        .forEach(file -> listed.computeIfAbsent(file.tableId(), id -> new ArrayList<>()).add(file));
    listedAfter = commit;
    return true;
  }

  /** Gives the number of lines; empty if a file is gone. */
  private OptionalLong read(List<StagedFile> files, Content content, Consumer<StoredRow> rows) {
    long lines = 0;
    for (StagedFile file : files.stream().sorted(StagedFile.IN_ORDER).toList()) {
      TableSchema schema = content.version(file.version()).schema();
      Upgrade upgrade = new Upgrade(schema, content.schema());
      Optional<Long> count =
          folder.ifExists(
              file.path(),
              path -> {
                try (InputStream in = folder.fileSystem().open(path)) {
                  return StagingReader.read(in, schema, row -> rows.accept(upgrade.apply(row)));
                }
              });
      if (count.isEmpty()) {
        return OptionalLong.empty();
      }
      lines += count.get();
    }
    return OptionalLong.of(lines);
  }
}
