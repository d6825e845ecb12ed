package io.combline.changes;

import io.combline.core.model.SourceState;
import io.combline.core.model.TableFileSet;
import io.combline.hdfs.RecentCommits;
import io.combline.hdfs.io.SourceFolder;

/**
 * A source's tables as of one commit. Its tables share the manifests that any of them has read, so
 * a batch should use one instance, from one thread.
 */
public final class StoredCommit {
  private final SourceFolder folder;
  private final RecentCommits recentCommits;

  StoredCommit(SourceFolder folder, SourceState state) {
    this.folder = folder;
    this.recentCommits = new RecentCommits(folder, state);
  }

  /**
   * @param fileSet the files that the table, live or dropped, has in this commit's state
   */
  public StoredTable table(long tableId, TableFileSet fileSet) {
    return new StoredTable(folder, recentCommits, tableId, fileSet);
  }
}
