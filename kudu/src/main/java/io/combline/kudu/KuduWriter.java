package io.combline.kudu;

import io.combline.core.model.TypedRow;
import java.util.BitSet;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduSession;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.Operation;
import org.apache.kudu.client.SessionConfiguration;

/**
 * Sends one table's operations in the background. Closing it waits for them, and throws if one has
 * failed.
 */
final class KuduWriter implements AutoCloseable {
  private static final int OPERATIONS_PER_REQUEST = 10_000;

  /** A server takes 50 MiB in one request by default. */
  private static final long BYTES_PER_REQUEST = 8L << 20;

  private final KuduConnection kudu;
  private final KuduTable table;
  private final KuduLayout layout;
  private final Runnable beforeWrite;
  private final KuduSession session;

  /**
   * @param beforeWrite throws if the batch must write no more
   */
  KuduWriter(KuduConnection kudu, KuduTable table, KuduLayout layout, Runnable beforeWrite) {
    this.kudu = kudu;
    this.table = table;
    this.layout = layout;
    this.beforeWrite = beforeWrite;
    this.session = kudu.client().newSession();
    session.setFlushMode(SessionConfiguration.FlushMode.AUTO_FLUSH_BACKGROUND);
    session.setMutationBufferSpace(OPERATIONS_PER_REQUEST, BYTES_PER_REQUEST);
  }

  /**
   * Writes the net change of a key. Writing it again, or over an earlier change of that key, does
   * no harm.
   */
  void write(TypedRow row) {
    Operation operation =
        switch (row.operation()) {
          case INSERT -> table.newUpsert();
          case UPDATE -> table.newUpdateIgnore();
          case DELETE -> table.newDeleteIgnore();
        };
    layout.setKey(operation.getRow(), row);
    if (row.operation() != TypedRow.Operation.DELETE) {
      layout.setValues(operation.getRow(), row);
    }
    apply(operation);
  }

  /**
   * Leaves a table without a key with a number of equal rows.
   *
   * @param present the numbers of the copies that it has
   */
  void writeCopies(String hash, TypedRow row, BitSet present, long wanted) {
    TypedRow whole = TypedRow.ofBase(row.values());
    for (int copy = 0; copy < Math.max(wanted, present.length()); copy++) {
      if (present.get(copy) != (copy < wanted)) {
        Operation operation = copy < wanted ? table.newUpsert() : table.newDeleteIgnore();
        operation.getRow().addString(KuduLayout.HASH, hash);
        operation.getRow().addInt(KuduLayout.COPY, copy);
        if (copy < wanted) {
          layout.setValues(operation.getRow(), whole);
        }
        apply(operation);
      }
    }
  }

  private void apply(Operation operation) {
    beforeWrite.run();
    try {
      session.apply(operation);
    } catch (KuduException e) {
      throw kudu.failure(e.getStatus());
    }
    requireNoError();
  }

  private void requireNoError() {
    if (session.countPendingErrors() > 0) {
      throw kudu.failure(session.getPendingErrors().getRowErrors()[0].getErrorStatus());
    }
  }

  @Override
  public void close() throws KuduException {
    session.close();
    requireNoError();
  }
}
