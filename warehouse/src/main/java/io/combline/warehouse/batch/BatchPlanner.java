package io.combline.warehouse.batch;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.DroppedTable;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetNames;
import io.combline.warehouse.offsets.OffsetTable;
import io.combline.warehouse.offsets.TableRecord;
import io.combline.warehouse.table.SchemaBatch;
import io.combline.warehouse.table.TargetTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Opens the schemas that have tables of the source or have had some, and makes a job for each
 * table.
 */
final class BatchPlanner {
  /**
   * Follows the source's name in the name of the schema for dropped tables that nobody may read.
   */
  private static final String HIDDEN_SUFFIX = "__hidden";

  private static final Logger LOG = LoggerFactory.getLogger(BatchPlanner.class);

  private final BatchContext context;
  private final WarehouseConnection connection;
  private final WarehouseDialect dialect;

  /**
   * The tables that the server had at the start, in each schema whose name begins with the
   * source's.
   */
  private final Map<String, Set<String>> present;

  private final Map<String, SchemaBatch> opened = new TreeMap<>();

  BatchPlanner(BatchContext context) {
    this.context = context;
    this.connection = context.connection();
    this.dialect = context.dialect();
    this.present =
        connection.tables(dialect.schemaName(context.source() + "_").replace("_", "\\_") + "%");
  }

  BatchPlan plan() {
    SourceState state = context.state();
    List<Table> published =
        state.sourceTables().stream()
            .filter(table -> table.publishedName() != null)
            .filter(context::selects)
            .toList();
    refuseReplicationLoop(published.stream().map(this::schemaNameOf).collect(Collectors.toSet()));
    published.forEach(table -> open(schemaNameOf(table)));
    if (state.hasHadTables()) {
      openFormerSchemas();
    }

    Map<Long, TargetTable> byTableId = new HashMap<>();
    opened.values().stream()
        .flatMap(SchemaBatch::tables)
        .forEach(table -> byTableId.put(table.loaded().tableId(), table));
    List<TableJob> jobs = new ArrayList<>();
    for (Table table : published) {
      jobs.add(new TableJob(context, table, null, destinationOf(table), byTableId.get(table.id())));
    }
    for (DroppedTable dropped : state.dropped().values()) {
      TargetTable withRows = byTableId.get(dropped.table().id());
      if (withRows != null && context.selects(dropped.table())) {
        jobs.add(jobOfDropped(dropped, withRows));
      }
    }
    for (Table table : state.droppedAndSourceTables()) {
      TargetTable withRows = byTableId.get(table.id());
      if (withRows != null && !context.selects(table) && keepsRows(table, withRows)) {
        DroppedTable hidden =
            new DroppedTable(table.withPublishedName(null), 0, TableOutcome.NOT_SELECTED);
        jobs.add(jobOfDropped(hidden, withRows));
        if (!withRows.loaded().dropped()) {
          LOG.warn(
              "{}: {} is not selected for the target {} any more, so it moves to the schema {} there.",
              context.source(),
              table.name(),
              context.settings().name(),
              context.source() + HIDDEN_SUFFIX);
        }
      }
    }
    followRevokes();
    return new BatchPlan(List.copyOf(opened.values()), jobs);
  }

  /**
   * Whether the rows of a table that the target no longer selects may stay. They take no more
   * changes, so they must go if a column may have become private since.
   */
  private boolean keepsRows(Table table, TargetTable withRows) {
    TableFileSet served = table.served();
    TableRecord record = withRows.record();
    boolean expired =
        TableOutcome.NOT_SELECTED.equals(record.reason())
            && context.budget().batchStartMillis() - record.behindSinceMillis()
                >= context.settings().target().keepDropped().toMillis();
    return !expired
        && served != null
        && (served.schema().declared() == null
            || served.newest().number() == withRows.loaded().version());
  }

  private void openFormerSchemas() {
    present.forEach(
        (schema, names) -> {
          if (names.contains(TargetNames.POSITION_TABLE)
              && !opened.containsKey(schema)
              && hasRecords(schema)) {
            open(schema);
          }
        });
  }

  /**
   * The query may fail, since the schema may be closed to us and belong to a source whose name
   * starts like this one's.
   */
  private boolean hasRecords(String schema) {
    Map<String, TableRecord> records = new HashMap<>();
    connection.commit();
    connection.tryStep(
        () -> records.putAll(OffsetTable.readRecords(connection, schema, context.source())));
    return !records.isEmpty();
  }

  /** A role that has lost the use of a schema loses that of its dropped tables' schema too. */
  private void followRevokes() {
    for (String schema : present.keySet()) {
      SchemaBatch ofDropped = opened.get(dialect.schemaName(schema + NameRule.DROPPED_SUFFIX));
      if (ofDropped != null) {
        connection
            .tryStep(() -> context.access().closeLike(ofDropped, schema))
            .ifPresent(
                cause ->
                    LOG.warn(
                        "{}: cannot revoke the use of {}. {}",
                        context.source(),
                        ofDropped.name(),
                        cause));
        connection.commit();
      }
    }
  }

  private TableJob jobOfDropped(DroppedTable dropped, TargetTable withRows) {
    boolean hidden = dropped.table().publishedName() == null;
    Table table =
        hidden ? dropped.table().withPublishedName(hiddenName(dropped, withRows)) : dropped.table();
    boolean schemaIsNew =
        !present.containsKey(schemaNameOf(table)) && !opened.containsKey(schemaNameOf(table));
    Optional<String> failure =
        connection.tryStep(
            () -> {
              SchemaBatch schema = open(schemaNameOf(table));
              // Only a new schema is opened to readers. After that, its administrator decides who
              // may use it.
              if (schemaIsNew && !hidden) {
                context.access().openLike(schema, withRows.schema().name());
                connection.commit();
              }
            });
    // If the schema cannot be made, the table must still give up its live name.
    TargetTable destination =
        failure.isEmpty()
            ? destinationOf(table)
            : withRows.schema().table(TargetNames.WORK_PREFIX + "dropped_" + table.id());
    TableJob job = new TableJob(context, table, dropped, destination, withRows);
    failure.ifPresent(job::fail);
    return job;
  }

  /**
   * Names a dropped table that nobody may read. Its columns keep the names that they have in the
   * target.
   */
  private PublishedName hiddenName(DroppedTable dropped, TargetTable withRows) {
    Map<Integer, String> namesById = new HashMap<>();
    withRows.record().columns().stream()
        .filter(column -> !column.raw())
        .forEach(column -> namesById.put(column.columnId(), column.name()));
    boolean sameIds = withRows.loaded().origin() == dropped.fileSet().origin();
    Map<String, String> columns = new HashMap<>();
    for (Column column : dropped.fileSet().schema().columns()) {
      columns.put(
          column.name(),
          sameIds ? namesById.getOrDefault(column.id(), column.name()) : column.name());
    }
    String stem = dropped.table().name().table().replaceAll("\\W", "_");
    return new PublishedName(
        context.source() + HIDDEN_SUFFIX, stem + "_" + dropped.table().id(), columns);
  }

  private String schemaNameOf(Table table) {
    return dialect.schemaName(Objects.requireNonNull(table.publishedName()).database());
  }

  private TargetTable destinationOf(Table table) {
    return open(schemaNameOf(table))
        .table(TargetNames.tableName(Objects.requireNonNull(table.publishedName()).table()));
  }

  private SchemaBatch open(String name) {
    return opened.computeIfAbsent(
        name,
        unused -> {
          if (!present.containsKey(name)) {
            connection.execute(dialect.createSchema(name));
          }
          OffsetTable offsets =
              new OffsetTable(
                  connection,
                  context.offset(),
                  name,
                  present.getOrDefault(name, Set.of()),
                  context.memory().parsedRecords);
          SchemaBatch schema = new SchemaBatch(connection, context.source(), name, offsets);
          context.access().protectConflicts(schema);
          connection.commit();
          return schema;
        });
  }

  private void refuseReplicationLoop(Set<String> schemas) {
    for (Table table : context.state().sourceTables()) {
      if (table.name().table().equals(TargetNames.POSITION_TABLE)
          && schemas.contains(table.name().schema())) {
        throw ComblineException.check(
            "The source copies %s, which the target writes, so each copy would be copied again.\nAdd \"%1$s.*\" to the source's exclude."
                .formatted(table.name().schema()));
      }
    }
  }
}
