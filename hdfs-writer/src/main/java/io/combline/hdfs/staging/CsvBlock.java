package io.combline.hdfs.staging;

import io.combline.core.model.Folder;
import io.combline.core.model.SchemaVersion;
import io.combline.core.spi.Block;
import io.combline.core.spi.StagingFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The whole transactions of one commit, gathered in a staging file per changed table version. */
public final class CsvBlock implements Block {
  private final Spool spool = new Spool();
  private final Map<Folder, CsvStagingFile> files = new LinkedHashMap<>();
  private final Map<Long, List<CsvStagingFile>> filesByTable = new HashMap<>();
  private final List<CsvStagingFile> inTransaction = new ArrayList<>();
  private final List<List<CsvStagingFile.Savepoint>> savepoints = new ArrayList<>();
  private long seqno;
  private long lines;
  private long bytes;

  /** Starts a block whose first transaction comes after that seqno. */
  public CsvBlock(long seqno) {
    this.seqno = seqno;
  }

  @Override
  public long seqno() {
    return seqno;
  }

  @Override
  public long lines() {
    return lines;
  }

  @Override
  public long bytes() {
    return bytes;
  }

  @Override
  public CsvStagingFile file(long tableId, SchemaVersion version) {
    Folder folder = Folder.version(tableId, version.number());
    CsvStagingFile file = files.get(folder);
    // A transaction that was rolled back may have used this number for other columns.
    if (file == null || (file.lines() == 0 && !file.stores(version.schema()))) {
      file = new CsvStagingFile(this, spool, tableId, version);
      files.put(folder, file);
      filesByTable.computeIfAbsent(tableId, id -> new ArrayList<>()).add(file);
    }
    return file;
  }

  @Override
  public List<StagingFile> files() {
    return withLines(files.values());
  }

  @Override
  public List<StagingFile> files(long tableId) {
    return withLines(filesByTable.getOrDefault(tableId, List.of()));
  }

  private static List<StagingFile> withLines(Collection<CsvStagingFile> some) {
    return some.stream().filter(file -> file.lines() > 0).map(StagingFile.class::cast).toList();
  }

  void join(CsvStagingFile file) {
    inTransaction.add(file);
  }

  @Override
  public boolean transactionHasRows() {
    for (int i = 0; i < inTransaction.size(); i++) {
      if (inTransaction.get(i).uncommittedLines() > 0) {
        return true;
      }
    }
    return false;
  }

  @Override
  public int savepoint() {
    savepoints.add(inTransaction.stream().map(CsvStagingFile::savepoint).toList());
    return savepoints.size() - 1;
  }

  @Override
  public void rollbackTo(int savepoint) {
    List<CsvStagingFile.Savepoint> saved = savepoints.get(savepoint);
    // A savepoint past a file's end belongs to a table whose rows were rolled back since.
    saved.stream()
        .filter(point -> point.bytes() <= point.file().bytes())
        .forEach(point -> point.file().rollbackTo(point.bytes(), point.lines()));
    inTransaction.subList(saved.size(), inTransaction.size()).forEach(CsvStagingFile::rollback);
  }

  @Override
  public void rollback() {
    inTransaction.forEach(CsvStagingFile::rollback);
  }

  @Override
  public void rollback(long tableId) {
    inTransaction.stream()
        .filter(file -> file.tableId() == tableId)
        .forEach(CsvStagingFile::rollback);
  }

  @Override
  public void endTransaction() {
    long before = lines;
    for (int i = 0; i < inTransaction.size(); i++) {
      CsvStagingFile file = inTransaction.get(i);
      lines += file.uncommittedLines();
      bytes += file.uncommittedBytes();
      file.commit();
    }
    inTransaction.clear();
    savepoints.clear();
    if (lines > before) {
      seqno++;
    }
  }

  @Override
  public void close() {
    try {
      spool.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
