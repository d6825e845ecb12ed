package io.combline.hive;

import io.combline.core.model.History;
import io.combline.core.model.MergePlan;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.history.AsOfDatabase;
import io.combline.hive.history.HistoryStatements;
import io.combline.hive.session.HiveSettings;
import io.combline.hive.session.SessionPool;
import java.net.URI;
import java.util.List;

/** Prepares one source's work in Hive other than publishing: merges, history and as-of views. */
public final class HiveJobs implements AutoCloseable {
  private final Namespace namespace;
  private final CatalogReader catalog;

  /**
   * Does not connect yet.
   *
   * @param location the source's folder
   */
  public HiveJobs(HiveSettings settings, String source, URI location) {
    this.namespace = new Namespace(source, location);
    this.catalog = new CatalogReader(new SessionPool(settings), namespace);
  }

  /**
   * Returns a script that writes the plan's new parts. It does not depend on the cut, or on the
   * session that runs it.
   */
  public String mergeScript(MergePlan plan) {
    return new MergeScript(namespace).render(plan, catalog.sessions().server());
  }

  public HistoryStatements historyStatements(History history) {
    return new HistoryStatements(namespace, history, catalog.sessions()::server);
  }

  /**
   * Makes a database with a view of each history's table as of a seqno, for which each must have
   * rows.
   */
  public void showAsOf(String database, long seqno, List<History> histories) {
    new AsOfDatabase(catalog, database).fill(seqno, histories);
  }

  @Override
  public void close() {
    catalog.sessions().close();
  }
}
