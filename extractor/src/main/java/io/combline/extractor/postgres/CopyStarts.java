package io.combline.extractor.postgres;

import io.combline.core.ComblineException;
import io.combline.core.model.Position;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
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

/** Gets a table into the publication, and begins its copy so that no change falls in between. */
final class CopyStarts {
  /** An attribute: the statistics' count of changed rows just before a snapshot. */
  private static final String ACTIVITY = "activity";

  /** The statistics can miss changes, so a snapshot never gets older than this. */
  private static final Duration LONGEST_AGE = Duration.ofHours(1);

  /** The same for a table whose changes the statistics do not count at all. */
  private static final Duration LONGEST_UNCOUNTED_AGE = Duration.ofMinutes(1);

  private static final Duration WRITERS_PATIENCE = Duration.ofSeconds(3);

  private final Server server;
  private final Catalog catalog;
  private final Marks marks;

  /** By proof of publication: the transactions that may have written to the table before it. */
  private final Map<String, Set<String>> earlyWriters = new ConcurrentHashMap<>();

  CopyStarts(Server server, Catalog catalog, Marks marks) {
    this.server = server;
    this.catalog = catalog;
    this.marks = marks;
  }

  Optional<Source.Start> chunks(TableName name) {
    return server.call(
        "copy " + name,
        session -> {
          Optional<Description> admitted =
              admit(session, name).filter(found -> found.live() && found.table().key().isPresent());
          if (admitted.isEmpty()) {
            return Optional.empty();
          }
          CopyRows.beginSoon(session, admitted.get().table().rowsOf());
          Visibility seen = Visibility.of(session);
          TableSchema schema = describeAgain(session, admitted.get()).schema();
          session.commit();
          return Optional.of(
              new Source.Start(schema, marks.end(session).seeing(seen).toPosition()));
        });
  }

  Optional<Snapshot> snapshot(TableName name, Position notBefore) {
    return server.call(
        "copy " + name,
        session -> {
          Optional<Description> admitted = admit(session, name);
          return admitted.isEmpty()
              ? Optional.empty()
              : Optional.of(snapshot(session, admitted.get(), notBefore));
        });
  }

  private Snapshot snapshot(Session session, Description admitted, Position notBefore)
      throws SQLException {
    String activity = activity(session, admitted.table());
    String rowsOf = admitted.table().rowsOf();
    Session reader = server.open();
    try {
      CopyRows.beginSoon(reader, rowsOf);
      Visibility seen = Visibility.of(reader);
      Description now = describeAgain(reader, admitted);
      return now.live()
          ? new TableSnapshot(
              server, reader, rowsOf, now.schema(), marks.end(session).seeing(seen).toPosition())
          : new TableSnapshot(server, reader, rowsOf, with(now.schema(), activity), notBefore);
    } catch (SQLException | RuntimeException e) {
      reader.close();
      throw e;
    }
  }

  private Description describeAgain(Session session, Description admitted) throws SQLException {
    return catalog
        .one(session, admitted.table().name())
        .filter(now -> !now.awaitsPublishing() && standing(now).equals(standing(admitted)))
        .orElseThrow(() -> ComblineException.check("it changed just as its copy began"));
  }

  private static List<?> standing(Description description) {
    Fingerprint fingerprint = Fingerprint.of(description);
    return List.of(
        fingerprint.oid(),
        fingerprint.published(),
        description.live(),
        description.table().refusal(),
        description.table().rowsOf());
  }

  /** Once it returns a live table, each transaction that writes to it is published whole. */
  private Optional<Description> admit(Session session, TableName name) throws SQLException {
    Optional<Description> found = catalog.one(session, name);
    Optional<Elsewhere> refusal = found.flatMap(one -> one.table().refusal());
    if (refusal.isPresent()) {
      throw ComblineException.check(refusal.get().why() + ". " + refusal.get().fix());
    }
    if (found.isPresent() && found.get().awaitsPublishing()) {
      Publication.createIfMissing(server, session);
      Publication.beginWithoutWriters(session, found.get().table());
      Optional<Description> locked =
          catalog.one(session, name).filter(Description::awaitsPublishing);
      if (locked.isPresent()) {
        locked.get().publication().add(session, locked.get().table());
      }
      session.commit();
      return catalog.one(session, name);
    }
    if (found.isPresent() && found.get().live() && !found.get().publication().own()) {
      awaitEarlyWriters(session, found.get());
    }
    return found;
  }

  /** Whoever added the table may have done so while a transaction was writing to it. */
  private void awaitEarlyWriters(Session session, Description description) throws SQLException {
    String key = standing(description).toString();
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
      Session.pause(20);
    }
  }

  private static String leafOids(PgTable table) {
    return Session.oids(table.leaves().stream().map(Relation::oid).toList());
  }

  boolean outdated(TableSchema snapshot, Duration age) {
    return age.compareTo(LONGEST_AGE) >= 0
        || server.call(
            "look for changes in " + snapshot.name(),
            session -> {
              Optional<Description> now = catalog.one(session, snapshot.name());
              return now.isEmpty()
                  || (now.get().table().uncounted() && age.compareTo(LONGEST_UNCOUNTED_AGE) >= 0)
                  || !with(now.get().schema(), activity(session, now.get().table()))
                      .equals(snapshot);
            });
  }

  /** It covers the tables that inherit it too, whose files change when they are truncated. */
  private static String activity(Session session, PgTable table) throws SQLException {
    return session.value(
        """
        (WITH RECURSIVE tree(id) AS (SELECT unnest(%s) UNION SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = id AND %s)
        SELECT sum(pg_stat_get_tuples_inserted(id) + pg_stat_get_tuples_updated(id) + pg_stat_get_tuples_deleted(id))
          || ' ' || sum(relfilenode::bigint) FROM tree JOIN pg_class ON oid = id)
        """
            .formatted(leafOids(table), table.elsewhere().isPresent()));
  }

  private static TableSchema with(TableSchema schema, String activity) {
    Map<String, String> attributes = new HashMap<>(schema.attributes());
    attributes.put(ACTIVITY, activity);
    return with(schema, attributes);
  }

  static TableSchema with(TableSchema schema, Map<String, String> attributes) {
    return new TableSchema(
        schema.name(),
        schema.comment(),
        schema.columns(),
        schema.key(),
        schema.uniqueKeys(),
        schema.foreignKeys(),
        schema.lastColumnId(),
        false,
        attributes);
  }
}
