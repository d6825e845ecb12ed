package io.combline.iceberg.batch;

import io.combline.changes.ReducedLines;
import io.combline.changes.TableDelivery;
import io.combline.core.ComblineException;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TargetProgress;
import io.combline.iceberg.catalog.CatalogConnection;
import io.combline.iceberg.table.CompactionPolicy;
import io.combline.iceberg.table.DataFileReader;
import io.combline.iceberg.table.OrphanFiles;
import io.combline.iceberg.table.SchemaEvolution;
import io.combline.iceberg.table.SnapshotExpiry;
import io.combline.iceberg.table.StagedTable;
import io.combline.iceberg.table.StorageCommit;
import io.combline.iceberg.table.TableContents;
import io.combline.iceberg.table.TableLayout;
import io.combline.iceberg.table.TableStamp;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One table's part in a batch: it applies the changes, or loads the table, in one commit. It holds
 * no Iceberg table between its steps, since the metadata of many would fill the heap.
 */
final class TableUpdate {
  private static final Logger LOG = LoggerFactory.getLogger(TableUpdate.class);
  private static final long NO_SNAPSHOT = -1;

  private final BatchScope batch;
  private final PositionTable positions;
  private final PendingUpkeep upkeep;
  private final TableDelivery delivery;
  private final Table table;
  private final TableIdentifier name;
  private final @Nullable TablePosition before;

  /** What the table holds, once it is known to be up to date. */
  private @Nullable TableStamp result;

  private boolean undidWrite;
  private boolean expiryIsDue;
  private long sweptAtMillis;

  TableUpdate(
      BatchScope batch,
      PositionTable positions,
      PendingUpkeep upkeep,
      TableDelivery delivery,
      TableIdentifier name) {
    this.batch = batch;
    this.positions = positions;
    this.upkeep = upkeep;
    this.delivery = delivery;
    this.table = delivery.table();
    this.name = name;
    this.before = positions.rowOf(table.id()).orElse(null);
    this.sweptAtMillis = before == null ? 0 : before.details().sweptAtMillis();
  }

  Table table() {
    return table;
  }

  TableIdentifier name() {
    return name;
  }

  boolean isDone() {
    return result != null;
  }

  Optional<String> failure() {
    return delivery.failure();
  }

  /** Whether someone else had written to the table, and this has loaded it again. */
  boolean undidWrite() {
    return undidWrite;
  }

  /** Whether the last batch left the table up to date under this name. */
  boolean wasInPlace() {
    return before != null
        && before.name().equals(name)
        && before.snapshotId() != null
        && before.details().behindSinceMillis() == 0;
  }

  void run() {
    if (!delivery.canStart()) {
      return;
    }
    if (before != null
        && before.state() == Table.State.STALE
        && batch.budget().isPaused(table.id())) {
      delivery.fail(String.valueOf(before.reason()));
    } else {
      long began = batch.budget().clock().nanos();
      // Unless this step ends well, it may leave files behind.
      boolean wasClean = upkeep.toSweep.add(table.id());
      batch.tryStep(name, this::update).ifPresent(delivery::fail);
      if (failure().isPresent()) {
        result = null;
        batch.budget().failed(table.id(), batch.budget().clock().since(began));
      } else if (wasClean) {
        upkeep.toSweep.remove(table.id());
      }
    }
  }

  private void update() {
    BaseTable present = batch.catalog().load(name).orElse(null);
    if (present == null) {
      create();
      return;
    }
    TableStamp stamp =
        TableStamp.of(present, batch.owner()).orElseThrow(() -> CatalogConnection.foreign(name));
    expiryIsDue = SnapshotExpiry.isDue(present, positions.oldestReadableMillis());
    Optional<TablePosition> known = Optional.ofNullable(before).filter(row -> row.follows(stamp));
    StorageCommit position = known.map(row -> row.details().through()).orElse(stamp.commit());
    boolean sameRows =
        batch.continues(position)
            && stamp.tableId() == table.id()
            && stamp.origin() == table.requireServed().origin();
    boolean untouched =
        stamp.describes(present, known.map(TablePosition::snapshotId).orElse(NO_SNAPSHOT));
    if (!(sameRows && untouched && applyChanges(present, stamp, position)) && mayLoad()) {
      try (StagedTable staged = StagedTable.of(batch.catalog(), name, present, stamp.fileToken())) {
        load(staged, stamp.fileToken());
      }
      if (!untouched) {
        undidWrite = true;
        LOG.warn(
            "{}: someone else has changed {} in {}, so it was loaded again.",
            batch.source(),
            name,
            batch.settings().target().name());
      }
    }
    if (result != null && upkeep.toRewrite.contains(table.id())) {
      compact(TableContents::files, true);
    }
  }

  private void create() {
    if (mayLoad()) {
      String fileToken = positions.newFileToken(table.id());
      try (StagedTable staged =
          StagedTable.create(
              batch.catalog(),
              name,
              SchemaEvolution.ofNewTable(table),
              batch.settings().format(),
              fileToken)) {
        load(staged, fileToken);
      }
      sweptAtMillis = 0;
      upkeep.toRewrite.remove(table.id());
    }
  }

  private boolean mayLoad() {
    return delivery.mayLoad(batch.budget());
  }

  boolean isLive() {
    return delivery.isLive();
  }

  private TableSchema source() {
    return table.requireServed().schema();
  }

  private void load(StagedTable staged, String fileToken) {
    SchemaEvolution change = SchemaEvolution.replacingRows(table, staged.metadata());
    change.stage(staged, batch.settings().format());
    new TableContents(staged, change.layout(), source()).load(batch.stored(table), batch.commit());
    commit(staged, fileToken, change.layout());
  }

  /** Returns false if storage no longer has the changes. */
  private boolean applyChanges(BaseTable present, TableStamp stamp, StorageCommit position) {
    ReducedLines changes = batch.stored(table).changesAfter(position.number()).orElse(null);
    if (changes == null) {
      return false;
    }
    try (StagedTable staged = StagedTable.of(batch.catalog(), name, present, stamp.fileToken())) {
      TableLayout old = new TableLayout(present.schema(), stamp.columnIds());
      SchemaEvolution change = SchemaEvolution.keepingRows(table, staged.metadata(), old);
      if (changes.isEmpty()
          && change.changesNothing()
          && stamp.version() == table.requireServed().newest().number()
          && staged.metadata().formatVersion() >= batch.settings().format()) {
        result = stamp.withSnapshot(present.currentSnapshot().snapshotId());
        return true;
      }
      change.stage(staged, batch.settings().format());
      TableContents contents = new TableContents(staged, change.layout(), source());
      if (change.needsRewrite()) {
        DataFileReader reader = new DataFileReader(present, old, source().columns());
        contents.replace(rows -> reader.readRows(TableContents.files(present), rows), position);
      }
      contents.apply(changes::drain, upkeep.indexes, batch.commit());
      commit(staged, stamp.fileToken(), change.layout());
      upkeep.toCompact.add(table.id());
      return true;
    }
  }

  private void commit(StagedTable staged, String fileToken, TableLayout layout) {
    TableMetadata metadata = staged.metadata();
    TableFileSet fileSet = table.requireServed();
    TableStamp stamp =
        new TableStamp(
            batch.owner(),
            metadata.uuid(),
            fileToken,
            batch.commit(),
            table.id(),
            fileSet.origin(),
            fileSet.newest().number(),
            metadata.currentSchemaId(),
            layout.columnIds(),
            metadata.currentSnapshot().snapshotId());
    staged.commit(stamp.asProperty());
    result = stamp;
  }

  /** Loads the table, unless someone has changed it since this batch did. */
  private BaseTable loadUnchanged() {
    TableStamp expected = Objects.requireNonNull(result);
    BaseTable present = batch.require(name);
    if (TableStamp.of(present, batch.owner())
            .filter(stamp -> stamp.withSnapshot(expected.snapshotId()).equals(expected))
            .isEmpty()
        || !expected.describes(present, NO_SNAPSHOT)) {
      throw ComblineException.check("Someone else has changed " + name + " during the batch.");
    }
    return present;
  }

  /** Returns whether there were any files to compact. */
  private boolean compact(Function<BaseTable, List<FileScanTask>> chooser, boolean erases) {
    TableStamp stamp = Objects.requireNonNull(result);
    BaseTable present = loadUnchanged();
    List<FileScanTask> files = chooser.apply(present);
    if (files.isEmpty() && !erases) {
      return false;
    }
    try (StagedTable staged = StagedTable.of(batch.catalog(), name, present, stamp.fileToken())) {
      TableContents contents =
          new TableContents(staged, new TableLayout(present.schema(), stamp.columnIds()), source());
      if (!files.isEmpty()) {
        contents.compact(files, batch.commit());
      }
      if (erases) {
        contents.forgetDeletedFiles(batch.commit());
      }
      TableStamp compacted = stamp.withSnapshot(staged.metadata().currentSnapshot().snapshotId());
      staged.commit(compacted.asProperty());
      result = compacted;
    }
    upkeep.toRewrite.remove(table.id());
    return true;
  }

  /** Deletes the table's orphaned files, if that is due. */
  void sweep() {
    TableStamp stamp = result;
    if (stamp != null && (upkeep.toSweep.remove(table.id()) || batch.isSweepDue(sweptAtMillis))) {
      sweptAtMillis = batch.startMillis();
      batch.tryUpkeep(name, () -> OrphanFiles.delete(loadUnchanged(), stamp.fileToken()));
    }
  }

  /**
   * Expires snapshots and compacts files. It runs once the table's position is written.
   *
   * @return why a purge has not erased all that it should, if it has not
   */
  Optional<String> maintain() {
    if (result == null) {
      return Optional.empty();
    }
    if (upkeep.toErase.contains(table.id())) {
      return batch.tryStep(name, this::erase);
    }
    if (expiryIsDue) {
      batch.tryUpkeep(
          name, () -> SnapshotExpiry.expire(loadUnchanged(), positions.oldestReadableMillis()));
    }
    if (upkeep.toCompact.remove(table.id())) {
      batch.tryUpkeep(
          name,
          () -> {
            if (compact(present -> CompactionPolicy.choose(TableContents.files(present)), false)) {
              upkeep.toCompact.add(table.id());
            }
          });
    }
    return Optional.empty();
  }

  private void erase() {
    SnapshotExpiry.expire(loadUnchanged(), Long.MAX_VALUE);
    BaseTable left = loadUnchanged();
    OrphanFiles.delete(left, Objects.requireNonNull(result).fileToken());
    if (left.operations().current().snapshots().size() > 1) {
      throw ComblineException.check(
          "A tag, a branch or a property keeps old snapshots, which have the erased rows. Remove it, and purge again.");
    }
    upkeep.toErase.remove(table.id());
  }

  /**
   * @param completeThroughMillis the batch's state has every transaction before this time
   */
  TablePosition position(long completeThroughMillis) {
    TableStamp stamp = result;
    if (stamp != null) {

      return new TablePosition(
          name,
          delivery.state(),
          delivery.reason(),
          stamp.snapshotId(),
          isLive() ? table.completeThroughMillis(completeThroughMillis) : 0,
          new TablePosition.Details(
              table.id(),
              stamp.uuid(),
              stamp.commit(),
              batch.commit(),
              stamp.version(),
              0,
              sweptAtMillis));
    }
    long earlier = before == null ? 0 : before.details().behindSinceMillis();
    return behind(
        delivery.state(),
        delivery.reason(),
        delivery.behindSinceMillis(earlier, batch.startMillis()));
  }

  /** Returns the row of a table that stays as the last batch left it. */
  private TablePosition behind(Table.State state, @Nullable String reason, long sinceMillis) {
    if (before == null || before.details().version() == 0) {
      return new TablePosition(
          name,
          state,
          reason,
          null,
          0,
          new TablePosition.Details(
              table.id(), "", batch.commit(), batch.commit(), 0, sinceMillis, 0));
    }
    return new TablePosition(
        name,
        state,
        reason,
        before.name().equals(name) ? before.snapshotId() : null,
        before.completeThroughMillis(),
        before.details().behindSince(sinceMillis));
  }

  TargetProgress.TableProgress progress(TablePosition position) {
    TablePosition.Details details = position.details();
    return delivery.progress(
        name.toString(),
        details.version(),
        details.through().number(),
        details.behindSinceMillis());
  }
}
