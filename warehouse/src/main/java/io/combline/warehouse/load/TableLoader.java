package io.combline.warehouse.load;

import io.combline.changes.NetChanges;
import io.combline.changes.StoredCommit;
import io.combline.changes.StoredTable;
import io.combline.core.model.Column;
import io.combline.core.model.PublishedName;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TypedRow;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.table.SchemaBatch;
import io.combline.warehouse.table.TargetTable;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads one table from storage into the warehouse's work tables, and learns meanwhile which columns
 * need a raw column.
 */
public final class TableLoader implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableLoader.class);

  private final SchemaBatch in;
  private final WarehouseDialect dialect;
  private final Table table;
  private final TableFileSet fileSet;
  private final PublishedName published;
  private final StoredTable stored;
  private final Set<Integer> rawColumnIds = new HashSet<>();

  /** This is null until the first change is read, so that an unchanged table costs nothing. */
  private @Nullable NetChanges changes;

  /**
   * @param in the schema of the work tables
   */
  public TableLoader(SchemaBatch in, StoredCommit commit, Table table) {
    this.in = in;
    this.dialect = in.connection().dialect();
    this.table = table;
    this.fileSet = Objects.requireNonNull(table.served());
    this.published = Objects.requireNonNull(table.publishedName());
    this.stored = commit.table(table.id(), fileSet);
  }

  /** Reads the changes after a commit. Returns false if storage no longer has them all. */
  public boolean readChangesAfter(long commit) {
    return stored.readStagedAfter(commit, this::addChange);
  }

  public boolean hasChanges() {
    return changes != null;
  }

  /** Returns the schema that holds the rows that have been read so far. */
  public TargetTableSchema schema() {
    return dialect.tableSchema(fileSet.schema(), published, rawColumnIds);
  }

  /**
   * Returns the schema that also holds the rows of a table with these columns, including the
   * defaults of columns that it lacks.
   */
  public TargetTableSchema schemaKeepingRows(List<TargetColumn> present) {
    present.stream()
        .filter(TargetColumn::raw)
        .map(TargetColumn::columnId)
        .forEach(rawColumnIds::add);
    Set<Integer> presentIds =
        present.stream().map(TargetColumn::columnId).collect(Collectors.toSet());
    noteRawValues(
        fileSet.schema().columns().stream()
            .map(column -> presentIds.contains(column.id()) ? null : column.fillValue())
            .toArray());
    return schema();
  }

  /**
   * Reads every change that is not in the base, and loads the base into a new table, which it
   * returns.
   *
   * @param present the columns of the table whose rows these will replace
   */
  public TargetTable loadBase(
      List<TargetColumn> present, Function<TargetTableSchema, TargetTable> newTable) {
    // A raw column stays even if no value needs it any more, since users' views may have it.
    Set<String> names = present.stream().map(TargetColumn::name).collect(Collectors.toSet());
    for (Column column : fileSet.schema().columns()) {
      String rawName =
          dialect.rawColumnName(Objects.requireNonNull(published.columns().get(column.name())));
      if (fileSet.rawColumns().contains(column.id()) || names.contains(rawName)) {
        rawColumnIds.add(column.id());
      }
    }
    stored.readStaged(this::addChange);
    return tryLoadBase(newTable).or(() -> tryLoadBase(newTable)).orElseThrow();
  }

  /**
   * Returns nothing if the new table lacked some raw columns. It then reads on to find them all, so
   * a second try succeeds.
   */
  private Optional<TargetTable> tryLoadBase(Function<TargetTableSchema, TargetTable> newTable) {
    TargetTableSchema schema = schema();
    TargetTable into = newTable.apply(schema);
    String sql =
        dialect.bulkLoad(
            into.qualified(), List.of(), schema, column -> dialect.quote(column.name()));
    int known = rawColumnIds.size();
    try (BulkLoader loader =
        new BulkLoader(dialect, schema, () -> in.connection().startLoad(sql))) {
      stored.readBase(
          row -> {
            noteRawValues(row.values());
            if (rawColumnIds.size() == known) {
              loader.add("", row.values());
            }
          });
      if (rawColumnIds.size() > known) {
        return Optional.empty();
      }
      loader.finish();
    }
    into.analyze();
    return Optional.of(into);
  }

  /** Loads the changes that have been read. Returns null if there are none. */
  public @Nullable ChangeTable loadChanges(TargetTableSchema schema) {
    return changes == null ? null : ChangeTable.load(in, schema, changes);
  }

  private void addChange(TypedRow line) {
    noteRawValues(line.values());
    if (changes == null) {
      changes = new NetChanges(fileSet.schema());
    }
    changes.add(line);
  }

  private void noteRawValues(@Nullable Object[] values) {
    for (int i = 0; i < values.length; i++) {
      Object value = values[i];
      if (value != null && !dialect.holds(value)) {
        rawColumnIds.add(fileSet.schema().columns().get(i).id());
      }
    }
  }

  public void warnOfNewRawColumns(TargetTableSchema schema, List<TargetColumn> before) {
    for (TargetColumn column : schema.columns()) {
      if (column.raw() && before.stream().noneMatch(old -> old.name().equals(column.name()))) {
        LOG.warn(
            "{}: {} has values that {} cannot hold. They are in its column {}.",
            in.source(),
            table.name(),
            dialect.name(),
            column.name());
      }
    }
  }

  @Override
  public void close() {
    if (changes != null) {
      changes.close();
    }
  }
}
