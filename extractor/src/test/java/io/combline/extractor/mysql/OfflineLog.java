package io.combline.extractor.mysql;

import io.combline.core.cascade.Collation;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.extractor.mysql.ddl.StatementDispatcher;
import io.combline.extractor.mysql.event.QueryEvents;
import io.combline.extractor.mysql.event.TransactionStart;
import io.combline.extractor.mysql.follow.Cascades;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.follow.Lookups;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.FileOffset;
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
final class OfflineLog implements Lookups {
  private static final BinlogPosition LONG_AGO =
      new BinlogPosition("earlier", new FileOffset("b.1", 4), null, null);

  final MemorySink sink = new MemorySink();
  final Cascades cascades;

  /** The catalog's foreign keys of tables that are not followed. Empty means unreadable. */
  final Map<TableName, Optional<List<ForeignKey>>> catalog = new HashMap<>();

  private final String version;
  private final StatementDispatcher dispatcher;
  private String sqlMode = "STRICT_TRANS_TABLES";
  private boolean logsStatements;

  OfflineLog(String flavor, String... excluded) {
    version = flavor.equals("MariaDB") ? "11.4.5-MariaDB" : "8.4.2";
    TableFilter filter = TableFilter.of(List.of(), List.of(excluded));
    SourceServer unused =
        new SourceServer(new SourceSettings("main", "jdbc:mysql://127.0.0.1/shop", "", "", filter));
    FollowedTables tables =
        new FollowedTables(
            new TableSelection(unused, filter), "1", new TransactionStart(), List.of());
    tables.begin(sink, () -> LONG_AGO);
    cascades = new Cascades(tables, this);
    Charsets charsets =
        new Charsets(
            Map.of((int) QueryEvents.COLLATION, "utf8mb4"), (charset, prefix) -> List.of());
    dispatcher = new StatementDispatcher(tables, cascades, charsets, this);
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

  @Override
  public Optional<List<ForeignKey>> foreignKeys(TableName table) {
    return catalog.getOrDefault(table, Optional.of(List.of()));
  }

  @Override
  public String engine(TableName table) {
    return "innodb";
  }

  @Override
  public Optional<Collation> collation(String name) {
    return Optional.of(Collation.EXACT);
  }

  @Override
  public Indirections indirections(String schema) {
    return new Indirections(Set.of(), Set.of(), true, LONG_AGO);
  }
}
