package io.combline.extractor.postgres.log;

import io.combline.core.spi.LogGapException;
import io.combline.extractor.postgres.follow.FollowedTables;
import io.combline.extractor.postgres.position.LogEndMarker;
import io.combline.extractor.postgres.position.PgSnapshot;
import io.combline.extractor.postgres.position.ReplicationSlot;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.PgPublication;
import io.combline.extractor.postgres.schema.SourceCatalog;
import io.combline.extractor.postgres.schema.TableDescription;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Polls the catalog ahead of the log. The log has no DDL, so this is how a table is stopped before
 * rows that DDL has made wrong are passed on.
 */
final class CatalogPoller implements AutoCloseable {
  /**
   * The application name of the polling connection. The process id of the slot's reader follows it.
   */
  private static final String APPLICATION = "combline watching ";

  private static final long SHORTEST_PAUSE_NANOS = Duration.ofMillis(50).toNanos();

  /**
   * The pause is this many times as long as a poll, so polling takes about a tenth of the time at
   * most.
   */
  private static final int PAUSE_FACTOR = 9;

  /**
   * DDL that commits without waiting for the disk does not move the log at once, so an idle log is
   * polled too.
   */
  private static final long LONGEST_PAUSE_NANOS = Duration.ofSeconds(1).toNanos();

  /**
   * The state of the server at one poll.
   *
   * @param seen the transactions that the poll saw
   * @param lsn where the log ended just before the poll
   * @param epochMicros the server's time just before that
   */
  record Poll(PgSnapshot seen, long lsn, long epochMicros) {}

  private final SourceServer server;
  private final SourceCatalog catalog;
  private final LogEndMarker endMarker;
  private final FollowedTables tables;
  private final int reader;
  private final SqlSession session;
  private @Nullable Poll last;
  private boolean outdated;
  private boolean pruned;
  private long nextAllowed = System.nanoTime();

  /**
   * @param reader the server's process that reads the slot for us
   */
  CatalogPoller(
      SourceServer server,
      SourceCatalog catalog,
      LogEndMarker endMarker,
      FollowedTables tables,
      int reader)
      throws SQLException {
    this.server = server;
    this.catalog = catalog;
    this.endMarker = endMarker;
    this.tables = tables;
    this.reader = reader;
    this.session = server.open();
    session.execute("SET application_name = " + SqlSession.literal(APPLICATION + reader));
  }

  /**
   * Returns whether the Combline process behind a reader of the slot is alive. A live one polls the
   * catalog every few seconds. One that is frozen or cut off does not.
   */
  static boolean isPolling(SqlSession session, String reader) throws SQLException {
    String since = SqlSession.literal(session.value("now()"));
    while (true) {
      List<SqlSession.Row> found =
          session.query(
              """
              SELECT state_change > %s::timestamptz + interval '300ms' AS moved FROM pg_stat_activity
              WHERE application_name = %s AND state_change > now() - interval '7s'
              """
                  .formatted(since, SqlSession.literal(APPLICATION + reader)));
      if (found.isEmpty() || found.get(0).is("moved")) {
        return !found.isEmpty();
      }
      SqlSession.pause(100);
    }
  }

  /**
   * Returns a poll that passes the test, which is the last one or a new one. The result is empty if
   * the last one fails and a new one is not yet allowed or fails too.
   */
  Optional<Poll> poll(Predicate<Poll> enough) throws SQLException {
    long waited = System.nanoTime() - nextAllowed;
    if (last == null
        || (waited >= 0 && (outdated || waited >= LONGEST_PAUSE_NANOS || !enough.test(last)))) {
      long started = System.nanoTime();
      last = take();
      outdated = false;
      long now = System.nanoTime();
      nextAllowed =
          now
              + Math.min(
                  5 * LONGEST_PAUSE_NANOS,
                  Math.max(SHORTEST_PAUSE_NANOS, PAUSE_FACTOR * (now - started)));
    }
    return Optional.of(last).filter(poll -> !outdated && enough.test(poll));
  }

  Poll last() {
    return Objects.requireNonNull(last);
  }

  /**
   * Discards the last poll, and makes the next one read the catalog even if nothing has changed.
   */
  void invalidate() {
    outdated = true;
    pruned = false;
  }

  private Poll take() throws SQLException {
    SqlSession.Row before =
        session.row(
            "SELECT (extract(epoch FROM now()) * 1000000)::bigint AS micros, pg_current_wal_flush_lsn() AS lsn");
    session.beginReading();
    Poll poll =
        new Poll(
            PgSnapshot.of(session), WalPosition.lsn(before.text("lsn")), before.number("micros"));
    if (pruned && poll.seen().equals(last().seen())) {
      session.commit();
      return poll;
    }
    PgPublication publication = PgPublication.read(server, session);
    List<TableDescription> all = catalog.all(session, publication);
    session.commit();
    if (!publication.exists()) {
      throw new LogGapException("The publication " + publication.name() + " was dropped.");
    }
    tables.compare(all, session, () -> server.call("mark the log", endMarker::end).lsn());
    pruned = !publication.own() || prune(publication, all);
    return poll;
  }

  /**
   * Removes from the publication the tables that we no longer follow, or whose writes would fail
   * while they are published. Returns whether that is done.
   */
  private boolean prune(PgPublication publication, List<TableDescription> all) throws SQLException {
    Set<Long> unwanted = new HashSet<>(publication.members().keySet());
    all.stream()
        .filter(one -> one.tableObstacle().isEmpty())
        .flatMap(one -> one.table().toPublish().stream())
        .forEach(relation -> unwanted.remove(relation.oid()));
    // An installation that has taken over the slot also owns the publication now.
    if (!unwanted.isEmpty()
        && new ReplicationSlot(server, session)
            .state()
            .filter(slot -> slot.reader().equals(Integer.toString(reader)))
            .isEmpty()) {
      return false;
    }
    boolean done = true;
    for (long member : unwanted) {
      done &= publication.remove(session, member);
    }
    return done;
  }

  @Override
  public void close() {
    session.close();
  }
}
