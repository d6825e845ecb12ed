package io.combline.hdfs;

import io.combline.core.model.TableFileSet;
import io.combline.core.spi.Activity;
import io.combline.core.spi.Block;
import io.combline.core.spi.ColumnScan;
import io.combline.core.spi.CommitLog;
import io.combline.core.spi.CommitWriter;
import io.combline.core.spi.FaultReports;
import io.combline.core.spi.Lease;
import io.combline.core.spi.Mailbox;
import io.combline.core.spi.Marks;
import io.combline.core.spi.PauseFlag;
import io.combline.core.spi.SourceStorage;
import io.combline.core.spi.TableFiles;
import io.combline.hdfs.control.ActivityFiles;
import io.combline.hdfs.control.FaultFiles;
import io.combline.hdfs.control.LeaseFile;
import io.combline.hdfs.control.MarkFiles;
import io.combline.hdfs.control.PauseFile;
import io.combline.hdfs.control.RequestFiles;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hdfs.manifest.ManifestLog;
import io.combline.hdfs.manifest.ManifestWriter;
import io.combline.hdfs.staging.CsvBlock;
import java.net.URI;
import java.util.List;

/**
 * A source's storage in its folder, laid out as docs/storage.md describes. It remembers the newest
 * state that it has read, so a process should keep one for each source.
 */
public final class FolderStorage implements SourceStorage {
  private final SourceFolder folder;
  private final ManifestLog log;

  public FolderStorage(SourceFolder folder) {
    this.folder = folder;
    this.log = new ManifestLog(folder);
  }

  public SourceFolder folder() {
    return folder;
  }

  @Override
  public URI location() {
    return folder.location();
  }

  @Override
  public CommitLog commits() {
    return log;
  }

  @Override
  public CommitWriter newCommitWriter() {
    return new ManifestWriter(folder, log);
  }

  @Override
  public Block newBlock(long seqno) {
    return new CsvBlock(seqno);
  }

  @Override
  public TableFiles files() {
    return new TableFolders(folder);
  }

  @Override
  public ColumnScan scan(long tableId, TableFileSet fileSet, List<Integer> columnIds) {
    return new FileSetScan(folder, tableId, fileSet, columnIds);
  }

  @Override
  public Lease newLease() {
    return new LeaseFile(folder);
  }

  @Override
  public Mailbox mailbox() {
    return new RequestFiles(folder);
  }

  @Override
  public Marks marks() {
    return new MarkFiles(folder);
  }

  @Override
  public Activity activity() {
    return new ActivityFiles(folder);
  }

  @Override
  public FaultReports faults() {
    return new FaultFiles(folder);
  }

  @Override
  public PauseFlag pauseFlag() {
    return new PauseFile(folder);
  }
}
