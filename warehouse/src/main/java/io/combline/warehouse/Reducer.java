package io.combline.warehouse;

import io.combline.core.model.StoredRow;
import io.combline.core.model.TableSchema;
import io.combline.core.util.Spill;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reduces a table's lines to one change for each key. What does not fit in memory is spilled. */
final class Reducer implements AutoCloseable {
  private static final long MEMORY_BYTES =
      Math.min(128L << 20, Runtime.getRuntime().maxMemory() / 16);

  private final int width;
  private final int[] keyPlaces;
  private final long memoryBytes;
  private final BinaryOperator<Change> combine;

  /** In the log's order, which is often close to the key's. */
  private final Map<List<@Nullable String>, Change> changes = new LinkedHashMap<>();

  private @Nullable Spill<Change> spill;
  private long bytes;

  Reducer(TableSchema table) {
    this(table, MEMORY_BYTES);
  }

  Reducer(TableSchema table, long memoryBytes) {
    this.width = table.columns().size();
    this.keyPlaces = table.keyColumns().stream().mapToInt(table.columns()::indexOf).toArray();
    this.memoryBytes = memoryBytes;
    this.combine = keyPlaces.length == 0 ? Change::thenInMultiset : Change::then;
  }

  void add(StoredRow line) {
    Change change = Change.of(line, keyPlaces);
    Change earlier = changes.put(change.key(), change);
    if (earlier != null) {
      change = combine.apply(earlier, change);
      changes.put(change.key(), change);
      bytes -= earlier.heapBytes();
    }
    bytes += change.heapBytes();
    if (bytes > memoryBytes) {
      spill =
          Objects.requireNonNullElseGet(
              spill, () -> new Spill<>(new Change.Format(width, keyPlaces)));
      empty(spill::add);
    }
  }

  boolean isEmpty() {
    return changes.isEmpty() && spill == null;
  }

  /** Gives each key's change, once. */
  void drain(Consumer<Change> reduced) {
    if (spill == null) {
      empty(reduced);
      return;
    }
    empty(spill::add);
    spill.forEachGroup(
        new Spill.Group<>() {
          @Override
          public void accept(Change change) {
            changes.merge(change.key(), change, combine);
          }

          @Override
          public void end() {
            empty(reduced);
          }
        });
  }

  private void empty(Consumer<Change> into) {
    changes.values().forEach(into);
    changes.clear();
    bytes = 0;
  }

  @Override
  public void close() {
    if (spill != null) {
      spill.close();
    }
  }
}
