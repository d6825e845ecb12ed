package io.combline.iceberg.batch;

import io.combline.changes.LoadBudget;
import io.combline.changes.StoredCommit;
import io.combline.changes.StoredSource;
import io.combline.changes.StoredTable;
import io.combline.changes.TableDelivery;
import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.util.Bugs;
import io.combline.iceberg.catalog.CatalogConnection;
import io.combline.iceberg.catalog.IcebergSettings;
import io.combline.iceberg.table.StorageCommit;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.catalog.TableIdentifier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What all steps of one batch share. */
public final class BatchScope {
  private static final Logger LOG = LoggerFactory.getLogger(BatchScope.class);
  private static final Duration SWEEP_INTERVAL = Duration.ofDays(1);

  private final IcebergSettings settings;
  private final CatalogConnection catalog;
  private final String source;
  private final StoredSource storage;
  private final SourceState state;
  private final LoadBudget budget;
  private final StoredCommit stored;
  private final StorageCommit commit;
  private final Map<StorageCommit, Boolean> continued = new HashMap<>();

  public BatchScope(
      IcebergSettings settings,
      CatalogConnection catalog,
      String source,
      StoredSource storage,
      SourceState state,
      LoadBudget budget) {
    this.settings = settings;
    this.catalog = catalog;
    this.source = source;
    this.storage = storage;
    this.state = state;
    this.budget = budget;
    this.stored = storage.at(state);
    this.commit =
        new StorageCommit(
            state.identity(),
            state.commit(),
            storage.commits().attemptOf(state.commit()).orElse(""),
            state.seqno());
  }

  IcebergSettings settings() {
    return settings;
  }

  CatalogConnection catalog() {
    return catalog;
  }

  String source() {
    return source;
  }

  String owner() {
    return settings.ownerName(source);
  }

  String storageUri() {
    return storage.location().toString();
  }

  SourceState state() {
    return state;
  }

  LoadBudget budget() {
    return budget;
  }

  long startMillis() {
    return budget.batchStartMillis();
  }

  /** Returns the commit to which the batch takes the tables. */
  StorageCommit commit() {
    return commit;
  }

  StoredTable stored(Table table) {
    return stored.table(table.id(), table.requireServed());
  }

  /**
   * Whether this batch's state follows from a commit. Throws if that commit follows from this
   * state.
   */
  boolean continues(StorageCommit earlier) {
    return continued.computeIfAbsent(
        earlier,
        unused ->
            earlier.identity().equals(state.identity())
                && storage.commits().leadsTo(earlier.number(), earlier.attempt(), state));
  }

  boolean isSweepDue(long sweptAtMillis) {
    return startMillis() - sweptAtMillis >= SWEEP_INTERVAL.toMillis();
  }

  /** Loads a table that was there a moment ago. */
  BaseTable require(TableIdentifier name) {
    return catalog
        .load(name)
        .orElseThrow(
            () ->
                ComblineException.outside(
                    "Another process has dropped " + name + " meanwhile.", null));
  }

  /**
   * Returns why a step for one table has failed, if it has. Throws if the whole batch must fail.
   */
  Optional<String> tryStep(TableIdentifier name, Runnable step) {
    try {
      step.run();
      return Optional.empty();
    } catch (ComblineException e) {
      if (TableDelivery.isOutage(e)) {
        throw e;
      }
      return Optional.of(e.getMessage());
    } catch (RuntimeException | OutOfMemoryError | LinkageError e) {
      if (CatalogConnection.isBug(e) || Bugs.isOutOfMemory(e)) {
        return Optional.of(Bugs.report(LOG::error, source, "writing " + name, e).getMessage());
      }
      catalog.requireReachable();
      return Optional.of(catalog.describe(e));
    }
  }

  /** Runs a step without which the table is still right, and only logs its failure. */
  boolean tryUpkeep(TableIdentifier name, Runnable step) {
    Optional<String> failure = tryStep(name, step);
    failure.ifPresent(
        cause ->
            LOG.warn(
                "{}: cannot maintain {} in {}. {}", source, name, settings.target().name(), cause));
    return failure.isEmpty();
  }
}
