package io.combline.hive.publish;

import io.combline.core.model.Finding;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.hive.catalog.CatalogReader;
import io.combline.hive.catalog.CatalogStatements;
import io.combline.hive.catalog.MetastoreText;
import io.combline.hive.catalog.Namespace;
import io.combline.hive.catalog.StoredTableName;
import io.combline.hive.catalog.TablePartitions;
import io.combline.hive.session.HiveSettings;
import io.combline.hive.session.SessionPool;
import java.net.URI;
import java.util.List;
import java.util.Optional;

/**
 * Issues the kinds of statements that a first publish, a merge and a removal do not, so that {@code
 * check} meets a refusal before a running pipeline does.
 */
public final class StatementTrial {
  private StatementTrial() {}

  /**
   * Runs on a published trial source, and throws if Hive refuses something that Combline needs.
   *
   * @param written the first part of the merge that has just run
   * @return a warning if Hive refuses something that Combline can do without
   */
  public static Optional<Finding> run(
      HiveSettings settings, String source, URI location, MergePlan merge, Part written) {
    Namespace namespace = new Namespace(source, location);
    CatalogStatements statements = new CatalogStatements(namespace);
    StoredTableName base = StoredTableName.of(merge.outputs().get(0));
    TablePartitions stored =
        new TablePartitions(base, merge.input().newest(), List.of(written.id()));
    try (SessionPool sessions = new SessionPool(settings, 1)) {
      CatalogReader catalog = new CatalogReader(sessions, namespace);
      CutViews cut = new CutViews(catalog);
      cut.read().ifPresent(cut::mark);
      catalog.partitions(base);
      new MetastoreText(catalog).tryProbe();
      // Hive compiles and authorizes this query, and starts no job for it.
      sessions.show("SELECT * FROM " + namespace.qualified(Namespace.TRANSACTIONS) + " LIMIT 0");
      Optional<String> statistics = sessions.attempt(statements.setStatistics(stored, written));
      sessions.execute(statements.dropPartitions(base, stored.ids()));
      return statistics.map(
          refusal ->
              Finding.warning(
                  "Hive merged a trial row, but will plan queries without statistics. " + refusal,
                  "Let Combline's user alter its tables."));
    }
  }
}
