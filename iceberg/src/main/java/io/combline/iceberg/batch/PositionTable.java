package io.combline.iceberg.batch;

import io.combline.core.ComblineException;
import io.combline.core.model.NameRule;
import io.combline.core.model.Table;
import io.combline.core.util.Digests;
import io.combline.iceberg.catalog.CatalogConnection;
import io.combline.iceberg.table.Documents;
import io.combline.iceberg.table.OrphanFiles;
import io.combline.iceberg.table.SnapshotExpiry;
import io.combline.iceberg.table.StagedTable;
import io.combline.iceberg.table.StorageCommit;
import io.combline.iceberg.table.TableContents;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/**
 * The table {@code <source>__combline.positions}, with a row for each of the source's tables. A
 * batch replaces all rows at its end, so the snapshots that they name show one source transaction.
 */
final class PositionTable {
  /**
   * What the last batch noted of the source as a whole.
   *
   * @param storage the URI of the source's folder
   * @param conflicts how many writes of others have been undone
   */
  record Summary(
      String storage, String fileToken, StorageCommit commit, long conflicts, long sweptAtMillis) {}

  private static final String NAME = "positions";
  private static final String PROPERTY = "combline.source";
  private static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "table_name", Types.StringType.get()),
          Types.NestedField.required(2, "state", Types.StringType.get()),
          Types.NestedField.optional(3, "reason", Types.StringType.get()),
          Types.NestedField.optional(4, "snapshot_id", Types.LongType.get()),
          Types.NestedField.optional(5, "seqno", Types.LongType.get()),
          Types.NestedField.optional(6, "complete_through", Types.TimestampType.withZone()),
          Types.NestedField.required(7, "details", Types.StringType.get()));

  private final BatchScope batch;
  private final TableIdentifier name;
  private final Map<Long, TablePosition> rows = new HashMap<>();
  private final Summary summary;
  private BaseTable table;

  /** Reads the table, and creates it if there is none. */
  PositionTable(BatchScope batch) {
    this.batch = batch;
    this.name = nameOf(batch.owner());
    requireNoViews(batch.catalog(), batch.owner());
    this.table = batch.catalog().load(name).orElseGet(this::create);
    this.summary = summaryOf(table, name);
    if (!summary.commit().identity().equals(batch.state().identity())
        && !summary.storage().equals(batch.storageUri())) {
      throw ComblineException.check(
          "%s is fed by a source %s that is stored in %s.\nGive this target a `prefix`. To replace that source instead, drop %1$s."
              .formatted(name, batch.source(), summary.storage()));
    }
    if (batch.continues(summary.commit())) {
      readRows();
    }
  }

  static TableIdentifier nameOf(String owner) {
    return TableIdentifier.of(owner + NameRule.INTERNAL_SUFFIX, NAME);
  }

  /** Hive's views have a database of the same name, and it is the first that they make. */
  private static void requireNoViews(CatalogConnection catalog, String owner) {
    Namespace own = nameOf(owner).namespace();
    if (catalog.namespaceExists(own)
        && catalog.tables(own).contains(TableIdentifier.of(own, "cut"))) {
      throw ComblineException.check(
          "The catalog is the metastore of the views of %s, whose names the tables would take.\nAdd `prefix: lake_` to the target."
              .formatted(owner));
    }
  }

  private static Summary summaryOf(BaseTable table, TableIdentifier name) {
    String text = table.properties().get(PROPERTY);
    if (text == null) {
      throw CatalogConnection.foreign(name);
    }
    return Documents.fromJson(text, Summary.class, name);
  }

  private BaseTable create() {
    String fileToken = UUID.randomUUID().toString().substring(0, 8);
    // Every reader can read format 2.
    try (StagedTable staged = StagedTable.create(batch.catalog(), name, SCHEMA, 2, fileToken)) {
      staged.commit(property(new Summary(batch.storageUri(), fileToken, batch.commit(), 0, 0)));
    }
    return batch.require(name);
  }

  private static Map<String, String> property(Summary summary) {
    return Map.of(PROPERTY, Documents.toJson(summary));
  }

  private void readRows() {
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).project(SCHEMA).build()) {
      for (Record record : records) {
        OffsetDateTime through = record.get(5, OffsetDateTime.class);
        TablePosition row =
            new TablePosition(
                TableIdentifier.parse(record.get(0, String.class)),
                Table.State.valueOf(record.get(1, String.class).toUpperCase(Locale.ROOT)),
                record.get(2, String.class),
                record.get(3, Long.class),
                through == null ? 0 : through.toInstant().toEpochMilli(),
                Documents.fromJson(record.get(6, String.class), TablePosition.Details.class, name));
        rows.put(row.details().tableId(), row);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Record recordOf(TablePosition row) {
    Record record = GenericRecord.create(SCHEMA);
    record.set(0, row.name().toString());
    record.set(1, row.state().toString());
    record.set(2, row.reason());
    record.set(3, row.snapshotId());
    record.set(4, row.snapshotId() == null ? null : row.details().through().seqno());
    long through = row.completeThroughMillis();
    record.set(5, through == 0 ? null : Instant.ofEpochMilli(through).atOffset(ZoneOffset.UTC));
    record.set(6, Documents.toJson(row.details()));
    return record;
  }

  /** Returns a table's row as the last batch left it. */
  Optional<TablePosition> rowOf(long tableId) {
    return Optional.ofNullable(rows.get(tableId));
  }

  long conflicts() {
    return summary.conflicts();
  }

  /**
   * Returns the token for the files of a new Iceberg table. It stays the same until that table is
   * created, so that the files of earlier attempts are found and deleted.
   */
  String newFileToken(long tableId) {
    String earlierTable = rowOf(tableId).map(row -> row.details().uuid()).orElse("");
    return Digests.of(
            List.of(summary.fileToken(), batch.state().identity(), tableId, earlierTable)
                .toString())
        .substring(0, 8);
  }

  /** Replaces the rows. It fails if another process has done so since they were read. */
  void write(List<TablePosition> positions, long conflicts) {
    boolean sweeps = batch.isSweepDue(summary.sweptAtMillis());
    try (StagedTable staged = StagedTable.of(batch.catalog(), name, table, summary.fileToken())) {
      TableContents.replace(
          staged, positions.stream().map(PositionTable::recordOf).toList(), batch.commit());
      staged.commit(
          property(
              new Summary(
                  batch.storageUri(),
                  summary.fileToken(),
                  batch.commit(),
                  conflicts,
                  sweeps ? batch.startMillis() : summary.sweptAtMillis())));
    }
    table = batch.require(name);
    batch.tryUpkeep(
        name,
        () -> {
          if (SnapshotExpiry.isDue(table, oldestReadableMillis())) {
            SnapshotExpiry.expire(table, oldestReadableMillis());
          }
          if (sweeps) {
            OrphanFiles.delete(table, summary.fileToken());
          }
        });
  }

  /**
   * Returns when the oldest rows were written that a reader may still be going by. The snapshots
   * that were current then must stay. It is zero if all must.
   */
  long oldestReadableMillis() {
    return SnapshotExpiry.timeOfSnapshotAt(
        table, batch.startMillis() - batch.settings().keepSnapshots().toMillis());
  }
}
