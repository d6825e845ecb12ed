package io.combline.iceberg;

import io.combline.changes.LoadBudget;
import io.combline.changes.StoredSource;
import io.combline.core.model.Column;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetSettings;
import io.combline.core.model.TypedValues;
import io.combline.core.spi.OtherColumnsException;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Target;
import io.combline.core.spi.TextValues;
import io.combline.core.util.Clock;
import io.combline.iceberg.batch.BatchScope;
import io.combline.iceberg.batch.IcebergBatch;
import io.combline.iceberg.batch.PendingUpkeep;
import io.combline.iceberg.catalog.CatalogConnection;
import io.combline.iceberg.catalog.IcebergSettings;
import io.combline.iceberg.table.DataFileReader;
import io.combline.iceberg.table.TableContents;
import io.combline.iceberg.table.TableLayout;
import io.combline.iceberg.table.TableStamp;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.jspecify.annotations.Nullable;

/** An Iceberg catalog, as the target of one source. */
final class IcebergTarget implements Target {
  private final IcebergSettings settings;
  private final String source;
  private final StoredSource storage;
  private final LoadBudget budget = new LoadBudget(Clock.SYSTEM);
  private final PendingUpkeep upkeep = new PendingUpkeep();
  private volatile @Nullable CatalogConnection delivering;

  IcebergTarget(IcebergSettings settings, String source, StoredSource storage) {
    this.settings = settings;
    this.source = source;
    this.storage = storage;
  }

  @Override
  public TargetSettings settings() {
    return settings.target();
  }

  @Override
  public TargetProgress deliver(
      SourceState state, long completeThroughMillis, boolean retryFailedTables) {
    budget.startBatch(retryFailedTables);
    try {
      return CatalogConnection.with(
          settings,
          catalog -> {
            delivering = catalog;
            return IcebergBatch.run(
                new BatchScope(settings, catalog, source, storage, state, budget),
                upkeep,
                completeThroughMillis);
          });
    } finally {
      delivering = null;
    }
  }

  @Override
  public boolean purgeInNextBatch(Set<Long> tableIds) {
    upkeep.purge(tableIds);
    return true;
  }

  @Override
  public void read(Table table, RowSink sink) {
    List<Column> columns = table.requireServed().schema().columns();
    CatalogConnection.with(
        settings,
        catalog -> {
          BaseTable present =
              catalog
                  .load(IcebergBatch.nameOf(settings, table))
                  .orElseThrow(OtherColumnsException::inTarget);
          TableStamp stamp =
              TableStamp.of(present, settings.ownerName(source))
                  .filter(
                      found ->
                          found.tableId() == table.id()
                              && found.schemaId() == present.schema().schemaId())
                  .orElseThrow(OtherColumnsException::inTarget);
          if (!columns.stream().allMatch(column -> stamp.columnIds().contains(column.id()))) {
            throw OtherColumnsException.inTarget();
          }
          new DataFileReader(present, new TableLayout(present.schema(), stamp.columnIds()), columns)
              .readRows(TableContents.files(present), values -> push(columns, values, sink));
          return present;
        });
  }

  private static void push(List<Column> columns, @Nullable Object[] values, RowSink sink) {
    sink.beginInsert();
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      TextValues.push(columns.get(i).type(), value == null ? null : TypedValues.text(value), sink);
    }
    sink.endRow();
  }

  @Override
  public void cancel() {
    CatalogConnection catalog = delivering;
    if (catalog != null) {
      catalog.cancel();
    }
  }
}
