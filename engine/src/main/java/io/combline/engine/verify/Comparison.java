package io.combline.engine.verify;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.core.util.Spill;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Matches one table's digests by key. A key that the log changed during the comparison is skipped,
 * since the two sides may have read it at different times.
 */
final class Comparison implements Spill.Group<RowDigest> {
  /** More differences than this are only counted, and a repair copies the whole table. */
  private static final int KEPT_DIFFERENCES = 100_000;

  private static final class KeyOccurrences {
    private @Nullable RowDigest source;
    private @Nullable RowDigest copy;
    private long inSource;
    private long inCopy;
    private boolean inLog;
  }

  private final TableSchema table;
  private final Map<List<String>, KeyOccurrences> byKey = new HashMap<>();
  private final List<ComparisonResult.Difference> differences = new ArrayList<>();
  private long rows;
  private long changing;
  private long differing;

  Comparison(TableSchema table) {
    this.table = table;
  }

  /** Counts rows that are known to be equal without their digests. */
  void countEqual(long equalRows) {
    rows += equalRows;
  }

  @Override
  public void accept(RowDigest digest) {
    KeyOccurrences seen = byKey.computeIfAbsent(digest.key(), key -> new KeyOccurrences());
    switch (digest.side()) {
      case SOURCE -> {
        seen.source = digest;
        seen.inSource++;
      }
      case COPY -> {
        seen.copy = digest;
        seen.inCopy++;
      }
      case LOG -> seen.inLog = true;
    }
  }

  @Override
  public void end() {
    byKey.forEach(this::judge);
    byKey.clear();
  }

  private void judge(List<String> key, KeyOccurrences seen) {
    if (seen.inLog) {
      changing++;
      return;
    }
    RowDigest source = seen.source;
    RowDigest copy = seen.copy;
    List<String> columns = List.of();
    if (source != null && copy != null && seen.inSource == seen.inCopy) {
      if (source.hash() == copy.hash()) {
        rows += seen.inSource;
        return;
      }
      columns =
          IntStream.range(0, source.columns().length)
              .filter(i -> source.columns()[i] != copy.columns()[i])
              .mapToObj(i -> table.columns().get(i).name())
              .toList();
    }
    // The table is kept by snapshots, and no log says which rows have changed since the last one.
    if (table.unlogged().isPresent()) {
      changing++;
      return;
    }
    rows += seen.inSource;
    if (differing++ < KEPT_DIFFERENCES) {
      differences.add(new ComparisonResult.Difference(key, seen.inSource, seen.inCopy, columns));
    }
  }

  ComparisonResult result(long tableId, Optional<String> target) {
    List<String> keyColumns = table.keyColumns().stream().map(Column::name).toList();
    return new ComparisonResult(
        tableId,
        table.name(),
        target,
        keyColumns,
        rows,
        changing,
        differing,
        List.copyOf(differences),
        null);
  }
}
