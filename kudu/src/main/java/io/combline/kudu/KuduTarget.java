package io.combline.kudu;

import io.combline.changes.LoadBudget;
import io.combline.changes.StoredPosition;
import io.combline.changes.StoredSource;
import io.combline.changes.output.OutputColumn;
import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.OtherColumnsException;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Target;
import io.combline.core.spi.TextValues;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kudu.Schema;
import org.apache.kudu.client.KuduException;
import org.apache.kudu.client.KuduTable;
import org.apache.kudu.client.RowResult;
import org.jspecify.annotations.Nullable;

/** A Kudu cluster, as the target of one source. It has what lasts from one batch to the next. */
final class KuduTarget implements Target {
  private final KuduDefinition definition;
  private final String source;
  private final StoredSource storage;
  private final StoredPosition<KuduPosition> stored;
  private final LoadBudget budget;
  private final Map<Long, String> lastFailures = new HashMap<>();
  private final Map<String, List<OutputColumn>> knownColumns = new HashMap<>();
  private TargetProgress lastProgress = TargetProgress.none(0);
  private volatile boolean cancelled;

  KuduTarget(KuduDefinition definition, String source, StoredSource storage) {
    this.definition = definition;
    this.source = source;
    this.storage = storage;
    this.stored = storage.positionOf(definition.settings().name(), KuduPosition.class);
    this.budget = new LoadBudget(storage.clock());
  }

  @Override
  public TargetSettings settings() {
    return definition.settings();
  }

  @Override
  public TargetProgress deliver(
      SourceState state, long completeThroughMillis, boolean retryFailedTables) {
    cancelled = false;
    budget.startBatch(retryFailedTables);
    lastProgress =
        KuduConnection.with(
            definition, kudu -> new KuduBatch(this, kudu, state, completeThroughMillis).run());
    return lastProgress;
  }

  /**
   * Returns the position from which a batch starts, with that batch's commit.
   *
   * @param commitInKudu the newest one that Kudu's own record names
   */
  KuduPosition begin(SourceState state, long commitInKudu) {
    KuduPosition position = stored.load().orElse(KuduPosition.START);
    // Storage that was restored from a backup is behind Kudu, or has lost the commit.
    boolean follows =
        position.commit() >= commitInKudu
            && storage.commits().leadsTo(position.commit(), position.attempt(), state);
    return (follows ? position : position.withOutdated(id -> true))
        .begunAt(state.commit(), storage.commits().attemptOf(state.commit()).orElse(""));
  }

  KuduCheckpoint checkpoint(KuduPosition begun) {
    return new KuduCheckpoint(stored, begun);
  }

  KuduCatalog catalog(KuduConnection kudu) throws KuduException {
    return new KuduCatalog(kudu, definition.prefix() + source, storage.location().toString());
  }

  /** Kudu keeps a deleted row for its snapshots, so only a new table is rid of it. */
  @Override
  public boolean purgeInNextBatch(Set<Long> tableIds) {
    stored
        .load()
        .ifPresent(
            position -> {
              Set<String> kuduIds =
                  tableIds.stream()
                      .flatMap(id -> Stream.ofNullable(position.tables().get(id)))
                      .map(table -> table.shape().kuduId())
                      .collect(Collectors.toSet());
              stored.save(position.withOutdated(kuduIds::contains));
            });
    return true;
  }

  @Override
  public void read(Table table, RowSink sink) {
    KuduConnection.with(
        definition,
        kudu -> {
          KuduCatalog catalog = catalog(kudu);
          KuduTable present =
              catalog.open(
                  catalog
                      .idOf(definition.nameOf(table))
                      .orElseThrow(OtherColumnsException::inTarget));
          List<OutputColumn> columns = new KuduLayout(table).columns();
          if (!columns.stream().allMatch(column -> has(present.getSchema(), column))) {
            throw OtherColumnsException.inTarget();
          }
          List<Column> own = table.requireServed().schema().columns();
          KuduConnection.forEach(
              kudu.snapshotOf(present)
                  .setProjectedColumnNames(columns.stream().map(OutputColumn::name).toList()),
              row -> push(row, columns, own, sink));
          return present;
        });
  }

  private static boolean has(Schema schema, OutputColumn column) {
    return schema.hasColumn(column.name())
        && schema.getColumn(column.name()).getType()
            == KuduValues.column(column.name(), column.type()).build().getType();
  }

  private static void push(
      RowResult row, List<OutputColumn> columns, List<Column> own, RowSink sink) {
    // A raw column comes after its plain one, and so takes its place unless it is NULL.
    @Nullable String[] texts = new String[own.size()];
    for (int i = 0; i < columns.size(); i++) {
      if (!row.isNull(i)) {
        texts[columns.get(i).place()] = KuduValues.text(row, i);
      }
    }
    sink.beginInsert();
    for (int i = 0; i < texts.length; i++) {
      TextValues.push(own.get(i).type(), texts[i], sink);
    }
    sink.endRow();
  }

  @Override
  public void cancel() {
    cancelled = true;
  }

  void throwIfCancelled() {
    if (cancelled) {
      throw ComblineException.outside(
          "The batch for " + settings().name() + " was cancelled.", null);
    }
  }

  void failed(long tableId, String cause, Duration took) {
    lastFailures.put(tableId, cause);
    budget.failed(tableId, took);
  }

  /** Returns the cause of a table's last failure, while this batch should not try it again. */
  Optional<String> pauseOf(long tableId) {
    return Optional.ofNullable(lastFailures.get(tableId)).filter(cause -> budget.isPaused(tableId));
  }

  /** Returns the columns that this process has seen each table have, by Kudu's id of the table. */
  Map<String, List<OutputColumn>> knownColumns() {
    return knownColumns;
  }

  TargetProgress lastProgress() {
    return lastProgress;
  }

  KuduDefinition definition() {
    return definition;
  }

  String source() {
    return source;
  }

  StoredSource storage() {
    return storage;
  }

  LoadBudget budget() {
    return budget;
  }
}
