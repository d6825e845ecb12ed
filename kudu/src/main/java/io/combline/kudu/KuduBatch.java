package io.combline.kudu;

import io.combline.changes.StoredCommit;
import io.combline.changes.TableDelivery;
import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetProgress.TableProgress;
import io.combline.core.util.Bugs;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kudu.client.KuduException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes a source's tables in Kudu to one committed state. */
final class KuduBatch {
  private static final Logger LOG = LoggerFactory.getLogger(KuduBatch.class);

  private final KuduTarget target;
  private final KuduConnection kudu;
  private final KuduCatalog catalog;
  private final SourceState state;
  private final StoredCommit commit;
  private final long completeThroughMillis;

  /** The tables that are up to date, by their ids. */
  private final Map<Long, KuduPosition.Loaded> done = new HashMap<>();

  private interface Step {
    void run() throws KuduException;
  }

  KuduBatch(KuduTarget target, KuduConnection kudu, SourceState state, long completeThroughMillis)
      throws KuduException {
    this.target = target;
    this.kudu = kudu;
    this.catalog = target.catalog(kudu);
    this.state = state;
    this.commit = target.storage().at(state);
    this.completeThroughMillis = completeThroughMillis;
  }

  TargetProgress run() throws KuduException {
    KuduPositionTable positions = new KuduPositionTable(kudu, catalog);
    KuduPosition from = target.begin(state, positions.highestCommit());
    kudu.writeAfter(from.snapshotMicros());
    List<TableDelivery> deliveries = TableDelivery.select(target.settings(), state);
    Map<Long, KuduPosition.Loaded> loaded = new HashMap<>();
    try (KuduCheckpoint checkpoint = target.checkpoint(from)) {
      Consumer<String> beforeWrite =
          kuduId -> {
            target.throwIfCancelled();
            checkpoint.beforeWrite(kuduId);
          };
      for (TableDelivery delivery : deliveries) {
        write(delivery, from.tables().get(delivery.table().id()), beforeWrite);
      }
      long micros = kudu.markSnapshot();
      for (TableDelivery delivery : deliveries) {
        Table table = delivery.table();
        KuduPosition.Loaded result = done.get(table.id());
        KuduPosition.Loaded old = from.tables().get(table.id());
        if (result != null && attempt(delivery, () -> giveName(result, beforeWrite))) {
          loaded.put(table.id(), result.at(micros));
        } else if (old != null) {
          loaded.put(table.id(), old);
        }
      }
      checkpoint.finish(micros, loaded);
    }
    List<KuduPositionTable.Row> rows = new ArrayList<>();
    Map<Long, TableProgress> progress = new HashMap<>();
    for (TableDelivery delivery : deliveries) {
      long id = delivery.table().id();
      KuduPositionTable.Row row =
          new KuduPositionTable.Row(
              target.definition().nameOf(delivery.table()),
              delivery.state(),
              delivery.reason(),
              loaded.get(id));
      rows.add(row);
      if (delivery.isLive()) {
        progress.put(id, progressOf(delivery, row));
      }
    }
    positions.replace(rows);
    target.knownColumns().keySet().retainAll(catalog.ids());
    return new TargetProgress(
        state.commit(), state.seqno(), 0, progress, dropUnused(rows, positions.id()));
  }

  private void write(
      TableDelivery delivery, KuduPosition.@Nullable Loaded old, Consumer<String> beforeWrite) {
    target.throwIfCancelled();
    Table table = delivery.table();
    if (delivery.canStart()) {
      target.pauseOf(table.id()).ifPresent(delivery::fail);
    }
    if (!delivery.canStart()) {
      return;
    }
    attempt(
        delivery,
        () -> {
          String name = target.definition().nameOf(table);
          if (old == null || !catalog.idOf(name).equals(Optional.of(old.shape().kuduId()))) {
            catalog.requireFreeOrOurs(name);
          }
          KuduTableJob job = new KuduTableJob(kudu, catalog, table, commit, beforeWrite);
          Optional<KuduPosition.Shape> updated =
              old == null ? Optional.empty() : job.update(old, target.knownColumns());
          if (updated.isPresent() || delivery.mayLoad(target.budget())) {
            done.put(
                table.id(),
                new KuduPosition.Loaded(
                    name,
                    updated.isPresent() ? updated.get() : job.load(),
                    table.requireServed().newest().number(),
                    state.commit(),
                    state.seqno(),
                    0,
                    delivery.isLive() ? table.completeThroughMillis(completeThroughMillis) : 0));
          }
        });
  }

  private void giveName(KuduPosition.Loaded table, Consumer<String> beforeWrite)
      throws KuduException {
    String kuduId = table.shape().kuduId();
    if (!catalog.idOf(table.name()).equals(Optional.of(kuduId))) {
      beforeWrite.accept(kuduId);
      catalog.rename(kuduId, table.name());
    }
  }

  /** Returns whether a table's step has worked. Throws if the whole batch must fail. */
  private boolean attempt(TableDelivery delivery, Step step) {
    Table table = delivery.table();
    long began = target.budget().clock().nanos();
    Optional<String> failure = failureOf(table.label(), step);
    failure.ifPresent(
        cause -> {
          done.remove(table.id());
          delivery.fail(cause);
          target.failed(table.id(), cause, target.budget().clock().since(began));
        });
    return failure.isEmpty();
  }

  private Optional<String> failureOf(String table, Step step) {
    ComblineException failure;
    try {
      step.run();
      return Optional.empty();
    } catch (KuduException e) {
      failure = kudu.failure(e.getStatus());
    } catch (RuntimeException | OutOfMemoryError e) {
      failure = Bugs.report(LOG::error, target.source(), "writing " + table + " to Kudu", e);
    }
    if (TableDelivery.isOutage(failure)) {
      throw failure;
    }
    return Optional.of(String.valueOf(failure.getMessage()));
  }

  private TableProgress progressOf(TableDelivery delivery, KuduPositionTable.Row row) {
    long since =
        delivery.behindSinceMillis(
            target.lastProgress().behindSinceMillis(delivery.table().id()),
            target.budget().batchStartMillis());
    KuduPosition.Loaded loaded = row.loaded();
    return loaded == null
        ? delivery.progress(row.name(), 0, 0, since)
        : delivery.progress(row.name(), loaded.version(), loaded.commit(), since);
  }

  /** Drops the source's tables that no row needs, and returns those that stay nonetheless. */
  private List<TargetProgress.Leftover> dropUnused(
      List<KuduPositionTable.Row> rows, String positionsId) {
    if (!state.hasHadTables()) {
      return List.of();
    }
    Set<String> unused = new HashSet<>(catalog.ids());
    unused.remove(positionsId);
    for (KuduPositionTable.Row row : rows) {
      catalog.idOf(row.name()).ifPresent(unused::remove);
      if (row.loaded() != null) {
        unused.remove(row.loaded().shape().kuduId());
      }
    }
    List<TargetProgress.Leftover> leftovers = new ArrayList<>();
    for (String id : unused) {
      String name = catalog.nameOf(id).orElseThrow();
      failureOf(name, () -> catalog.dropIfOurs(id))
          .ifPresent(
              cause ->
                  leftovers.add(
                      new TargetProgress.Leftover(
                          name,
                          "It cannot be dropped. " + cause,
                          target.budget().batchStartMillis())));
    }
    return leftovers;
  }
}
