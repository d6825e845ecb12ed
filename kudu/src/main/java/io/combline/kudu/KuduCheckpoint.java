package io.combline.kudu;

import io.combline.changes.StoredPosition;
import io.combline.core.ComblineException;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * One batch's hold on the stored position. Kudu cannot refuse the writes of a process that has been
 * replaced. So a batch claims the position before its first write, and if it has lost the claim by
 * its end, the tables that it wrote to are loaded again.
 */
final class KuduCheckpoint implements AutoCloseable {
  private static final int TRIES = 10;

  private final StoredPosition<KuduPosition> stored;
  private final KuduPosition begun;
  private final Set<String> written = new HashSet<>();

  /**
   * @param begun the last position, with the commit of this batch
   */
  KuduCheckpoint(StoredPosition<KuduPosition> stored, KuduPosition begun) {
    this.stored = stored;
    this.begun = begun;
  }

  void beforeWrite(String kuduId) {
    if (written.isEmpty()) {
      stored.save(begun);
    }
    written.add(kuduId);
  }

  void finish(long snapshotMicros, Map<Long, KuduPosition.Loaded> tables) {
    stored.save(new KuduPosition(begun.commit(), begun.attempt(), snapshotMicros, tables));
    written.clear();
  }

  @Override
  public void close() {
    if (written.isEmpty() || stored.isUnchanged()) {
      return;
    }
    for (int tries = 1; ; tries++) {
      try {
        stored.save(stored.load().orElse(KuduPosition.START).withOutdated(written::contains));
        return;
      } catch (ComblineException e) {
        if (tries == TRIES) {
          throw e;
        }
      }
    }
  }
}
