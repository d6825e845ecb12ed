package io.combline.warehouse.offsets;

import io.combline.core.ComblineException;
import io.combline.core.model.SourceState;
import io.combline.core.util.Clock;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.model.TargetNames;
import io.combline.warehouse.sql.SqlQuery;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One source's position and table records in one schema, which are kept in {@code
 * combline_position} and {@code combline_tables}. They change in the transaction that changes the
 * rows. Each write also raises a counter, which fences out any other process that has read them
 * before.
 */
public final class OffsetTable {
  /**
   * A row of {@code combline_position}.
   *
   * @param batch the counter of writes
   * @param identity tells a storage from one that was started anew in the same folder
   * @param columns the names of the table's columns
   */
  private record AppliedPosition(
      long batch,
      String storage,
      String identity,
      long commit,
      @Nullable String attempt,
      long conflicts,
      Set<String> columns) {}

  private static final String COMPLETE_THROUGH = "complete_through";

  /** Only a table of an earlier release has this column. That release kept conflicts for ever. */
  private static final String UPGRADED_AT = "upgraded_at";

  private final WarehouseConnection connection;
  private final String quotedSchema;
  private final String positionTable;
  private final String recordsTable;
  private final SourceOffset offset;
  private final Set<String> presentTables;
  private final long batchAtStart;
  private final boolean upgraded;

  /** The records as the next write will leave them. */
  private final Map<String, TableRecord> pending = new TreeMap<>();

  private Map<String, TableRecord> stored;
  private long batch;
  private long conflicts;

  /**
   * Reads the position and the records, and creates them where there are none.
   *
   * @param seen the tables that the schema had when the batch began
   * @param parsed the last batch's records by their JSON, so that an unchanged one is not parsed
   *     again
   */
  public OffsetTable(
      WarehouseConnection connection,
      SourceOffset offset,
      String schema,
      Set<String> seen,
      BatchCache<String, TableRecord> parsed) {
    this.connection = connection;
    this.offset = offset;
    this.quotedSchema = connection.dialect().quote(schema);
    this.positionTable = quotedSchema + "." + TargetNames.POSITION_TABLE;
    this.recordsTable = quotedSchema + "." + TargetNames.RECORDS_TABLE;
    if (!seen.containsAll(TargetNames.BOOKKEEPING_TABLES)) {
      connection.execute(connection.dialect().createBookkeepingTables(schema));
    }
    AppliedPosition position = readPosition().orElseGet(this::insertPosition);
    boolean isOld = !position.columns().contains(COMPLETE_THROUGH);
    if (isOld) {
      upgrade(position.columns());
    }
    this.upgraded = isOld || position.columns().contains(UPGRADED_AT);
    this.batchAtStart = position.batch();
    this.batch = position.batch();
    this.conflicts = position.conflicts();
    this.stored = readRecords(connection, schema, offset.source(), parsed);
    // A list from before the position was read could lack a table that another process has made
    // since.
    this.presentTables =
        connection.tables(schema.replace("_", "\\_")).getOrDefault(schema, Set.of());
    boolean continues = continuesFrom(position);
    stored.forEach((name, record) -> pending.put(name, reconciled(record, continues)));
    if (!continues) {
      advance(0);
      connection.commit();
      committed(0);
    }
    commit();
  }

  private Optional<AppliedPosition> readPosition() {
    String sql = "SELECT * FROM " + positionTable + " WHERE source_name = ?";
    return connection.list(SqlQuery.of(sql, offset.source()), OffsetTable::position).stream()
        .findFirst();
  }

  private static AppliedPosition position(ResultSet row) throws SQLException {
    Set<String> columns = new HashSet<>();
    for (int i = 1; i <= row.getMetaData().getColumnCount(); i++) {
      columns.add(row.getMetaData().getColumnLabel(i));
    }
    return new AppliedPosition(
        row.getLong("batch"),
        row.getString("storage"),
        row.getString("storage_id"),
        row.getLong("last_commit"),
        row.getString("attempt"),
        row.getLong("conflicts"),
        columns);
  }

  /** Adds what an earlier release's table lacks. Where DDL commits, a crash may come in between. */
  private void upgrade(Set<String> columns) {
    WarehouseDialect dialect = connection.dialect();
    String add = "ALTER TABLE " + positionTable + " ADD COLUMN ";
    if (!columns.contains(UPGRADED_AT)) {
      connection.execute(
          add
              + UPGRADED_AT
              + " "
              + dialect.instantType()
              + " DEFAULT "
              + dialect.instantLiteral(Clock.SYSTEM.millis()));
    }
    connection.execute(add + COMPLETE_THROUGH + " " + dialect.instantType());
  }

  /**
   * The new position has no storage's identity, so any records that have outlived the old position
   * are not trusted.
   */
  private AppliedPosition insertPosition() {
    connection.execute(
        "INSERT INTO "
            + positionTable
            + " (storage, storage_id, source_name, batch, last_commit, seqno, conflicts) VALUES (?, ?, ?, 0, 0, 0, 0)",
        offset.storage(),
        "",
        offset.source());
    return readPosition().orElseThrow();
  }

  /** Returns a source's records in one schema, by table name. */
  public static Map<String, TableRecord> readRecords(
      WarehouseConnection connection, String schema, String source) {
    return readRecords(connection, schema, source, new BatchCache<>());
  }

  private static Map<String, TableRecord> readRecords(
      WarehouseConnection connection,
      String schema,
      String source,
      BatchCache<String, TableRecord> parsed) {
    String table = connection.dialect().quote(schema) + "." + TargetNames.RECORDS_TABLE;
    Map<String, TableRecord> records = new TreeMap<>();
    connection
        .list(
            SqlQuery.of(
                "SELECT layout, last_commit FROM " + table + " WHERE source_name = ?", source),
            row -> parse(row.getString(1), parsed).at(row.getLong(2)))
        .forEach(record -> records.put(record.name(), record));
    return records;
  }

  private static TableRecord parse(String json, BatchCache<String, TableRecord> parsed) {
    TableRecord record = parsed.get(json).orElseGet(() -> TableRecordParser.fromJson(json, 0));
    parsed.put(json, record);
    return record;
  }

  /**
   * Returns false if the storage was started anew or restored from a backup since the position was
   * written.
   */
  private boolean continuesFrom(AppliedPosition position) {
    SourceState state = offset.state();
    if (!position.identity().equals(state.identity())) {
      if (!position.storage().equals(offset.storage())) {
        throw ComblineException.check(
            "%s is fed by a source %s that is stored in %s.\nGive this source another name. To replace that one instead, delete its row from %s."
                .formatted(quotedSchema, offset.source(), position.storage(), positionTable));
      }
      return false;
    }
    return offset.commits().leadsTo(position.commit(), position.attempt(), state);
  }

  /** Corrects a record whose table someone has dropped, or whose rows came from another storage. */
  private TableRecord reconciled(TableRecord record, boolean continues) {
    Optional<LoadedVersion> loaded =
        record.loadedVersion().filter(unused -> presentTables.contains(record.name()));
    return continues
        ? record.with(loaded.orElse(null))
        : record
            .with(loaded.map(LoadedVersion::orphaned).orElse(null))
            .at(offset.state().commit())
            .copying();
  }

  /** Returns the names that were taken in the schema when the position was read. */
  public Set<String> presentTables() {
    return presentTables;
  }

  public List<String> recordedNames() {
    return List.copyOf(pending.keySet());
  }

  public TableRecord get(String name) {
    TableRecord record = pending.get(name);
    return record == null ? TableRecord.empty(name, offset.state().commit()) : record;
  }

  public void put(TableRecord record) {
    pending.put(record.name(), record);
  }

  public void remove(String name) {
    pending.remove(name);
  }

  /** Forgets the names that have no table, except those that are still wanted. */
  public void removeEmpty(Predicate<String> wanted) {
    pending.values().removeIf(record -> record.loaded() == null && !wanted.test(record.name()));
  }

  public long conflicts() {
    return conflicts;
  }

  /** Deletes the conflicts from before a time. Those of an earlier release age from the upgrade. */
  public void deleteConflictsBefore(long millis) {
    String time = connection.dialect().instantLiteral(millis);
    String upgradedLater = "SELECT " + UPGRADED_AT + " >= " + time + " FROM " + positionTable;
    if (!upgraded || !connection.isTrue(SqlQuery.of(upgradedLater))) {
      connection.execute(
          "DELETE FROM "
              + quotedSchema
              + "."
              + TargetNames.CONFLICTS_TABLE
              + " WHERE source_name = ? AND noticed_at < "
              + time,
          offset.source());
    }
    connection.commit();
  }

  /** Whether this batch has taken the counter of writes to a multiple of a number, or past one. */
  public boolean passedMultipleOf(int writes) {
    return batch / writes > batchAtStart / writes;
  }

  /** Commits the pending records, together with whatever else the transaction has done. */
  public void commit() {
    try {
      boolean changed = !pending.equals(stored);
      if (changed) {
        write();
      }
      connection.commit();
      if (changed) {
        committed(0);
      }
    } catch (ComblineException e) {
      // The pending records no longer describe the tables, so the whole batch must fail, and not
      // one table.
      throw ComblineException.outside(e.getMessage(), e);
    }
  }

  /**
   * Writes the pending records, and moves the position to the batch's commit. The caller commits,
   * and then calls {@link #committed}.
   */
  public void advance(long newConflicts) {
    write();
    SourceState state = offset.state();
    connection.execute(
        "UPDATE "
            + recordsTable
            + " SET last_commit = ? WHERE source_name = ? AND follows = 1 AND last_commit <> ?",
        state.commit(),
        offset.source(),
        state.commit());
    long through = offset.completeThroughMillis();
    connection.execute(
        "UPDATE "
            + positionTable
            + " SET last_commit = ?, attempt = ?, seqno = ?, conflicts = conflicts + ?, complete_through = "
            + (through == 0 ? "NULL" : connection.dialect().instantLiteral(through))
            + " WHERE source_name = ?",
        state.commit(),
        offset.attempt(),
        state.seqno(),
        newConflicts,
        offset.source());
  }

  public void committed(long newConflicts) {
    stored = new TreeMap<>(pending);
    batch++;
    conflicts += newConflicts;
  }

  private void write() {
    fence();
    for (TableRecord old : stored.values()) {
      if (differs(old, pending.get(old.name()))) {
        connection.execute(
            "DELETE FROM " + recordsTable + " WHERE source_name = ? AND table_name = ?",
            offset.source(),
            old.name());
      }
    }
    for (TableRecord record : pending.values()) {
      if (differs(record, stored.get(record.name()))) {
        connection.execute(
            "INSERT INTO "
                + recordsTable
                + " (source_name, table_name, state, reason, follows, last_commit, layout) VALUES (?, ?, ?, ?, ?, ?, ?)",
            offset.source(),
            record.name(),
            record.state().toString(),
            record.reason(),
            record.follows() ? 1 : 0,
            record.commit(),
            TableRecordParser.toJson(record));
      }
    }
  }

  /** No row matches if another process has written since the position was read. */
  private void fence() {
    String sql =
        "UPDATE "
            + positionTable
            + " SET batch = batch + 1, storage = ?, storage_id = ? WHERE source_name = ? AND batch = ?";
    if (connection.execute(sql, offset.storage(), offset.state().identity(), offset.source(), batch)
        != 1) {
      throw overtaken();
    }
  }

  /**
   * The commit of a record that follows the position is not compared, since one statement moves all
   * of those.
   */
  private static boolean differs(TableRecord one, @Nullable TableRecord other) {
    return other == null || !one.equals(one.follows() ? other.at(one.commit()) : other);
  }

  private static ComblineException overtaken() {
    return ComblineException.outside("Another process has applied a batch meanwhile.", null);
  }
}
