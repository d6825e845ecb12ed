package io.combline.changes;

import io.combline.core.model.History;
import io.combline.core.model.SourceState;
import io.combline.core.spi.CommitLog;
import io.combline.core.util.Clock;
import io.combline.hdfs.CommitTimes;
import io.combline.hdfs.FolderStorage;
import io.combline.hdfs.io.SourceFolder;
import java.net.URI;
import java.time.Instant;

/** One source's storage as a target or the change feed reads it. */
public final class StoredSource {
  private final SourceFolder folder;

  public StoredSource(SourceFolder folder) {
    this.folder = folder;
  }

  /** Returns the source's folder. A target records it, and refuses a namesake from another. */
  public URI location() {
    return folder.location();
  }

  public CommitLog commits() {
    return new FolderStorage(folder).commits();
  }

  /**
   * Returns the changes after one seqno and up to another. The history must have its table's rows
   * at both.
   */
  public ChangeFeed changes(History history, long since, long until) {
    return new ChangeFeed(folder, history, since, until, NetChanges.MEMORY_BYTES);
  }

  /** Returns the last seqno before the first transaction that committed after a time. */
  public long seqnoAt(SourceState state, Instant time) {
    return CommitTimes.seqnoAt(folder, state, time);
  }

  /** Returns a reader of the tables as they are in a committed state. */
  public StoredCommit at(SourceState state) {
    return new StoredCommit(folder, state);
  }

  /** Returns the place for the position of a target that cannot keep that itself. */
  public <T> StoredPosition<T> positionOf(String target, Class<T> type) {
    return new StoredPosition<>(folder, target, type);
  }

  public Clock clock() {
    return folder.clock();
  }
}
