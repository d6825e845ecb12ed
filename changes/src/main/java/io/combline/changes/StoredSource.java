package io.combline.changes;

import io.combline.core.model.SourceState;
import io.combline.core.spi.CommitLog;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.io.SourceFolder;

/** One source's storage as a target reads it. */
public final class StoredSource {
  private final SourceFolder folder;

  public StoredSource(SourceFolder folder) {
    this.folder = folder;
  }

  public CommitLog commits() {
    return new FolderStorage(folder).commits();
  }

  /** Returns a reader of the tables as they are in a committed state. */
  public StoredCommit at(SourceState state) {
    return new StoredCommit(folder, state);
  }
}
