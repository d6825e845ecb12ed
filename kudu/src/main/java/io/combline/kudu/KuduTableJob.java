package io.combline.kudu;

import io.combline.changes.NetChanges;
import io.combline.changes.StoredCommit;
import io.combline.changes.StoredTable;
import io.combline.changes.output.OutputColumn;
import io.combline.core.ComblineException;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TypedRow;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduTable;

/** Writes one table's rows of a batch, either over those that it has or into a new table. */
final class KuduTableJob {
  private final KuduConnection kudu;
  private final KuduCatalog catalog;
  private final TableFileSet fileSet;
  private final KuduLayout layout;
  private final StoredTable stored;
  private final Consumer<String> beforeWrite;

  /**
   * @param beforeWrite gets Kudu's id of the table, and throws if the batch must write no more
   */
  KuduTableJob(
      KuduConnection kudu,
      KuduCatalog catalog,
      Table table,
      StoredCommit commit,
      Consumer<String> beforeWrite) {
    this.kudu = kudu;
    this.catalog = catalog;
    this.fileSet = table.requireServed();
    this.layout = new KuduLayout(table);
    this.stored = commit.table(table.id(), fileSet);
    this.beforeWrite = beforeWrite;
  }

  /**
   * Applies the changes since a batch. Returns nothing if the table must be loaded instead.
   *
   * @param knownColumns those that tables are known to have, by Kudu's id. This keeps it up to date
   */
  Optional<KuduPosition.Shape> update(
      KuduPosition.Loaded old, Map<String, List<OutputColumn>> knownColumns) throws KuduException {
    KuduPosition.Shape shape = old.shape();
    if (shape.origin() != fileSet.origin() || catalog.nameOf(shape.kuduId()).isEmpty()) {
      return Optional.empty();
    }
    try (NetChanges changes = new NetChanges(fileSet.schema())) {
      boolean[] mayBeRefused = {false};
      if (!stored.readStagedAfter(
          old.commit(),
          line -> {
            mayBeRefused[0] |= layout.refusal(line).isPresent();
            changes.add(line);
          })) {
        return Optional.empty();
      }
      // A column can get another name without a new version, and without a changed row.
      if (changes.isEmpty()
          && old.version() == fileSet.newest().number()
          && layout.columns().equals(knownColumns.get(shape.kuduId()))) {
        return Optional.of(shape);
      }
      knownColumns.remove(shape.kuduId());
      if (mayBeRefused[0]) {
        requireFit(old.commit());
      }
      KuduTable table = catalog.open(shape.kuduId());
      Optional<KuduAlteration> alteration = KuduAlteration.of(table.getSchema(), shape, layout);
      if (alteration.isEmpty()) {
        return Optional.empty();
      }
      if (!alteration.get().changesNothing()) {
        beforeWrite.accept(shape.kuduId());
        kudu.client().alterTable(table.getName(), alteration.get().steps());
        table = catalog.open(shape.kuduId());
      }
      if (!changes.isEmpty() && !apply(changes, table, old.snapshotMicros())) {
        return Optional.empty();
      }
      knownColumns.put(shape.kuduId(), layout.columns());
      return Optional.of(shapeOf(table));
    }
  }

  /**
   * Nothing can be rolled back, so a row that Kudu would refuse has to be found before any is
   * written.
   */
  private void requireFit(long sinceCommit) {
    try (NetChanges changes = new NetChanges(fileSet.schema())) {
      stored.readStagedAfter(sinceCommit, changes::add);
      boolean keyless = layout.keyKind() == KuduLayout.KeyKind.HASH_OF_ROW;
      changes.drain(
          change -> {
            if (!keyless) {
              requireFit(change.row());
            } else if (change.oldRows() < 0) {
              requireFit(TypedRow.ofBase(change.row().values()));
            }
          });
    }
  }

  private void requireFit(TypedRow row) {
    Optional<String> refusal = layout.refusal(row);
    if (refusal.isPresent()) {
      throw ComblineException.check(refusal.get());
    }
  }

  private boolean apply(NetChanges changes, KuduTable table, long snapshotMicros)
      throws KuduException {
    try (KuduWriter writer = writerOf(table)) {
      if (layout.keyKind() != KuduLayout.KeyKind.HASH_OF_ROW) {
        changes.drain(change -> writer.write(change.row()));
        return true;
      }
      EqualRows rows = new EqualRows(kudu, table, writer, snapshotMicros);
      if (!rows.hasSnapshot()) {
        return false;
      }
      rows.apply(changes);
      return true;
    }
  }

  /** Writes all rows into a new table, which has a work name. */
  KuduPosition.Shape load() throws KuduException {
    KuduTable table = catalog.createWorkTable(layout.schema(), fileSet.baseRows());
    try (KuduWriter writer = writerOf(table);
        NetChanges equalRows = new NetChanges(fileSet.schema())) {
      Consumer<TypedRow> sink =
          layout.keyKind() == KuduLayout.KeyKind.HASH_OF_ROW ? equalRows::add : writer::write;
      stored.readRows(
          row -> {
            requireFit(row);
            sink.accept(row);
          });
      equalRows.drain(
          change ->
              writer.writeCopies(
                  KuduLayout.hash(change.key()), change.row(), new BitSet(), -change.oldRows()));
    }
    return shapeOf(table);
  }

  private KuduWriter writerOf(KuduTable table) {
    return new KuduWriter(kudu, table, layout, () -> beforeWrite.accept(table.getTableId()));
  }

  private KuduPosition.Shape shapeOf(KuduTable table) {
    return KuduPosition.Shape.of(table, fileSet.origin(), layout);
  }
}
