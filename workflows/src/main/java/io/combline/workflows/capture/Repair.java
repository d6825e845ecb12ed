package io.combline.workflows.capture;

import io.combline.core.ChangeSink;
import io.combline.core.Column;
import io.combline.core.ComblineException;
import io.combline.core.Content;
import io.combline.core.RowSink;
import io.combline.core.Source;
import io.combline.core.Table;
import io.combline.core.TableSchema;
import io.combline.core.TextValues;
import io.combline.workflows.Workbench;
import java.util.List;
import java.util.Optional;

/**
 * Copies single rows again. They are read while the log stands still, and staged at its position:
 * the read has seen every change before them, and every change after them overrides them.
 */
public final class Repair {
  private static final int KEYS_PER_READ = 500;

  private final Workbench bench;
  private final Source source;
  private final Capture capture;
  private final Replication replication;

  public Repair(Workbench bench, Capture capture, Replication replication) {
    this.bench = bench;
    this.source = bench.setup().source();
    this.capture = capture;
    this.replication = replication;
  }

  public void rows(long tableId, List<List<String>> keys) throws InterruptedException {
    replication.catchUp();
    for (int from = 0; from < keys.size(); from += KEYS_PER_READ) {
      List<List<String>> batch = keys.subList(from, Math.min(keys.size(), from + KEYS_PER_READ));
      bench.loop().run(() -> capture.inject("repair", sink -> stage(tableId, batch, sink)));
    }
    replication.catchUp();
  }

  private void stage(long tableId, List<List<String>> keys, ChangeSink sink) {
    TableSchema schema =
        bench
            .draft()
            .table(tableId)
            .filter(Table::current)
            .map(Table::served)
            .map(Content::schema)
            .filter(found -> !found.hasHashedKey())
            .map(TableSchema::inSource)
            .filter(found -> found.key().size() == keys.get(0).size())
            .orElseThrow(
                () ->
                    ComblineException.check(
                        "Cannot repair a table that changed meanwhile.\nRun verify again."));
    source.visible(Optional.of(capture.position()));
    RowSink rows = sink.rows(schema.name());
    for (List<String> key : keys) {
      rows.beginDelete();
      for (Column column : schema.columns()) {
        int place = schema.key().indexOf(column.id());
        TextValues.push(column.type(), place < 0 ? null : key.get(place), rows);
      }
      rows.endRow();
    }
    source.chunkReader(schema).readKeys(keys, rows);
  }
}
