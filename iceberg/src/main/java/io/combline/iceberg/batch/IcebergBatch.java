package io.combline.iceberg.batch;

import io.combline.changes.TableDelivery;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.iceberg.catalog.IcebergSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.catalog.TableIdentifier;

/** Takes a source's Iceberg tables to one commit of its storage. */
public final class IcebergBatch {
  private IcebergBatch() {}

  /** Returns the name that a published table has in the catalog. */
  public static TableIdentifier nameOf(IcebergSettings settings, Table table) {
    PublishedName published = Objects.requireNonNull(table.publishedName());
    return TableIdentifier.of(settings.prefix() + published.database(), published.table());
  }

  /**
   * @param completeThroughMillis the batch's state has every transaction before this time
   */
  public static TargetProgress run(
      BatchScope batch, PendingUpkeep upkeep, long completeThroughMillis) {
    PositionTable positions = new PositionTable(batch);
    List<TableUpdate> updates =
        TableDelivery.select(batch.settings().target(), batch.state()).stream()
            .map(
                one ->
                    new TableUpdate(
                        batch, positions, upkeep, one, nameOf(batch.settings(), one.table())))
            .toList();
    MisplacedTables misplaced = new MisplacedTables(batch, updates);
    misplaced.rename();
    updates.forEach(TableUpdate::run);
    updates.forEach(TableUpdate::sweep);

    List<TablePosition> rows = new ArrayList<>();
    Map<Long, TargetProgress.TableProgress> progress = new HashMap<>();
    Set<String> uuidsInUse = new HashSet<>();
    for (TableUpdate update : updates) {
      TablePosition row = update.position(completeThroughMillis);
      rows.add(row);
      if (update.isDone()) {
        uuidsInUse.add(row.details().uuid());
      }
      if (update.isLive()) {
        progress.put(update.table().id(), update.progress(row));
      }
    }
    long conflicts =
        positions.conflicts() + updates.stream().filter(TableUpdate::undidWrite).count();
    positions.write(rows, conflicts);

    // Only now may anything go that the last batch's rows name.
    List<TargetProgress.Leftover> leftovers = new ArrayList<>(misplaced.dropUnused(uuidsInUse));
    for (TableUpdate update : updates) {
      update
          .maintain()
          .ifPresent(
              cause ->
                  leftovers.add(
                      new TargetProgress.Leftover(
                          update.name().toString(), cause, batch.startMillis())));
    }
    return new TargetProgress(
        batch.state().commit(), batch.state().seqno(), conflicts, progress, leftovers);
  }
}
