package io.combline.extractor.mysql;

import io.combline.core.model.ForeignKey;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.ddl.PartitionAdoption;
import io.combline.extractor.mysql.ddl.StatementDispatcher;
import io.combline.extractor.mysql.event.QueryEvents;
import io.combline.extractor.mysql.event.TransactionStart;
import io.combline.extractor.mysql.follow.BrokenKeys;
import io.combline.extractor.mysql.follow.Cascades;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.partition.MisplacedRows;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.FileOffset;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.ForeignKeys;
import io.combline.extractor.mysql.schema.TableDraft;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.value.Charsets;
import io.combline.extractor.testing.MemorySink;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Applies statements as if a server had logged them in the database shop. It connects to none. */
final class OfflineLog implements PlainLookups {
  private static final BinlogPosition LONG_AGO =
      new BinlogPosition("earlier", new FileOffset("b.1", 4), null, null);

  final MemorySink sink = new MemorySink();
  final Cascades cascades;
  final FollowedTables tables;

  /** The tables as the catalog has them at the end of the log. */
  final Map<TableName, TableSchema> present = new HashMap<>();

  /** The catalog's foreign keys of tables that are not followed. Empty means unreadable. */
  final Map<TableName, Optional<List<ForeignKey>>> catalog = new HashMap<>();

  private final MisplacedRows misplaced = new MisplacedRows();
  private final BrokenKeys brokenKeys = new BrokenKeys();
  private final String version;
  private final StatementDispatcher dispatcher;
  private String sqlMode = "STRICT_TRANS_TABLES";
  private boolean logsStatements;
  private long end = 1000;

  OfflineLog(String flavor, String... excluded) {
    version = flavor.equals("MariaDB") ? "11.4.5-MariaDB" : "8.4.2";
    TableFilter filter = TableFilter.of(List.of(), List.of(excluded));
    SourceServer unused =
        new SourceServer(new SourceSettings("main", "jdbc:mysql://127.0.0.1/shop", "", "", filter));
    tables =
        new FollowedTables(
            new TableSelection(unused, filter), "1", new TransactionStart(), List.of(), this);
    tables.begin(sink, () -> LONG_AGO);
    cascades = new Cascades(tables, this);
    Charsets charsets =
        new Charsets(
            Map.of((int) QueryEvents.COLLATION, "utf8mb4"), (charset, prefix) -> List.of());
    dispatcher =
        new StatementDispatcher(
            tables, cascades, charsets, this, new PartitionAdoption(tables, this, "1"));
  }

  /** An INSERT is skipped unless the session logs statements, since a server would log its rows. */
  void run(String sql) {
    if (sql.startsWith("SET sql_mode")) {
      sqlMode = sql.split("'", -1)[1];
    } else if (sql.startsWith("SET binlog_format")) {
      logsStatements = sql.contains("STATEMENT");
    } else if (logsStatements || !sql.startsWith("INSERT")) {
      dispatcher.apply(QueryEvents.of("shop", sqlMode, sql), version);
    }
  }

  void follow(TableSchema table) {
    sink.created(table);
    tables.follow(table, LONG_AGO);
  }

  void endTransaction() {
    endTransactionAt(4);
  }

  void endTransactionAt(long offset) {
    tables.end("b.1", offset);
  }

  void reachEnd() {
    endTransactionAt(end);
  }

  /**
   * Returns a MySQL's reader that starts from the stored schemas, and has read a transaction. The
   * log has grown by 1000 bytes.
   */
  OfflineLog restarted() {
    OfflineLog next = new OfflineLog("MySQL");
    next.present.putAll(present);
    next.end = end + 1000;
    schemas().values().forEach(next::follow);
    next.endTransaction();
    return next;
  }

  Map<TableName, TableSchema> schemas() {
    Map<TableName, TableSchema> schemas = new HashMap<>();
    sink.tables.forEach((name, table) -> schemas.put(name, table.schema()));
    return schemas;
  }

  /** Returns a schema without what format 1 did not store. */
  static TableSchema inFormatOne(TableSchema table) {
    TableDraft draft = new TableDraft(table);
    draft.charset(draft.traits().charset(), "");
    draft
        .columns()
        .replaceAll(
            column -> {
              ColumnTraits old = ColumnTraits.of(column);
              return new ColumnTraits(
                      old.charset(),
                      "",
                      old.defaultValue(),
                      old.generated(),
                      Optional.empty(),
                      Optional.empty(),
                      old.autoIncrement())
                  .applyTo(column, column.sourceType());
            });
    return draft.withForeignKeys(
        table.foreignKeys().stream()
            .map(
                key ->
                    new ForeignKey(
                        key.name(),
                        List.of(),
                        key.parent(),
                        key.parentColumns(),
                        key.onDelete(),
                        key.onUpdate()))
            .map(ForeignKeys::inDoubt)
            .toList());
  }

  @Override
  public Optional<List<ForeignKey>> foreignKeys(TableName table) {
    return catalog.getOrDefault(table, Optional.of(List.of()));
  }

  @Override
  public Described describe(Set<TableName> wanted) {
    return new Described(present, new BinlogPosition("1", new FileOffset("b.1", end), null, null));
  }

  @Override
  public MisplacedRows misplacedRows() {
    return misplaced;
  }

  @Override
  public BrokenKeys brokenKeys() {
    return brokenKeys;
  }

  @Override
  public Indirections indirections(String schema) {
    return new Indirections(Set.of(), Set.of(), true, LONG_AGO);
  }
}
