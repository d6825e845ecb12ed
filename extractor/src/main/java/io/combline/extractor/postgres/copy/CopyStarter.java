package io.combline.extractor.postgres.copy;

import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.extractor.postgres.position.LogEndMarker;
import io.combline.extractor.postgres.position.PgSnapshot;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.ExternalRows;
import io.combline.extractor.postgres.schema.PgPublication;
import io.combline.extractor.postgres.schema.PgTable;
import io.combline.extractor.postgres.schema.Relation;
import io.combline.extractor.postgres.schema.SourceCatalog;
import io.combline.extractor.postgres.schema.TableDescription;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;

/**
 * Adds a table to the publication and begins its copy, in such a way that every change is in either
 * the copy or the log.
 */
public final class CopyStarter {
  /** The attribute that holds the statistics' count of changed rows from just before a snapshot. */
  private static final String ACTIVITY = "activity";

  /** The statistics can miss changes, so a snapshot never gets older than this. */
  private static final Duration LONGEST_AGE = Duration.ofHours(1);

  /** The greatest age of a snapshot of a table whose changes the statistics do not count at all. */
  private static final Duration LONGEST_UNCOUNTED_AGE = Duration.ofMinutes(1);

  private static final Duration WRITERS_PATIENCE = Duration.ofSeconds(3);

  private final SourceServer server;
  private final SourceCatalog catalog;
  private final LogEndMarker endMarker;

  /**
   * For each table that someone else has published, the open transactions that may have written to
   * it before that.
   */
  private final Map<String, Set<String>> earlyWriters = new ConcurrentHashMap<>();

  public CopyStarter(SourceServer server, SourceCatalog catalog, LogEndMarker endMarker) {
    this.server = server;
    this.catalog = catalog;
    this.endMarker = endMarker;
  }

  public Optional<Source.Start> chunks(TableName name, Position logAt) {
    return server.call(
        "copy " + name,
        session -> {
          Optional<TableDescription> admitted =
              admit(session, name, logAt)
                  .filter(found -> found.live() && found.table().key().isPresent());
          if (admitted.isEmpty()) {
            return Optional.empty();
          }
          CopyRows.beginWithShortWait(session, admitted.get().table().rowsOf());
          PgSnapshot seen = PgSnapshot.of(session);
          TableSchema schema = describeAgain(session, admitted.get()).schema();
          session.commit();
          return Optional.of(
              new Source.Start(schema, endMarker.end(session).seeing(seen).toPosition()));
        });
  }

  public Optional<Snapshot> snapshot(TableName name, Position notBefore) {
    return server.call(
        "copy " + name,
        session -> {
          Optional<TableDescription> admitted = admit(session, name, notBefore);
          return admitted.isEmpty()
              ? Optional.empty()
              : Optional.of(snapshot(session, admitted.get(), notBefore));
        });
  }

  private Snapshot snapshot(SqlSession session, TableDescription admitted, Position notBefore)
      throws SQLException {
    String activity = activity(session, admitted.table());
    String rowsOf = admitted.table().rowsOf();
    SqlSession reader = server.open();
    try {
      CopyRows.beginWithShortWait(reader, rowsOf);
      PgSnapshot seen = PgSnapshot.of(reader);
      TableDescription now = describeAgain(reader, admitted);
      return now.live()
          ? new TableSnapshot(
              server,
              reader,
              rowsOf,
              now.schema(),
              endMarker.end(session).seeing(seen).toPosition())
          : new TableSnapshot(
              server, reader, rowsOf, withActivity(now.schema(), activity), notBefore);
    } catch (SQLException | RuntimeException e) {
      reader.close();
      throw e;
    }
  }

  /**
   * Describes a table as a copy's transaction sees it. The statistics stay those from before that
   * transaction, since later ones could count an update that the copy lacks.
   */
  private TableDescription describeAgain(SqlSession session, TableDescription admitted)
      throws SQLException {
    return catalog
        .one(session, admitted.table().name())
        .filter(
            now -> !now.awaitsPublishing() && publishedState(now).equals(publishedState(admitted)))
        .orElseThrow(() -> ComblineException.check("it changed just as its copy began"))
        .withStatisticsOf(admitted);
  }

  private static List<?> publishedState(TableDescription description) {
    CatalogFingerprint fingerprint = CatalogFingerprint.of(description);
    return List.of(
        fingerprint.oid(),
        fingerprint.published(),
        description.live(),
        description.appendOnly(),
        description.table().refusal(),
        description.table().rowsOf());
  }

  /**
   * Publishes a table if it can and must, and describes it. If the result is live, then every
   * transaction that writes to the table from now on is published whole.
   */
  private Optional<TableDescription> admit(SqlSession session, TableName name, Position logAt)
      throws SQLException {
    Optional<TableDescription> found = catalog.one(session, name);
    Optional<ExternalRows> refusal = found.flatMap(one -> one.table().refusal());
    if (refusal.isPresent()) {
      throw ComblineException.check(refusal.get().why() + ". " + refusal.get().fix());
    }
    found.ifPresent(one -> requireRead(one, logAt));
    if (found.isPresent() && found.get().awaitsPublishing()) {
      PgPublication.createIfMissing(server, session);
      PgPublication.beginWithoutWriters(session, found.get().table());
      Optional<TableDescription> locked =
          catalog.one(session, name).filter(TableDescription::awaitsPublishing);
      if (locked.isPresent()) {
        locked.get().publication().add(session, locked.get().toPublish());
      }
      session.commit();
      Optional<TableDescription> published = catalog.one(session, name);
      published.ifPresent(one -> requireRead(one, logAt));
      return published;
    }
    if (found.isPresent() && found.get().live() && !found.get().publication().own()) {
      awaitEarlyWriters(session, found.get());
    }
    return found;
  }

  /** Throws if a table needs the publication of inserts, and the reader has yet to take that up. */
  private void requireRead(TableDescription description, Position logAt) {
    PgPublication publication = description.publication();
    if (description.obstacle().isEmpty()
        && publication.name().equals(server.insertsPublication())
        && WalPosition.parse(logAt)
            .inserts()
            .filter(inserts -> inserts.publication() == publication.oid())
            .isEmpty()) {
      throw ComblineException.outside(
          "its copy waits for the end of the transactions that are older than the publication "
              + publication.name(),
          null);
    }
  }

  /**
   * Waits for the table's present writers. Whoever published the table may have done so while a
   * transaction was writing to it, and the log would have only part of that one.
   */
  private void awaitEarlyWriters(SqlSession session, TableDescription description)
      throws SQLException {
    String key = publishedState(description).toString();
    long deadline = System.nanoTime() + WRITERS_PATIENCE.toNanos();
    while (true) {
      Set<String> writers =
          session
              .query(
                  """
                  SELECT x.transactionid FROM pg_locks t JOIN pg_locks x USING (virtualtransaction)
                  WHERE t.relation = ANY (%s) AND t.mode = 'RowExclusiveLock' AND x.locktype = 'transactionid' AND x.mode = 'ExclusiveLock'
                    AND t.database = (SELECT oid FROM pg_database WHERE datname = current_database())
                  """
                      .formatted(leafOids(description.table())))
              .stream()
              .map(row -> row.text("transactionid"))
              .collect(Collectors.toCollection(HashSet::new));
      writers.retainAll(earlyWriters.getOrDefault(key, Set.copyOf(writers)));
      earlyWriters.put(key, writers);
      if (writers.isEmpty()) {
        return;
      }
      if (System.nanoTime() - deadline > 0) {
        throw ComblineException.outside(
            "its copy waits for transaction " + writers.iterator().next() + " to end", null);
      }
      SqlSession.pause(20);
    }
  }

  private static String leafOids(PgTable table) {
    return SqlSession.oids(table.leaves().stream().map(Relation::oid).toList());
  }

  public boolean outdated(TableSchema snapshot, Duration age) {
    return age.compareTo(LONGEST_AGE) >= 0
        || server.call(
            "look for changes in " + snapshot.name(),
            session -> {
              Optional<TableDescription> now = catalog.one(session, snapshot.name());
              return now.isEmpty()
                  || (now.get().table().uncounted() && age.compareTo(LONGEST_UNCOUNTED_AGE) >= 0)
                  || !withActivity(now.get().schema(), activity(session, now.get().table()))
                      .equals(snapshot);
            });
  }

  /**
   * Returns a text that changes when the table's rows do. It covers the tables that inherit it, and
   * includes their file numbers, which a TRUNCATE changes.
   */
  private static String activity(SqlSession session, PgTable table) throws SQLException {
    return session.value(
        """
        (WITH RECURSIVE tree(id) AS (SELECT unnest(%s) UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = id AND %s)
        SELECT sum(pg_stat_get_tuples_inserted(id) + pg_stat_get_tuples_updated(id) + pg_stat_get_tuples_deleted(id))
          || ' ' || sum(relfilenode::bigint) FROM tree JOIN pg_class ON oid = id)
        """
            .formatted(leafOids(table), table.externalRows().isPresent()));
  }

  private static TableSchema withActivity(TableSchema schema, String activity) {
    Map<String, String> attributes = new HashMap<>(schema.attributes());
    attributes.put(ACTIVITY, activity);
    return schema.withAttributes(attributes);
  }
}
