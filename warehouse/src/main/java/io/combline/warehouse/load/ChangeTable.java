package io.combline.warehouse.load;

import io.combline.changes.NetChange;
import io.combline.changes.NetChanges;
import io.combline.core.model.TypedRow;
import io.combline.core.model.TypedRow.Operation;
import io.combline.warehouse.dialect.ChangeJoin;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.table.SchemaBatch;
import io.combline.warehouse.table.TargetTable;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * A temporary table with one table's net changes, from which they are applied. {@link
 * ChangeStatements} describes its columns.
 */
public final class ChangeTable {
  private static final List<String> HEADER = List.of("op", "expected", "line", "seqno", "mask");

  private final SchemaBatch in;
  private final WarehouseConnection connection;
  private final WarehouseDialect dialect;
  private final TargetTableSchema schema;
  private final String name;
  private final String duplicatesTable;
  private final Set<Operation> operations = EnumSet.noneOf(Operation.class);
  private long lines;

  private ChangeTable(SchemaBatch in, TargetTableSchema schema) {
    this.in = in;
    this.connection = in.connection();
    this.dialect = connection.dialect();
    this.schema = schema;
    this.name = in.newTemporaryName();
    this.duplicatesTable = in.newTemporaryName();
  }

  static ChangeTable load(SchemaBatch in, TargetTableSchema schema, NetChanges changes) {
    ChangeTable table = new ChangeTable(in, schema);
    table.load(changes);
    return table;
  }

  private void load(NetChanges changes) {
    connection.execute(dialect.createChangeTable(name, schema));
    if (!schema.hasKey()) {
      connection.execute(dialect.createDuplicatesTable(duplicatesTable, schema));
    }
    String sql = dialect.bulkLoad(name, HEADER, schema, TargetColumn::changeName);
    try (BulkLoader loader = new BulkLoader(dialect, schema, () -> connection.startLoad(sql))) {
      changes.drain(change -> add(change, loader));
      loader.finish();
    }
    connection.execute(dialect.prepareJoins(name, schema));
  }

  private void add(NetChange change, BulkLoader loader) {
    if (schema.hasKey()) {
      add(change.row().operation(), change.oldRows(), change.row(), loader);
    } else if (change.oldRows() > 0) {
      add(Operation.DELETE, change.oldRows(), change.row(), loader);
    } else {
      for (long copy = change.oldRows(); copy < 0; copy++) {
        add(Operation.INSERT, 0, change.row(), loader);
      }
    }
  }

  private void add(Operation operation, long expected, TypedRow row, BulkLoader loader) {
    operations.add(operation);
    StringBuilder header = new StringBuilder();
    header
        .append(operation.letter())
        .append('\t')
        .append(expected)
        .append('\t')
        .append(++lines)
        .append('\t');
    header.append(row.seqno()).append('\t');
    for (boolean set : row.set()) {
      header.append(set ? '1' : '0');
    }
    loader.add(header.append('\t').toString(), row.values());
  }

  /**
   * Records the changes that do not find the table as the source had it, and returns their number.
   *
   * @param shownName the table's name as the conflicts should show it
   */
  public long recordConflicts(TargetTable table, String shownName) {
    return removesRows()
        ? connection.execute(
            dialect.recordConflicts(joinWith(table), in.conflictsTable(), in.source(), shownName))
        : 0;
  }

  /** Returns how many rows it has deleted or updated. */
  public long applyTo(TargetTable table) {
    ChangeJoin join = joinWith(table);
    long removed = 0;
    if (removesRows()) {
      if (!schema.hasKey()) {
        connection.execute(dialect.saveDuplicates(join, duplicatesTable));
      }
      removed += connection.execute(dialect.deleteRows(join));
    }
    connection.execute(dialect.insertRows(join, duplicatesTable));
    if (operations.contains(Operation.UPDATE) && !schema.outsideKey().isEmpty()) {
      removed += connection.execute(dialect.updateRows(join));
    }
    return removed;
  }

  /** With a key, even an insert removes the row that it finds. */
  private boolean removesRows() {
    return schema.hasKey() || operations.contains(Operation.DELETE);
  }

  private ChangeJoin joinWith(TargetTable table) {
    return ChangeJoin.of(dialect, schema, table.qualified(), name);
  }
}
