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
import java.util.Optional;
import java.util.Set;

/**
 * A temporary table with one table's net changes, from which they are applied. {@link
 * ChangeStatements} describes its columns.
 */
public final class ChangeTable {
  /**
   * What the changes did to a table.
   *
   * @param removedRows how many rows they deleted or updated
   */
  public record Applied(long conflicts, long removedRows) {}

  private static final List<String> HEADER = List.of("op", "expected", "line", "seqno", "mask");

  private final SchemaBatch in;
  private final WarehouseConnection connection;
  private final WarehouseDialect dialect;
  private final TargetTableSchema schema;
  private final String name;
  private final String duplicatesTable;
  private final Set<Operation> operations = EnumSet.noneOf(Operation.class);
  private long lines;

  /** How many of the lines should each find a row and delete it, perhaps to replace it. */
  private long deletingLines;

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
    deletingLines += expected > 0 && operation != Operation.UPDATE ? 1 : 0;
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
   * Applies the changes, and records those that do not find the table as the source had it.
   *
   * @param shownName the table's name as the conflicts should show it; empty to record none
   */
  public Applied applyTo(TargetTable table, Optional<String> shownName) {
    ChangeJoin join = ChangeJoin.of(dialect, schema, table.qualified(), name);
    long conflicts = 0;
    long removed = 0;
    if (shownName.isPresent() && deleteIfAllAreFound(join, shownName.get())) {
      removed = deletingLines;
    } else if (removesRows()) {
      conflicts = shownName.map(shown -> recordConflicts(join, shown, true)).orElse(0L);
      if (!schema.hasKey()) {
        connection.execute(dialect.saveDuplicates(join, duplicatesTable));
      }
      removed = connection.execute(dialect.deleteRows(join));
    }
    connection.execute(dialect.insertRows(join, duplicatesTable));
    if (operations.contains(Operation.UPDATE) && !schema.outsideKey().isEmpty()) {
      removed += connection.execute(dialect.updateRows(join));
    }
    return new Applied(conflicts, removed);
  }

  /**
   * Conflicts are rare, and looking for them costs as much as the DELETE. So this lets the number
   * of deleted rows show that there are none. Otherwise it changes nothing, and returns false.
   */
  private boolean deleteIfAllAreFound(ChangeJoin join, String shownName) {
    return schema.hasPlainKey()
        && dialect.hasSavepoints()
        && deletingLines > 0
        && connection.keepIf(
            () ->
                (deletingLines == lines || recordConflicts(join, shownName, false) == 0)
                    && connection.execute(dialect.deleteRows(join)) == deletingLines);
  }

  private long recordConflicts(ChangeJoin join, String shownName, boolean ofDeletes) {
    return connection.execute(
        dialect.recordConflicts(join, in.conflictsTable(), in.source(), shownName, ofDeletes));
  }

  /** With a key, even an insert removes the row that it finds. */
  private boolean removesRows() {
    return schema.hasKey() || operations.contains(Operation.DELETE);
  }
}
