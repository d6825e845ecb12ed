package io.combline.hdfs.merge;

import io.combline.core.model.Column;
import io.combline.core.model.Part;
import io.combline.core.model.Partitioning;
import io.combline.core.model.RowFilter;
import io.combline.core.model.SortKey;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedRow;
import io.combline.core.model.ValueHashes;
import io.combline.hdfs.StoredKeys;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/**
 * Finds the parts of a partitioned table that have a changed row. A delete does not say in which
 * period its row is, and the periods' ranges of keys overlap, so this reads the keys of the parts
 * that may have one. In a table without a key, the whole row stands for the key.
 */
final class ChangedParts {
  /** With more changes than this, most parts have one, and their hashes would crowd the heap. */
  private static final int MOST_HASHES = 4_000_000;

  private final TableFileSet fileSet;
  private final Partitioning partitioning;
  private final StoredKeys keys;
  private final boolean hasKey;
  private final List<Integer> keyIds;
  private final LongStream.Builder hashes = LongStream.builder();
  private long changes;

  ChangedParts(TableFileSet fileSet, Partitioning partitioning, StoredKeys keys) {
    TableSchema schema = fileSet.schema();
    this.fileSet = fileSet;
    this.partitioning = partitioning;
    this.keys = keys;
    this.hasKey = !schema.key().isEmpty();
    this.keyIds = hasKey ? schema.key() : schema.columns().stream().map(Column::id).toList();
  }

  /** Returns those parts, and all parts of older versions. Call it once. */
  List<Part> find() {
    List<Part> candidates = hasKey ? partsAroundChangedKeys() : partsInPeriodsOfDeletes();
    if (changes > MOST_HASHES) {
      return candidates;
    }
    long[] sorted = hashes.build().sorted().toArray();
    return candidates.stream().filter(part -> isOld(part) || hasAny(part, sorted)).toList();
  }

  private List<Part> partsAroundChangedKeys() {
    List<Column> ordered = SortKey.columns(fileSet);
    TouchedParts touched = new TouchedParts(fileSet, 0);
    readLines(
        line -> {
          remember(line);
          touched.add(SortKey.ofValues(ordered, line.values()));
        });
    return touched.parts();
  }

  private List<Part> partsInPeriodsOfDeletes() {
    int time = keyIds.indexOf(partitioning.columnId());
    Set<String> untouched =
        fileSet.parts().stream().map(Part::period).collect(Collectors.toCollection(HashSet::new));
    readLines(
        line -> {
          if (line.operation() == TypedRow.Operation.DELETE) {
            remember(line);
            untouched.remove(partitioning.periodOf(line.values()[time]));
            untouched.remove(Partitioning.MIXED);
          }
        });
    return fileSet.parts().stream()
        .filter(part -> isOld(part) || !untouched.contains(part.period()))
        .toList();
  }

  private void readLines(Consumer<TypedRow> lines) {
    keys.scan(List.of(), keyIds).readLines(List.of(), lines);
  }

  private void remember(TypedRow line) {
    if (++changes <= MOST_HASHES) {
      hashes.add(ValueHashes.ofAll(line.values()));
    }
  }

  private boolean isOld(Part part) {
    return part.version() != fileSet.newest().number();
  }

  private boolean hasAny(Part part, long[] sortedHashes) {
    AtomicBoolean found = new AtomicBoolean();
    keys.scan(List.of(part), keyIds)
        .readBase(
            RowFilter.ALL,
            row -> {
              if (!found.get()
                  && Arrays.binarySearch(sortedHashes, ValueHashes.ofAll(row.values())) >= 0) {
                found.set(true);
              }
            });
    return found.get();
  }
}
