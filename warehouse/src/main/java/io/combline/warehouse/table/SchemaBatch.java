package io.combline.warehouse.table;

import io.combline.core.util.Digests;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetNames;
import io.combline.warehouse.model.TargetTableSchema;
import io.combline.warehouse.offsets.OffsetTable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One schema's part in a batch: its offset table, and the work tables that the batch makes there.
 */
public final class SchemaBatch {
  private static final Logger LOG = LoggerFactory.getLogger(SchemaBatch.class);
  private static final int DROPS_PER_TRANSACTION = 20;

  private final WarehouseConnection connection;
  private final WarehouseDialect dialect;
  private final String source;
  private final String name;
  private final String workPrefix;
  private final OffsetTable offsets;

  /** The names of the tables that Combline has not made for this source. */
  private final Set<String> foreignTables;

  /** These are dropped after the batch, unless they have a record by then. */
  private final List<String> workTables = new ArrayList<>();

  /** The work tables that are in the server's schema for temporary tables, and not in this one. */
  private final Set<String> temporaryTables = new HashSet<>();

  private long newConflicts;

  /** Drops the work tables that an interrupted batch has left. */
  public SchemaBatch(
      WarehouseConnection connection, String source, String name, OffsetTable offsets) {
    this.connection = connection;
    this.dialect = connection.dialect();
    this.source = source;
    this.name = name;
    this.workPrefix = TargetNames.WORK_PREFIX + Digests.of(source).substring(0, 6) + "_";
    this.offsets = offsets;
    this.foreignTables = new HashSet<>(offsets.presentTables());
    tables().forEach(table -> foreignTables.remove(table.name()));
    foreignTables.stream().filter(table -> table.startsWith(workPrefix)).forEach(workTables::add);
    dropWorkTables();
  }

  public WarehouseConnection connection() {
    return connection;
  }

  public OffsetTable offsets() {
    return offsets;
  }

  public String source() {
    return source;
  }

  public String name() {
    return name;
  }

  public String quoted() {
    return dialect.quote(name);
  }

  public String conflictsTable() {
    return quoted() + "." + TargetNames.CONFLICTS_TABLE;
  }

  String qualified(String table) {
    return dialect.qualified(
        temporaryTables.contains(table) ? dialect.temporarySchema().orElseThrow() : name, table);
  }

  public long newConflicts() {
    return newConflicts;
  }

  public void countConflicts(long more) {
    newConflicts += more;
  }

  boolean isForeign(String table) {
    return foreignTables.contains(table);
  }

  public TargetTable table(String table) {
    return new TargetTable(this, table);
  }

  /** Returns the tables that Combline has made for this source. */
  public Stream<TargetTable> tables() {
    return offsets.recordedNames().stream().map(this::table).filter(TargetTable::isManaged);
  }

  /** Returns a work table's name that nothing has yet. */
  public TargetTable newWorkName() {
    return table(workPrefix + UUID.randomUUID().toString().substring(24));
  }

  /** Returns a free name for a temporary table, ready to go into a statement. */
  public String newTemporaryName() {
    return dialect.temporaryTableName(name, newPrivateName().name());
  }

  private TargetTable newPrivateName() {
    TargetTable table = newWorkName();
    if (dialect.temporarySchema().isPresent()) {
      temporaryTables.add(table.name());
    }
    return table;
  }

  /** Creates a work table that may later get a table's name. */
  public TargetTable createWorkTable(TargetTableSchema schema) {
    return create(newWorkName(), table -> dialect.createTable(table, schema));
  }

  /**
   * Creates a work table whose rows will go into another. On PostgreSQL no other connection can
   * read it.
   */
  public TargetTable createPrivateTable(TargetTableSchema schema) {
    return create(newPrivateName(), table -> dialect.createPrivateTable(table, schema));
  }

  /** Creates an empty work table with the columns and indexes of another table. */
  public TargetTable createLike(TargetTable model) {
    return create(newWorkName(), table -> dialect.createTableLike(table, model.qualified()));
  }

  private TargetTable create(TargetTable table, UnaryOperator<String> statement) {
    workTables.add(table.name());
    connection.execute(statement.apply(table.qualified()));
    return table;
  }

  public void dropWorkTables() {
    for (String workTable : workTables) {
      TargetTable table = table(workTable);
      if (!table.isManaged() && !temporaryTables.contains(workTable)) {
        connection
            .tryStep(
                () -> {
                  table.drop();
                  connection.commit();
                })
            .ifPresent(
                cause -> LOG.warn("{}: cannot drop {} yet. {}", source, table.qualified(), cause));
      }
    }
    workTables.clear();
    // Closing the connection would drop these in one transaction, which may run out of locks.
    List<String> names = temporaryTables.stream().map(this::qualified).toList();
    for (int from = 0; from < names.size(); from += DROPS_PER_TRANSACTION) {
      List<String> some = names.subList(from, Math.min(names.size(), from + DROPS_PER_TRANSACTION));
      connection.execute(dialect.dropTable(String.join(", ", some)));
      connection.commit();
    }
    temporaryTables.clear();
  }
}
