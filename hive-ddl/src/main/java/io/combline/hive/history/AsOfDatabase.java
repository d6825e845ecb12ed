package io.combline.hive.history;

import io.combline.core.ComblineException;
import io.combline.core.model.History;
import io.combline.core.model.NameRule;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.CatalogStatements;
import io.combline.hive.catalog.MetastoreText;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.ViewName;
import io.combline.hive.session.SessionPool;
import io.combline.hive.sql.HiveQl;
import io.combline.hive.views.HistoryViews;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * A database of views that show some tables as of one seqno. The pipeline neither updates nor drops
 * it.
 */
public record AsOfDatabase(CatalogReader catalog, String name) {
  private static final String MARK = "combline.as_of";

  /** Replaces the views of an earlier call. It throws first if the database holds anything else. */
  public void fill(long seqno, List<History> histories) {
    Namespace namespace = catalog.namespace();
    CatalogStatements statements = new CatalogStatements(namespace);
    Set<String> old = catalog.databases().contains(name) ? catalog.tables(name) : Set.of();
    catalog.sessions().map(old, this::requireOurs);
    Map<String, String> marks = Map.of(MARK, namespace.source() + " " + seqno);
    Map<String, String> views = new TreeMap<>();
    MetastoreText text = new MetastoreText(catalog);
    for (History history : histories) {
      String table =
          NameRule.tableName(
              history.epochAt(seqno).orElseThrow().publishedName().table(), views.keySet());
      views.put(
          table,
          new HistoryViews(namespace, history).asOf(new ViewName(name, table), seqno, marks, text));
    }
    SessionPool sessions = catalog.sessions();
    sessions.execute(statements.createDatabase(name));
    // All old views go first. A failure may then leave tables out, but never leaves two seqnos side
    // by side.
    sessions.executeAll(
        old.stream().map(table -> statements.dropView(new ViewName(name, table))).toList());
    sessions.executeAll(views.values());
  }

  private String requireOurs(String table) {
    if (catalog
        .properties(HiveQl.qualified(name, table))
        .filter(all -> !all.containsKey(MARK))
        .isPresent()) {
      throw ComblineException.user(
          "Cannot use the database %s: it holds %s, which as-of did not make.\nGive --into a new name."
              .formatted(name, table));
    }
    return table;
  }
}
