package io.combline.core.spi;

import io.combline.core.model.TableFileSet;
import java.net.URI;
import java.util.List;

/**
 * Everything that is stored for one source. It is safe for many threads. A failure of the storage
 * itself is an outside {@link ComblineException}, after which the outcome of a write is unknown.
 */
public interface SourceStorage {
  URI location();

  CommitLog commits();

  /** Each owner of the source writes its commits through a writer of its own. */
  CommitWriter newCommitWriter();

  /** Starts a block whose first transaction comes after that seqno. */
  Block newBlock(long seqno);

  TableFiles files();

  /** Returns a reader of the columns with these ids. The file set's commits must be finished. */
  ColumnScan scan(long tableId, TableFileSet fileSet, List<Integer> columnIds);

  /** Each process that wants to own the source competes with a lease of its own. */
  Lease newLease();

  Mailbox mailbox();

  Marks marks();

  Activity activity();

  FaultReports faults();

  PauseFlag pauseFlag();
}
