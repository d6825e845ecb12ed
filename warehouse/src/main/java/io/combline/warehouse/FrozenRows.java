package io.combline.warehouse;

import io.combline.core.ComblineException;
import io.combline.core.util.TemporaryFiles;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A PostgreSQL table's rows on their way through a temporary file. They come back frozen, which
 * means that every snapshot sees them, however old it is.
 */
final class FrozenRows implements AutoCloseable {
  private final Session session;
  private final Shape shape;
  private final FileChannel file;

  FrozenRows(Session session, Shape shape) {
    this.session = session;
    this.shape = shape;
    this.file = TemporaryFiles.open("combline-rows");
  }

  /**
   * Waits, as for a lock, for the readers that do not see the table's last change. Frozen rows
   * would show it to them.
   */
  void awaitSnapshotsBefore(long transaction) {
    // The query counts back from the id of our own transaction, so that must have one.
    session.transactionId();
    long deadline = System.nanoTime() + session.lockTimeout().toNanos();
    Map<String, Integer> readers = oldSnapshots(transaction);
    while (!readers.isEmpty()) {
      if (System.nanoTime() - deadline > 0) {
        session.stopWaitingForLocks();
        throw ComblineException.check(
            "It must be rewritten, which waits for the transactions that began before its last change. Their process ids are %s."
                .formatted(readers.values()));
      }
      session.execute("pause", Map.of());
      readers.keySet().retainAll(oldSnapshots(transaction).keySet());
    }
  }

  private Map<String, Integer> oldSnapshots(long transaction) {
    Map<String, Integer> processes = new HashMap<>();
    session.query(
        "old-snapshots",
        Map.of(),
        row -> processes.put(row.getString(1), row.getInt(2)),
        transaction);
    return processes;
  }

  /**
   * @param values for each field, a column of {@code from} or a constant
   */
  void dump(List<String> values, String from) {
    String sql = session.render("dump", Map.of("shape", shape, "values", values, "from", from));
    try {
      file.truncate(0);
      OutputStream out = new BufferedOutputStream(Channels.newOutputStream(file));
      session.dump(sql, out);
      out.flush();
      file.position(0);
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }

  /** The table has just been created or truncated. */
  void load(Slot table) {
    session.load(
        session.render("load-frozen", Map.of("table", table.qualified(), "shape", shape)),
        Channels.newInputStream(file));
  }

  @Override
  public void close() {
    try {
      file.close();
    } catch (IOException e) {
      throw TemporaryFiles.failure(e);
    }
  }
}
