package io.combline.engine.replication;

import io.combline.core.ComblineException;
import io.combline.core.model.StoredRow;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Block;
import io.combline.core.spi.StagingFile;
import io.combline.core.spi.TableReader;
import io.combline.engine.context.SourceContext;
import io.combline.engine.state.PendingCommit;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Holds the rows that a repair has read again from one table. */
final class RepairedRows {
  private static final int KEYS_PER_READ = 500;

  private final long tableId;
  private final TableFileSet fileSet;
  private final TableSchema schema;
  private final int[] keyPlaces;
  private final List<List<String>> keys;
  private final long lowWatermark;
  private final StagingFile rows;

  /** The keys that the log has not changed since the low watermark. */
  private final Set<List<String>> unchanged;

  /**
   * @param lowWatermark the seqno of the last transaction that the read is sure to see
   * @param buffer keeps the rows, on disk if they are many
   */
  RepairedRows(Table table, List<List<String>> keys, long lowWatermark, Block buffer) {
    this.tableId = table.id();
    this.fileSet = table.requireServed();
    this.schema = fileSet.schema();
    this.keyPlaces = schema.keyColumns().stream().mapToInt(schema.columns()::indexOf).toArray();
    this.unchanged = new LinkedHashSet<>(keys);
    this.keys = List.copyOf(unchanged);
    this.lowWatermark = lowWatermark;
    this.rows = buffer.file(tableId, fileSet.newest());
    if (schema.hasHashedKey() || keyPlaces.length != keys.get(0).size()) {
      throw ComblineException.check(
          "Cannot repair %s, whose key changed meanwhile.\nRun verify again."
              .formatted(table.name()));
    }
  }

  /**
   * Reads the rows by the table's name, which may belong to another table by now. The caller must
   * check {@link #isSameTableIn} afterwards.
   */
  void read(SourceContext context) {
    TableReader reader = context.privateColumns().reader(context.source(), schema);
    for (int from = 0; from < keys.size(); from += KEYS_PER_READ) {
      reader.readKeys(keys.subList(from, Math.min(keys.size(), from + KEYS_PER_READ)), rows);
    }
  }

  /**
   * Whether the table has had its name and columns all along. Even a rename and back moves {@code
   * validFrom}.
   */
  boolean isSameTableIn(PendingCommit pending) {
    return pending
        .table(tableId)
        .filter(Table::current)
        .map(Table::served)
        .filter(
            now -> now.newest().equals(fileSet.newest()) && now.validFrom() == fileSet.validFrom())
        .isPresent();
  }

  void leaveOutChanged(Block block) {
    block
        .file(tableId, fileSet.newest())
        .forEachLine(
            line -> {
              if (line.seqno() > lowWatermark) {
                unchanged.remove(keyOf(line));
              }
            });
  }

  void stage(Block block) {
    StagingFile file = block.file(tableId, fileSet.newest());
    for (List<String> key : unchanged) {
      @Nullable String[] values = new String[schema.columns().size()];
      for (int i = 0; i < keyPlaces.length; i++) {
        values[keyPlaces[i]] = key.get(i);
      }
      file.add(new StoredRow('D', 0, StoredRow.WHOLE, values));
    }
    // A collation may have matched one row for keys of several reads.
    Set<List<String>> missing = new HashSet<>(unchanged);
    rows.forEachLine(
        row -> {
          if (missing.remove(keyOf(row))) {
            file.add(row);
          }
        });
  }

  private List<String> keyOf(StoredRow row) {
    return IntStream.of(keyPlaces).mapToObj(place -> String.valueOf(row.values()[place])).toList();
  }
}
