package io.combline.hdfs.manifest;

import io.combline.core.ComblineException;
import io.combline.core.model.DataFile;
import io.combline.core.model.Folder;
import io.combline.core.model.History;
import io.combline.core.model.Part;
import io.combline.core.model.Segment;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.UncompactedChanges;
import io.combline.hdfs.data.DataFiles;
import io.combline.hdfs.format.Document;
import io.combline.hdfs.io.FileInfo;
import io.combline.hdfs.io.SeekableInput;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.parquet.ParquetInput;
import io.combline.hdfs.staging.CsvStagingFile;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Upgrades a state of format 1, which has only each folder's total rows and bytes, by adding the
 * length, checksum and rows of every file. The files stay where they are. If they do not add up to
 * the totals, the audit of the files says so.
 */
final class FormatUpgrade {
  private static final Logger LOG = LoggerFactory.getLogger(FormatUpgrade.class);
  private static final int BUFFER_BYTES = 1 << 16;

  private final SourceFolder folder;
  private final Runnable keepAlive;

  /** This saves reading a folder twice when both a table and its history list it. */
  private final Map<Folder, List<DataFile>> described = new ConcurrentHashMap<>();

  FormatUpgrade(SourceFolder folder, Runnable keepAlive) {
    this.folder = folder;
    this.keepAlive = keepAlive;
  }

  SourceState describeFiles(SourceState state) {
    LOG.info(
        "Upgrading {} to storage format {}, which reads each of its files once.",
        folder.location(),
        Document.FORMAT);
    Map<Long, Table> tables = new HashMap<>();
    for (Table table : state.tables().values()) {
      Table upgraded = table;
      for (TableFileSet fileSet : table.fileSets()) {
        TableFileSet withFiles = describe(table.id(), fileSet);
        boolean expired = fileSet.lacksRowsInFormat1(state.views());
        upgraded = upgraded.withFileSet(expired ? withFiles.lackingRows() : withFiles);
      }
      tables.put(table.id(), upgraded);
    }
    Map<Long, History> histories = new HashMap<>();
    for (History history : state.histories().values()) {
      History upgraded = history.withStored(describe(history.id(), history.stored()));
      for (UncompactedChanges changes : history.uncompacted().values()) {
        upgraded =
            upgraded.withUncompacted(
                changes.with(describe(changes.tableId(), changes.fileSet()), changes.columnIds()));
      }
      histories.put(history.id(), upgraded);
    }
    return new SourceState(
        state.identity(),
        state.commit(),
        state.seqno(),
        state.position(),
        state.lastTableId(),
        tables,
        state.retired(),
        histories,
        state.views(),
        state.dropped(),
        state.server());
  }

  private TableFileSet describe(long id, TableFileSet fileSet) {
    List<Part> parts = fileSet.parts();
    return fileSet
        .withParts(folder.parallelMap(parts, part -> describe(id, part)))
        .withSegments(fileSet.segments().stream().map(segment -> describe(id, segment)).toList());
  }

  private Part describe(long id, Part part) {
    List<DataFile> files = files(Folder.part(id, part.version(), part.id()));
    return new Part(
        part.id(), part.version(), part.rows(), part.bytes(), part.lowest(), part.highest(), files);
  }

  /**
   * Takes only as many files as the segment has lines, since a history may hold just the start of a
   * segment.
   */
  private Segment describe(long id, Segment segment) {
    List<DataFile> files = new ArrayList<>();
    long lines = 0;
    for (DataFile file : files(Folder.segment(id, segment.version(), segment.id()))) {
      if (lines < segment.lines()) {
        files.add(file);
        lines += file.rows();
      }
    }
    return new Segment(
        segment.id(),
        segment.version(),
        segment.openedAtMillis(),
        segment.lines(),
        segment.bytes(),
        segment.partial(),
        segment.closed(),
        files);
  }

  private List<DataFile> files(Folder place) {
    List<DataFile> files = described.get(place);
    if (files == null) {
      List<FileInfo> found = new ArrayList<>(folder.dataFiles(place));
      found.sort(Comparator.comparing(file -> CsvStagingFile.commitOf(file.name()).orElse(0L)));
      files = folder.parallelMap(found, file -> describe(place, file));
      described.put(place, files);
    }
    return files;
  }

  private DataFile describe(Folder place, FileInfo file) {
    keepAlive.run();
    String name = file.name();
    return folder.read(
        place.path() + "/" + name,
        in -> {
          long rows = place.kind() == Folder.Kind.PART ? rows(in, file.bytes(), 2) : lines(in);
          in.seek(0);
          return DataFiles.describe(name, in, rows);
        });
  }

  /**
   * Counts a Parquet file's rows, or returns zero if it is damaged. It reads every page, since a
   * page's own checksum shows whether it was altered.
   */
  private long rows(SeekableInput in, long bytes, int tries) {
    try (ParquetFileReader file = ParquetInput.open(in, bytes)) {
      while (file.readNextRowGroup() != null) {
        keepAlive.run();
      }
      return file.getRecordCount();
    } catch (ComblineException | CancellationException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // Parquet reports damage with either kind of exception, so only a second try tells damage
      // from a temporary failure.
      LOG.debug("A Parquet file of format 1 cannot be read", e);
      return tries > 1 ? rows(in, bytes, tries - 1) : 0;
    }
  }

  private static long lines(InputStream in) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    long lines = 0;
    for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
      for (int i = 0; i < length; i++) {
        lines += buffer[i] == '\n' ? 1 : 0;
      }
    }
    return lines;
  }
}
