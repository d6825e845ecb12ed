package io.combline.warehouse.table;

import io.combline.core.ComblineException;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetNames;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.offsets.LoadedVersion;
import io.combline.warehouse.offsets.TableRecord;
import java.util.List;
import java.util.Optional;

/** A table's name in one schema of the target. The table and its record need not exist yet. */
public record TargetTable(SchemaBatch schema, String name) {
  public WarehouseConnection connection() {
    return schema.connection();
  }

  private WarehouseDialect dialect() {
    return connection().dialect();
  }

  public String qualified() {
    return schema.qualified(name);
  }

  public TableRecord record() {
    return schema.offsets().get(name);
  }

  /** Whether there is a table of this name that Combline has made for this source. */
  public boolean isManaged() {
    return record().loaded() != null;
  }

  public LoadedVersion loaded() {
    return record().loadedVersion().orElseThrow();
  }

  /** Sets the record that the next commit of the offset table will write. */
  public void put(TableRecord record) {
    schema.offsets().put(record.named(name));
  }

  public void put(LoadedVersion loaded) {
    put(record().with(loaded));
  }

  /** Commits the record, together with whatever else the transaction has done. */
  public void commit(TableRecord record) {
    put(record);
    schema.offsets().commit();
  }

  public void requireNotForeign() {
    if (schema.isForeign(name)) {
      throw ComblineException.check(
          "The target has a table %s that is not ours. Drop or rename it.".formatted(qualified()));
    }
  }

  /**
   * Combline deletes and inserts a changed row, and a cascading foreign key would take that for a
   * real delete.
   */
  public void requireNoCascade() {
    List<String> keys =
        connection().list(dialect().cascadingKeys(qualified()), row -> row.getString(1));
    if (!keys.isEmpty()) {
      throw ComblineException.check(
          "Combline's deletes would change other rows through the foreign key %s. Drop that key."
              .formatted(String.join(", ", keys)));
    }
  }

  /** Combline cannot carry one of Vertica's access policies over to another table or name. */
  public void requireNoAccessPolicy() {
    if (name.startsWith(TargetNames.WORK_PREFIX)) {
      return;
    }
    boolean found;
    try {
      found = connection().isTrue(dialect().hasAccessPolicy(schema.name(), name));
    } catch (ComblineException e) {
      throw new ComblineException(
          e.fault(),
          "Cannot tell whether %s has an access policy. Run: GRANT SELECT ON access_policy TO <Combline's user>; %s"
              .formatted(qualified(), e.getMessage()),
          null);
    }
    if (found) {
      throw ComblineException.check(
          "This change would lose or bypass the access policies of %s. Close the table to its readers, drop the policies, run `combline sync`, and create them again."
              .formatted(qualified()));
    }
  }

  /**
   * Whether users have given the table views, indexes, policies or anything else that a new table
   * would lack.
   */
  public boolean hasUserObjects() {
    return connection().isTrue(dialect().hasUserObjects(schema.name(), name));
  }

  /**
   * Whether the table has something, such as a trigger in MariaDB, with which it cannot go to
   * another schema.
   */
  public boolean isTiedToSchema() {
    return connection().isTrue(dialect().isTiedToSchema(schema.name(), name));
  }

  public void drop() {
    connection().execute(dialect().dropTable(qualified()));
  }

  public void truncate() {
    connection().execute(dialect().truncate(qualified()));
  }

  public void deleteAllRows() {
    connection().execute(dialect().deleteAllRows(qualified()));
  }

  public void analyze() {
    connection().execute(dialect().analyze(qualified()));
  }

  /**
   * @param values for each of the schema's columns, a column of {@code from} or a constant
   */
  public void insertFrom(TargetTable from, TargetTableSchema columns, List<String> values) {
    connection().execute(dialect().insertConverted(qualified(), columns, values, from.qualified()));
  }

  /** Blanks the keys in the conflicts that are recorded under this name. */
  public void eraseConflictKeys() {
    connection()
        .execute(
            "UPDATE "
                + schema.conflictsTable()
                + " SET row_key = NULL WHERE source_name = ? AND table_name = ?",
            schema.source(),
            name);
  }

  /**
   * Runs DDL that commits by itself, so that the record cannot change with it. The record first
   * says that the columns are unknown, so after a crash the table is loaded again. If the first
   * statement is refused, nothing has changed, and the old record is put back.
   */
  public void alterWithoutTransaction(Runnable statements) {
    TableRecord before = record();
    commit(before.with(loaded().outdated().withColumns(List.of())).copying());
    long run = connection().statementsRun();
    try {
      statements.run();
    } catch (ComblineException e) {
      if (e.fault() != ComblineException.Fault.OUTSIDE && connection().statementsRun() == run) {
        commit(before);
      }
      throw e;
    }
  }

  /**
   * Gives the table and its record a free name. Where a rename commits by itself, the record is
   * under both names meanwhile, and after a crash the one without a table is ignored.
   */
  public void moveTo(TargetTable to) {
    requireNoAccessPolicy();
    TableRecord record = record();
    if (dialect().hasTransactionalDdl()) {
      renameOnServer(to);
      to.put(record);
      schema.offsets().remove(name);
      return;
    }
    TableRecord before = to.record();
    to.commit(record);
    try {
      renameOnServer(to);
    } catch (ComblineException e) {
      to.put(before);
      throw e;
    }
    schema.offsets().remove(name);
    schema.offsets().commit();
  }

  /** Renames the table, and leaves its record under the old name. */
  public void renameOnServer(TargetTable to) {
    // The table changes its schema under a work name, since each of its two names may be taken in
    // the other schema.
    TargetTable leaving = schema.newWorkName();
    Optional<String> setSchema = dialect().setSchema(leaving.qualified(), to.schema.name());
    if (to.schema.equals(schema) || setSchema.isEmpty()) {
      connection().execute(dialect().renameTable(qualified(), to.schema.name(), to.name));
      return;
    }
    renameOnServer(leaving);
    connection().executeResults(dialect().indexRenames(leaving.qualified(), to.schema.name()));
    connection().execute(setSchema.get());
    to.schema.table(leaving.name).renameOnServer(to);
  }
}
