package io.combline.extractor.mysql.check;

import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;

/**
 * Finds the schemas of the selected tables and of the parents that cascade to them. That reads
 * every table's definition, so the checks that run before the log is opened share one result.
 */
public final class WatchedSchemas {
  private static final Duration KEEP_FOR = Duration.ofMinutes(1);

  private Set<String> schemas = Set.of();
  private String foundIn = "";
  private long foundAt;

  synchronized Set<String> schemas(SqlSession session, SourceCatalog catalog) throws SQLException {
    // The log's file name is part of the cache key, since it changes when the server restarts.
    String log = session.identity() + " " + new LogStatus(session).summary().end().file();
    if (!log.equals(foundIn) || System.nanoTime() - foundAt >= KEEP_FOR.toNanos()) {
      String usual = session.value("SELECT @@lock_wait_timeout");
      session.execute("SET SESSION lock_wait_timeout = 1");
      schemas = new TablesCheck(catalog, catalog.names()).schemas();
      session.execute("SET SESSION lock_wait_timeout = " + usual);
      foundIn = log;
      foundAt = System.nanoTime();
    }
    return schemas;
  }

  public synchronized void forget() {
    foundIn = "";
  }
}
