package io.combline.changes;

import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.util.Spill;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reduces a table's lines to one {@link NetChange} for each key. What does not fit in memory goes
 * to a temporary file, which {@link #close} deletes.
 */
public final class NetChanges implements AutoCloseable {
  /** This much of the heap is for one table's changes. */
  public static final long MEMORY_BYTES =
      Math.min(128L << 20, Runtime.getRuntime().maxMemory() / 16);

  private final TableSchema table;
  private final long memoryBytes;
  private final ChangeMap changes;
  private @Nullable Spill<NetChange> spill;
  private long bytes;

  public NetChanges(TableSchema table) {
    this(table, MEMORY_BYTES);
  }

  NetChanges(TableSchema table, long memoryBytes) {
    this.table = table;
    this.memoryBytes = memoryBytes;
    this.changes = new ChangeMap(ChangeMap.keyPlaces(table));
  }

  /** Takes the next line in the log's order. */
  public void add(TypedRow line) {
    add(changes.changeOf(line));
  }

  void add(NetChange change) {
    bytes += changes.add(change);
    if (bytes > memoryBytes) {
      if (spill == null) {
        spill = new Spill<>(new NetChangeFormat(table));
      }
      changes.drain(spill::add);
      bytes = 0;
    }
  }

  public boolean isEmpty() {
    return changes.isEmpty() && spill == null;
  }

  /** Gives each key's change. Call it once, after the last line. */
  public void drain(Consumer<NetChange> result) {
    if (spill == null) {
      changes.drain(result);
      return;
    }
    changes.drain(spill::add);
    spill.forEachGroup(changes::add, () -> changes.drain(result));
  }

  /**
   * Gives what the changes leave of a row of the base, either now or during {@link #drainRows}.
   * Call it after the last line.
   */
  void applyTo(TypedRow base, Consumer<TypedRow> result) {
    if (spill == null) {
      changes.applyTo(base, result);
      return;
    }
    if (!changes.isEmpty()) {
      changes.drain(spill::add);
    }
    spill.add(changes.changeOf(base));
  }

  /** Gives the rows that are still to come after the last {@link #applyTo}. */
  void drainRows(Consumer<TypedRow> result) {
    if (spill == null) {
      changes.drainInserts(result);
      return;
    }
    changes.drain(spill::add);
    spill.forEachGroup(
        change -> {
          if (change.row().isOfBase()) {
            changes.applyTo(change.row(), result);
          } else {
            changes.add(change);
          }
        },
        () -> changes.drainInserts(result));
  }

  @Override
  public void close() {
    if (spill != null) {
      spill.close();
    }
  }
}
