package io.combline.warehouse;

import io.combline.core.model.Column;
import io.combline.core.model.NameRule;
import io.combline.core.model.PublishedName;
import io.combline.core.model.StoredRow;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.hdfs.SchemaProjection;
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

/** Reads one table from storage, and learns meanwhile which of its columns need a raw field. */
final class TableRows implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableRows.class);

  private final Batch batch;
  private final Dialect dialect;
  private final Table table;
  private final TableFileSet fileSet;
  private final PublishedName publishedName;
  private final Set<Integer> rawColumns = new HashSet<>();
  private final Reducer changes;

  TableRows(Batch batch, Table table) {
    this.batch = batch;
    this.dialect = batch.session().dialect();
    this.table = table;
    this.fileSet = Objects.requireNonNull(table.served());
    this.publishedName = Objects.requireNonNull(table.publishedName());
    this.changes = new Reducer(fileSet.schema());
  }

  /** For the rows that have been read so far. */
  Shape shape() {
    return Shape.of(dialect, fileSet.schema(), publishedName, rawColumns);
  }

  /** Reads the changes that a table lacks. False if storage no longer has them all. */
  boolean readChangesAfter(Entry own) {
    if (!batch.rows().stagedAfter(own.commit(), table.id(), fileSet, this::reduce)) {
      return false;
    }
    own.fields().stream().filter(Field::raw).map(Field::columnId).forEach(rawColumns::add);
    Set<Integer> had = own.fields().stream().map(Field::columnId).collect(Collectors.toSet());
    noteRaw(
        fileSet.schema().columns().stream()
            .map(column -> had.contains(column.id()) ? null : SchemaProjection.fill(column))
            .toArray(String[]::new));
    return true;
  }

  /**
   * Reads every change, and loads the base into a new table, which it gives.
   *
   * @param present the fields of the table whose rows these will replace
   */
  Slot readAll(List<Field> present, Function<Shape, Slot> newTable) {
    // A raw column stays, since users' views may have it.
    Set<String> names = present.stream().map(Field::name).collect(Collectors.toSet());
    for (Column column : fileSet.schema().columns()) {
      String raw =
          dialect.columnName(publishedName.columns().get(column.name()) + NameRule.RAW_SUFFIX);
      if (fileSet.rawColumns().contains(column.id()) || names.contains(raw)) {
        rawColumns.add(column.id());
      }
    }
    batch.rows().staged(table.id(), fileSet, this::reduce);
    return loadBase(newTable).or(() -> loadBase(newTable)).orElseThrow();
  }

  /** Empty if the new table lacked some raw fields, which are all known by then. */
  private Optional<Slot> loadBase(Function<Shape, Slot> newTable) {
    Shape shape = shape();
    Slot into = newTable.apply(shape);
    BulkLoad load =
        new BulkLoad(
            dialect,
            batch.session()::load,
            into.qualified(),
            List.of(),
            dialect.quoted(shape.fields()),
            shape);
    int known = rawColumns.size();
    batch
        .rows()
        .base(
            table.id(),
            fileSet,
            row -> {
              noteRaw(row.values());
              if (rawColumns.size() == known) {
                load.add("", row.values());
              }
            });
    if (rawColumns.size() > known) {
      return Optional.empty();
    }
    load.flush();
    into.execute("study-table");
    return Optional.of(into);
  }

  /** Loads the changes that have been read. Null if there are none. */
  @Nullable Stage stage(Destination place, Shape shape) {
    return changes.isEmpty() ? null : Stage.load(place, shape, changes);
  }

  private void reduce(StoredRow line) {
    noteRaw(line.values());
    changes.add(line);
  }

  private void noteRaw(@Nullable String[] values) {
    List<Column> columns = fileSet.schema().columns();
    for (int i = 0; i < values.length; i++) {
      String value = values[i];
      if (value != null && !dialect.holds(columns.get(i).type(), value)) {
        rawColumns.add(columns.get(i).id());
      }
    }
  }

  void warnOfNewRawFields(Shape shape, List<Field> before) {
    for (Field field : shape.fields()) {
      if (field.raw() && before.stream().noneMatch(old -> old.name().equals(field.name()))) {
        LOG.warn(
            "{}: {} has values that {} cannot hold. They are in its column {}.",
            batch.source(),
            table.name(),
            dialect,
            field.name());
      }
    }
  }

  @Override
  public void close() {
    changes.close();
  }
}
