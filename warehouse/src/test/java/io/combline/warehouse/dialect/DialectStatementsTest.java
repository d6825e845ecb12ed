package io.combline.warehouse.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import io.combline.core.model.BinaryValue;
import io.combline.core.model.ColumnType;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Guards the statements of the warehouses that no test can run. The resources were compared with
 * what could be read of the vendors' documentation, and a change to one needs that again.
 */
class DialectStatementsTest {
  private static final String TABLE = "the_table";
  private static final String CHANGES = "the_changes";
  private static final String DUPLICATES = "the_duplicates";
  private static final String SCHEMA = "the_schema";

  private final StringBuilder text = new StringBuilder();

  @ParameterizedTest
  @ValueSource(strings = {"greenplum", "vertica", "singlestore"})
  void statementsAreThoseThatWereChecked(String name) throws IOException {
    WarehouseDialect dialect = WarehouseDialects.named(name);
    addConnectionStatements(dialect);
    addTableStatements(dialect, SampleTable.schema(dialect, Set.of(4), 1));
    addRowStatements("a plain key", dialect, SampleTable.schema(dialect, Set.of(4), 1));
    addRowStatements("a key with text", dialect, SampleTable.schema(dialect, Set.of(), 2, 1));
    addRowStatements("a key with a raw column", dialect, SampleTable.schema(dialect, Set.of(1), 1));
    addRowStatements("no key", dialect, SampleTable.schema(dialect, Set.of()));
    assertThat(getClass().getResourceAsStream(name + ".sql")).hasContent(text.toString());
  }

  private void addConnectionStatements(WarehouseDialect dialect) {
    add("settings", dialect.sessionSettings());
    add("limit lock waits", dialect.limitLockWaits(Duration.ofSeconds(5)));
    add("stop lock waits", dialect.stopLockWaits());
    add("defer constraints", dialect.setConstraintsDeferred(true));
    add("transaction id", dialect.transactionId().sql());
    add("TLS version", dialect.tlsVersion().sql());
    add("missing prerequisites", dialect.missingPrerequisites().sql());
    add("warnings", dialect.warnings().sql());
    add("instant", dialect.instantLiteral(1_000_000_000_123L));
    add("list tables", dialect.listTables("%").sql());
    add("create schema", dialect.createSchema(SCHEMA));
    add("create bookkeeping tables", dialect.createBookkeepingTables(SCHEMA));
  }

  private void addTableStatements(WarehouseDialect dialect, TargetTableSchema schema) {
    TargetColumn note = schema.columns().get(1);
    add("create private table", dialect.createPrivateTable(TABLE, schema));
    add("create table like", dialect.createTableLike(TABLE, "the_from"));
    add("add column", dialect.addColumn(TABLE, note, dialect.constant(note, "it's \\")));
    TargetColumn photo = schema.columns().get(2);
    add(
        "add binary column",
        dialect.addColumn(TABLE, photo, dialect.constant(photo, new BinaryValue(new byte[] {-1}))));
    add("add column without default", dialect.addColumn(TABLE, note, dialect.constant(note, null)));
    add("rename column", dialect.renameColumn(TABLE, "the_from", "note"));
    add("drop column", dialect.dropColumn(TABLE, "note"));
    add("rename table", dialect.renameTable(TABLE, SCHEMA, "the_name"));
    if (!dialect.hasTransactionalDdl()) {
      add("swap tables", dialect.swapTables(SCHEMA, "the_name", "the_second", "the_aside"));
    }
    add("drop table", dialect.dropTable(TABLE));
    add("delete all rows", dialect.deleteAllRows(TABLE));
    add("fail older snapshots", dialect.failOlderSnapshots(TABLE));
    add("analyze", dialect.analyze(TABLE));
    add("copy rows", dialect.copyRows(TABLE, schema.columns(), "the_from"));
    add(
        "insert converted",
        dialect.insertConverted(TABLE, schema, dialect.quotedNames(schema.columns()), "the_from"));
    add("select all rows", dialect.selectAllRows(TABLE, schema));
    TargetColumn day =
        new TargetColumn(5, false, false, "day", ColumnType.of(ColumnType.Kind.DATE), "DATE");
    add("read a date", dialect.exactValue(day, "t." + dialect.quote("day")));
    add("has user objects", dialect.hasUserObjects(SCHEMA, "the_name").sql());
    add("is tied to schema", dialect.isTiedToSchema(SCHEMA, "the_name").sql());
    add("cascading keys", dialect.cascadingKeys(TABLE).sql());
    add("has access policy", dialect.hasAccessPolicy(SCHEMA, "the_name").sql());
  }

  private void addRowStatements(String key, WarehouseDialect dialect, TargetTableSchema schema) {
    String with = " with " + key;
    ChangeJoin join = ChangeJoin.of(dialect, schema, TABLE, CHANGES);
    add("create table" + with, dialect.createTable(TABLE, schema));
    add(
        "load table" + with,
        dialect.bulkLoad(TABLE, List.of(), schema, column -> dialect.quote(column.name())));
    add("create change table" + with, dialect.createChangeTable(CHANGES, schema));
    add(
        "load changes" + with,
        dialect.bulkLoad(CHANGES, List.of("op", "mask"), schema, TargetColumn::changeName));
    add("prepare joins" + with, dialect.prepareJoins(CHANGES, schema));
    add(
        "record conflicts" + with,
        dialect.recordConflicts(
            join, SCHEMA + ".combline_conflicts", "the_source", "the_name", true));
    add("delete" + with, dialect.deleteRows(join));
    add("insert" + with, dialect.insertRows(join, DUPLICATES));
    if (schema.hasKey()) {
      add("update" + with, dialect.updateRows(join));
    } else {
      add("create duplicates table", dialect.createDuplicatesTable(DUPLICATES, schema));
      add("save duplicates", dialect.saveDuplicates(join, DUPLICATES));
    }
  }

  private void add(String title, String statement) {
    add(title, statement.isEmpty() ? List.of() : List.of(statement));
  }

  /** Each statement goes on one line, however its template lays it out. */
  private void add(String title, List<String> statements) {
    if (!statements.isEmpty()) {
      text.append("-- ").append(title).append('\n');
    }
    for (String statement : statements) {
      text.append(statement.replaceAll("\\s+", " ").replace("( ", "(").replace(" )", ")"))
          .append('\n');
    }
  }
}
