package io.combline.hive;

import io.combline.core.model.History;
import io.combline.core.model.MergePlan;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.history.AsOfDatabase;
import io.combline.hive.history.HistoryStatements;
import io.combline.hive.session.HiveSettings;
import io.combline.hive.session.SessionPool;
import io.combline.hive.sql.Templates;
import java.net.URI;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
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
   * Returns the last seqno before the first transaction that committed after a time.
   *
   * @param latest a published seqno, which the result does not exceed
   */
  public long seqnoAt(Instant time, long latest) {
    String first = catalog.sessions().show(firstAfter(time)).get(0).get(0);
    return first.isEmpty() ? latest : Math.min(latest, Long.parseLong(first) - 1);
  }

  /**
   * Makes a database with a view of each history's table as of a seqno, for which each must have
   * rows.
   */
  public void showAsOf(String database, long seqno, List<History> histories) {
    new AsOfDatabase(catalog, database).fill(seqno, histories);
  }

  private String firstAfter(Instant time) {
    String text =
        LocalDateTime.ofInstant(time, ZoneOffset.UTC)
            .format(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
            .replace('T', ' ');
    return Templates.call("firstSeqnoAfter", namespace.qualified(Namespace.TRANSACTIONS), text);
  }

  @Override
  public void close() {
    catalog.sessions().close();
  }
}
