package io.combline.iceberg.table;

import io.combline.core.util.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.types.Types;

/**
 * Keeps a {@link KeyIndex} for the data files that batches search again and again, so that a batch
 * need not read them. It is only a cache, and serves one thread at a time.
 */
public final class KeyIndexes {
  /** Each index holds a temporary file open. Data files beyond these limits are read as before. */
  private static final int MOST_FILES = 1000;

  private static final long MOST_BYTES = 2L << 30;
  private static final Duration KEPT_UNUSED = Duration.ofHours(6);

  /** A file with fewer rows is quickly read, and soon merged with others. */
  private static final long LEAST_ROWS = 5000;

  /** A wider type gives a key other values, so an index holds only for the fields that it had. */
  private record Name(String table, String file, List<Types.NestedField> key) {}

  private final Map<Name, KeyIndex> indexes = new HashMap<>();
  private final Map<Name, Long> usedAtNanos = new HashMap<>();
  private final Clock clock;
  private final long leastRows;

  public KeyIndexes(Clock clock) {
    this(clock, LEAST_ROWS);
  }

  KeyIndexes(Clock clock, long leastRows) {
    this.clock = clock;
    this.leastRows = leastRows;
  }

  /** Forgets a table's files but for some, and the files of any table that nobody has searched. */
  void retain(String table, List<FileScanTask> files, List<Types.NestedField> key) {
    Set<Name> present =
        files.stream().map(file -> nameOf(table, file, key)).collect(Collectors.toSet());
    forget(
        (name, used) ->
            name.table.equals(table)
                ? !present.contains(name)
                : clock.hasElapsed(KEPT_UNUSED, used));
  }

  public void clear() {
    forget((name, used) -> true);
  }

  private void forget(BiPredicate<Name, Long> chosen) {
    usedAtNanos.entrySet().removeIf(entry -> chosen.test(entry.getKey(), entry.getValue()));
    for (Name name : List.copyOf(indexes.keySet())) {
      if (!usedAtNanos.containsKey(name)) {
        Objects.requireNonNull(indexes.remove(name)).close();
      }
    }
  }

  private static Name nameOf(String table, FileScanTask file, List<Types.NestedField> key) {
    return new Name(table, file.file().location(), key);
  }

  /**
   * Returns a file's index. It is built at the second search, since that costs more than the one
   * search that a {@code sync} usually makes.
   */
  Optional<KeyIndex> of(
      String table, FileScanTask file, List<Types.NestedField> key, DataFileReader keyReader) {
    long rows = file.file().recordCount();
    if (rows < leastRows || rows > Integer.MAX_VALUE) {
      return Optional.empty();
    }
    Name name = nameOf(table, file, key);
    boolean searchedBefore = usedAtNanos.put(name, clock.nanos()) != null;
    if (searchedBefore && !indexes.containsKey(name) && hasRoom()) {
      indexes.put(name, KeyIndex.build(file, keyReader));
    }
    return Optional.ofNullable(indexes.get(name)).filter(KeyIndex::isComplete);
  }

  private boolean hasRoom() {
    return indexes.size() < MOST_FILES
        && indexes.values().stream().mapToLong(KeyIndex::bytes).sum() < MOST_BYTES;
  }
}
