package io.combline.kudu;

import io.combline.changes.NetChange;
import io.combline.changes.NetChanges;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduPredicate;
import org.apache.kudu.client.KuduScanner;
import org.apache.kudu.client.KuduTable;

/**
 * Applies changes to a table without a key. A change says only how many equal rows come or go, so
 * it is added to the count at the last finished batch's snapshot. That gives the same result
 * however much of it was applied before.
 */
final class EqualRows {
  private static final int ROWS_PER_SCAN = 1000;

  private final KuduConnection kudu;
  private final KuduTable table;
  private final KuduWriter writer;
  private final long snapshotMicros;
  private final Map<String, NetChange> pending = new HashMap<>();

  EqualRows(KuduConnection kudu, KuduTable table, KuduWriter writer, long snapshotMicros) {
    this.kudu = kudu;
    this.table = table;
    this.writer = writer;
    this.snapshotMicros = snapshotMicros;
  }

  /** Whether Kudu still has the history that {@link #apply} needs. */
  boolean hasSnapshot() throws KuduException {
    try {
      KuduConnection.forEach(
          kudu.snapshotOf(table).snapshotTimestampMicros(snapshotMicros).limit(1), row -> {});
      return true;
    } catch (KuduException e) {
      if (e.getStatus().isInvalidArgument()) {
        return false;
      }
      throw e;
    }
  }

  void apply(NetChanges changes) {
    changes.drain(
        change -> {
          pending.put(KuduLayout.hash(change.key()), change);
          if (pending.size() == ROWS_PER_SCAN) {
            applyPending();
          }
        });
    if (!pending.isEmpty()) {
      applyPending();
    }
  }

  private void applyPending() {
    Map<String, BitSet> before =
        copies(kudu.snapshotOf(table).snapshotTimestampMicros(snapshotMicros));
    Map<String, BitSet> now = copies(kudu.snapshotOf(table));
    BitSet none = new BitSet();
    pending.forEach(
        (hash, change) ->
            writer.writeCopies(
                hash,
                change.row(),
                now.getOrDefault(hash, none),
                before.getOrDefault(hash, none).cardinality() - change.oldRows()));
    pending.clear();
  }

  private Map<String, BitSet> copies(KuduScanner.KuduScannerBuilder scan) {
    Map<String, BitSet> found = new HashMap<>();
    scan.setProjectedColumnNames(List.of(KuduLayout.HASH, KuduLayout.COPY))
        .addPredicate(
            KuduPredicate.newInListPredicate(
                table.getSchema().getColumn(KuduLayout.HASH), List.copyOf(pending.keySet())));
    try {
      KuduConnection.forEach(
          scan,
          row -> found.computeIfAbsent(row.getString(0), hash -> new BitSet()).set(row.getInt(1)));
    } catch (KuduException e) {
      throw kudu.failure(e.getStatus());
    }
    return found;
  }
}
