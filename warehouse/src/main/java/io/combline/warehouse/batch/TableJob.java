package io.combline.warehouse.batch;

import io.combline.core.model.DroppedTable;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetProgress.Wait;
import io.combline.core.util.Clock;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.load.ChangeTable;
import io.combline.warehouse.migration.SchemaMigration;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.offsets.LoadedVersion;
import io.combline.warehouse.offsets.TableRecord;
import io.combline.warehouse.table.SchemaBatch;
import io.combline.warehouse.table.TargetTable;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One source table's part in a batch. The batch calls {@link #prepare}, {@link #apply}, {@link
 * #recordApplied} and {@link #recordStatus}, in that order. The rows go into the job's table under
 * whatever name that has, and {@link TableRenamer} gives it the right name afterwards. How it all
 * went is in a {@link TableOutcome}.
 */
final class TableJob {
  private static final Logger LOG = LoggerFactory.getLogger(TableJob.class);

  private final BatchContext context;
  private final WarehouseConnection connection;
  private final Table table;
  private final @Nullable DroppedTable dropped;

  /** The name that the table should have when the batch ends. */
  private final TargetTable destination;

  private final TableOutcome outcome;

  /** The table that this job fills. It is null until the first load has made one. */
  private @Nullable TargetTable filled;

  /**
   * The table that still has this job's rows, while the job has inherited another and not yet
   * filled it.
   */
  private @Nullable TargetTable donor;

  private @Nullable PreparedChange prepared;
  private List<TargetColumn> columns = List.of();
  private boolean created;

  private ChangeTable.Applied applied = new ChangeTable.Applied(0, 0);
  private Duration spent = Duration.ZERO;

  /**
   * @param dropped is null for a live table
   * @param withRows a table that has this source table's rows, if there is one
   */
  TableJob(
      BatchContext context,
      Table table,
      @Nullable DroppedTable dropped,
      TargetTable destination,
      @Nullable TargetTable withRows) {
    this.context = context;
    this.connection = context.connection();
    this.table = table;
    this.dropped = dropped;
    this.destination = destination;
    this.outcome = new TableOutcome(context, table, dropped, destination);
    this.filled = destination.record().hasRowsOf(table.id()) ? destination : withRows;
  }

  Table table() {
    return table;
  }

  TargetTable destination() {
    return destination;
  }

  Optional<TargetTable> filledTable() {
    return Optional.ofNullable(filled);
  }

  /** Returns the schema in which this job changes rows. */
  SchemaBatch schema() {
    return filledTable().orElse(destination).schema();
  }

  Stream<TargetTable> tablesInUse() {
    return Stream.concat(Stream.ofNullable(filled), Stream.ofNullable(donor));
  }

  boolean isLive() {
    return dropped == null;
  }

  /** Whether this is a dropped table that nobody may read. */
  boolean isHidden() {
    return dropped != null && dropped.table().publishedName() == null;
  }

  boolean isInPlace() {
    return destination.equals(filled);
  }

  /** Whether this batch has made the job's table. */
  boolean isCreated() {
    return created;
  }

  boolean hasFailed() {
    return outcome.hasFailed();
  }

  boolean hasRowsIn(TargetTable other) {
    return tablesInUse().anyMatch(other::equals) && other.record().hasRowsOf(table.id());
  }

  boolean fillsTableWithItsRows() {
    return filled != null && hasRowsIn(filled);
  }

  private Optional<TargetTable> tableWithRows() {
    return tablesInUse().filter(this::hasRowsIn).findFirst();
  }

  /** A live table whose columns are unknown may be half filled, and so must not get its name. */
  boolean shouldMove() {
    return !isInPlace()
        && fillsTableWithItsRows()
        && !outcome.isPaused()
        && (!isLive() || !filledTable().orElseThrow().record().columns().isEmpty());
  }

  /**
   * Returns the name in the source whose next table inherits this dropped one's table, or null if
   * none does.
   */
  @Nullable TableName inheritableName() {
    if (isLive() || filled == null) {
      return null;
    }
    return filled.loaded().dropped() ? filled.loaded().sourceName() : table.name();
  }

  /** Returns the {@link LoadedVersion#sourceName} that the job's table should have. */
  @Nullable TableName sourceName() {
    return isLive() ? table.name() : inheritableName();
  }

  void inherit(TargetTable predecessor) {
    donor = filled;
    filled = predecessor;
  }

  void movedTo(TargetTable newName) {
    filled = newName;
  }

  /**
   * Before a dropped table leaves its schema, closes the new one to the roles that could not reach
   * the table.
   */
  void restrictDestinationSchema() {
    if (destination.schema().equals(schema())) {
      return;
    }
    if (isHidden()) {
      context.access().closeToAll(destination.schema());
    } else if (!isLive() && !filledTable().orElseThrow().loaded().dropped()) {
      context.access().closeLike(destination.schema(), schema().name());
    }
  }

  private TableFileSet fileSet() {
    return Objects.requireNonNull(table.served());
  }

  /**
   * Runs a step outside the batch's transaction. Returns false if it fails, which makes the table
   * stale.
   */
  boolean tryStep(Runnable step) {
    return attempt(connection::tryStep, step);
  }

  /** Runs a step with DDL. Returns false if it fails, which makes the table stale. */
  boolean tryDdl(Runnable step) {
    return attempt(connection::tryDdl, step);
  }

  private boolean attempt(Function<Runnable, Optional<String>> runner, Runnable step) {
    Clock clock = context.budget().clock();
    long began = clock.nanos();
    Optional<String> cause = runner.apply(step);
    spent = spent.plus(clock.since(began));
    if (cause.isPresent()) {
      context.budget().failed(table.id(), spent);
      fail(cause.get());
    }
    return cause.isEmpty();
  }

  void fail(String cause) {
    // The engine logs the failures of live tables.
    if (!isLive() && !cause.equals(filledTable().orElse(destination).record().reason())) {
      LOG.warn("{}: the dropped table {} is stale: {}", context.source(), table.name(), cause);
    }
    outcome.fail(cause);
    prepared = null;
  }

  /** Does all that can be done before the batch's transaction. */
  void prepare() {
    if (table.served() == null || hasFailed() || !context.selects(table)) {
      return;
    }
    if (fileSet().damage() != null) {
      fail("Its files in storage are damaged: " + fileSet().damage());
    } else if (!outcome.repeatFailureIfPaused()) {
      tryStep(this::prepareChangesOrLoad);
    }
  }

  private void prepareChangesOrLoad() {
    destination.requireNotForeign();
    if (donor != null) {
      donor.requireNoAccessPolicy();
      context.access().requireNoNewReaders(donor, filledTable().orElseThrow());
      // The comparison may have locked both tables.
      connection.commit();
    }
    TablePreparer preparer = new TablePreparer(context, table);
    prepared =
        tableWithRows()
            .filter(withRows -> withRows.loaded().origin() == fileSet().origin())
            .flatMap(withRows -> preparer.prepareChanges(withRows, filledTable().orElseThrow()))
            .orElse(null);
    if (prepared == null) {
      prepareLoad(preparer);
    }
    if (prepared != null) {
      columns = prepared.columns();
    }
    connection.commit();
  }

  private void prepareLoad(TablePreparer preparer) {
    if (fileSet().lacksRows()) {
      outcome.waitFor(Wait.NEW_COPY);
    } else if (isLive() && !context.budget().tryStartLoad()) {
      // A dropped table never waits, since the engine would start no batch for its sake.
      outcome.waitFor(Wait.NEXT_BATCH);
    } else {
      created = filled == null;
      prepared =
          filled == null ? preparer.prepareFirstLoad(destination) : preparer.prepareReload(filled);
    }
  }

  /** Whether {@link #apply} has anything to do. */
  boolean changesRows() {
    return prepared != null && (prepared.changes() != null || prepared.migration() != null);
  }

  /** Returns the commit up to which the job's table had every change when the batch began. */
  long appliedCommit() {
    return filledTable().orElse(destination).record().commit();
  }

  /** Leaves the prepared work to the next batch. */
  void postpone() {
    outcome.waitFor(Wait.NEXT_BATCH);
    prepared = null;
  }

  /**
   * Changes the rows within the batch's transaction. Returns false if that fails. It may be called
   * again after a rollback.
   */
  boolean apply() {
    PreparedChange work = prepared;
    return work == null || !changesRows() || attempt(connection::tryInSavepoint, () -> apply(work));
  }

  private void apply(PreparedChange work) {
    filledTable().ifPresent(TargetTable::requireNoCascade);
    SchemaMigration migration = work.migration();
    TargetTable replacement = work.replacement();
    if (replacement != null) {
      applyChanges(work, replacement);
      if (migration != null && migration.replacesInTransaction()) {
        columns = migration.replaceRows(filledTable().orElseThrow(), replacement, this::hide);
      }
      return;
    }
    TargetTable target = filledTable().orElseThrow();
    if (migration != null) {
      columns = migration.keepRows(target);
    }
    context.access().withAllRows(target.qualified(), () -> applyChanges(work, target));
  }

  private void applyChanges(PreparedChange work, TargetTable into) {
    ChangeTable changes = work.changes();
    if (changes != null) {
      Optional<String> shownName =
          work.overlapsCopy()
              ? Optional.empty()
              : Optional.of(filledTable().orElse(destination).name());
      connection.deferringConstraints(() -> applied = changes.applyTo(into, shownName));
    }
  }

  /**
   * Puts the applied rows into the table's record. It runs once no other table's failure can roll
   * them back.
   */
  void recordApplied() {
    PreparedChange work = prepared;
    if (work == null) {
      return;
    }
    schema().countConflicts(applied.conflicts());
    if (!work.replacesAfterCommit()) {
      recordRows(work);
    }
  }

  /** Gives the table its new columns and rows, if the batch's transaction could not. */
  void replaceAfterCommit() {
    PreparedChange work = prepared;
    if (work == null || !work.replacesAfterCommit()) {
      return;
    }
    tryDdl(
        () -> {
          columns =
              Objects.requireNonNull(work.migration())
                  .replaceRows(
                      filledTable().orElseThrow(),
                      Objects.requireNonNull(work.replacement()),
                      this::hide);
          recordRows(work);
          schema().offsets().commit();
        });
  }

  /** Gives the table a work name, so that its readers find no table rather than an empty one. */
  private TargetTable hide() {
    TargetTable visible = filledTable().orElseThrow();
    TargetTable hidden = visible.schema().newWorkName();
    visible.put(visible.loaded().withSourceName(sourceName(), !isLive()));
    visible.moveTo(hidden);
    filled = hidden;
    return hidden;
  }

  private void recordRows(PreparedChange work) {
    TargetTable target = filledTable().orElseGet(() -> Objects.requireNonNull(work.replacement()));
    LoadedVersion old = target.record().loadedVersion().orElse(LoadedVersion.NOTHING);
    boolean changed = work.changes() != null || work.replacement() != null;
    long deadRows =
        work.replacement() != null && !created
            ? Vacuum.ALL_ROWS
            : old.deadRows() + applied.removedRows();
    LoadedVersion loaded =
        old.withColumns(columns)
            .withDeadRows(context.dialect().needsVacuum() ? deadRows : 0)
            .withRows(
                table.id(),
                fileSet().origin(),
                fileSet().newest().number(),
                changed ? connection.transactionId() : old.changedBy());
    target.put(
        TableRecord.empty(target.name(), context.state().commit())
            .with(isLive() ? loaded.withSourceName(table.name(), false) : loaded));
    if (donor != null) {
      donor.put(donor.loaded().orphaned().withSourceName(null, false));
    }
    filled = target;
    donor = null;
    prepared = null;
    outcome.caughtUp();
  }

  /**
   * Puts the table's state and its reason into the records. It may be called again after the
   * renames.
   */
  void recordStatus() {
    TargetTable actual = tableWithRows().or(this::filledTable).orElse(destination);
    TableRecord status = outcome.status(actual);
    if (hasRowsIn(actual) || isInPlace()) {
      actual.put(status);
    }
    // Users look the state up under the destination's name, wherever the rows are.
    if (!destination.isManaged()) {
      destination.put(status.with(null));
    } else if (isInPlace() && !actual.equals(destination)) {
      destination.put(status.with(destination.loaded()));
    }
  }

  /**
   * Reports a dropped table that could not be moved, and so can still be read under its old name.
   */
  Optional<TargetProgress.Leftover> leftover() {
    return isLive() || isInPlace() || !hasFailed()
        ? Optional.empty()
        : Optional.of(outcome.leftover(filledTable().orElseThrow()));
  }

  TargetProgress.TableProgress progress() {
    return outcome.progress(tableWithRows().map(withRows -> withRows.loaded().version()).orElse(0));
  }
}
