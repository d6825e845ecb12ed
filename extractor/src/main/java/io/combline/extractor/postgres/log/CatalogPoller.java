package io.combline.extractor.postgres.log;

import io.combline.core.spi.LogGapException;
import io.combline.extractor.postgres.follow.FollowedTables;
import io.combline.extractor.postgres.position.LogEndMarker;
import io.combline.extractor.postgres.position.PgSnapshot;
import io.combline.extractor.postgres.position.ReplicationSlot;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.ChangeStatistics;
import io.combline.extractor.postgres.schema.PgPublication;
import io.combline.extractor.postgres.schema.Relation;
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
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;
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
   * @param countedMicros as {@link WalPosition#countedMicros}
   */
  record Poll(PgSnapshot seen, long lsn, long epochMicros, long countedMicros) {}

  private final SourceServer server;
  private final SourceCatalog catalog;
  private final LogEndMarker endMarker;
  private final FollowedTables tables;
  private final InsertsSwitch inserts;
  private final int reader;
  private final SqlSession session;
  private @Nullable Poll last;
  private boolean outdated;
  private boolean pruned;

  /** Whether some table is append-only. Its statistics change without a transaction. */
  private boolean counting;

  private long startedAt;
  private long nextAllowed = System.nanoTime();

  /**
   * @param reader the server's process that reads the slot for us
   */
  CatalogPoller(
      SourceServer server,
      SourceCatalog catalog,
      LogEndMarker endMarker,
      FollowedTables tables,
      InsertsSwitch inserts,
      int reader)
      throws SQLException {
    this.server = server;
    this.catalog = catalog;
    this.endMarker = endMarker;
    this.tables = tables;
    this.inserts = inserts;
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
        || (waited >= 0
            && (outdated
                || waited >= LONGEST_PAUSE_NANOS
                || !enough.test(last)
                || statisticsAreDue()))) {
      startedAt = System.nanoTime();
      last = take();
      outdated = false;
      long now = System.nanoTime();
      nextAllowed =
          now
              + Math.min(
                  5 * LONGEST_PAUSE_NANOS,
                  Math.max(SHORTEST_PAUSE_NANOS, PAUSE_FACTOR * (now - startedAt)));
    }
    return Optional.of(last).filter(poll -> !outdated && enough.test(poll));
  }

  /**
   * Returns whether a poll now, unlike the last one, would have the statistics that a goal needs.
   */
  private boolean statisticsAreDue() {
    long due = endMarker.statisticsAskedAtNanos() + ChangeStatistics.delay(session).toNanos();
    return !server.appendOnly().isEmpty() && startedAt - due < 0 && System.nanoTime() - due >= 0;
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
            "SELECT " + LogEndMarker.NOW_MICROS + " AS micros, pg_current_wal_flush_lsn() AS lsn");
    long micros = before.number("micros");
    long countedMicros =
        server.appendOnly().isEmpty()
            ? 0
            : micros - TimeUnit.MICROSECONDS.convert(ChangeStatistics.delay(session));
    session.beginReading();
    Poll poll =
        new Poll(
            PgSnapshot.of(session), WalPosition.lsn(before.text("lsn")), micros, countedMicros);
    if (pruned && !counting && poll.seen().equals(last().seen())) {
      session.commit();
      return poll;
    }
    PgPublication publication = PgPublication.read(server, session);
    PgPublication ofInserts = PgPublication.readInserts(server, session);
    List<TableDescription> all = catalog.all(session, publication);
    session.commit();
    if (!publication.exists()) {
      throw new LogGapException("The publication " + publication.name() + " was dropped.");
    }
    if (publishNewLeaves(publication, all)) {
      pruned = false;
      return take();
    }
    tables.compare(all, session, () -> server.call("mark the log", endMarker::end).lsn());
    counting = all.stream().anyMatch(TableDescription::appendOnly);
    inserts.observe(session, ofInserts);
    pruned =
        prune(
                publication,
                all.stream().filter(one -> !one.appendOnly() && one.tableObstacle().isEmpty()))
            && prune(
                ofInserts,
                all.stream().filter(one -> one.appendOnly() && one.obstacle().isEmpty()));
    return poll;
  }

  /**
   * Removes from a publication of our own the tables that we no longer follow, or whose writes
   * would fail while they are published. Returns whether that is done.
   */
  private boolean prune(PgPublication publication, Stream<TableDescription> wanted)
      throws SQLException {
    if (!publication.own()) {
      return true;
    }
    Set<Long> unwanted = new HashSet<>(publication.members().keySet());
    wanted
        .flatMap(one -> one.toPublish().stream())
        .forEach(relation -> unwanted.remove(relation.oid()));
    if (!unwanted.isEmpty() && !holdsSlot()) {
      return false;
    }
    boolean done = true;
    for (long member : unwanted) {
      done &= publication.remove(session, member);
    }
    return done;
  }

  /**
   * Publishes the new, empty partitions of the followed tables that are listed by their leaves,
   * which then need no copy. Returns whether there were any.
   */
  private boolean publishNewLeaves(PgPublication publication, List<TableDescription> all)
      throws SQLException {
    List<Relation> missing =
        all.stream()
            .filter(one -> one.table().partitioned() && tables.follows(one.table().name()))
            .filter(
                one -> !one.appendOnly() && one.table().key().isEmpty() && one.awaitsPublishing())
            .flatMap(one -> one.toPublish().stream())
            .filter(leaf -> !publication.members().containsKey(leaf.oid()))
            .toList();
    boolean added = false;
    for (Relation leaf : missing) {
      added |= holdsSlot() && publication.addIfEmpty(session, leaf);
    }
    return added;
  }

  /** An installation that has taken over the slot also owns the publication now. */
  private boolean holdsSlot() throws SQLException {
    return new ReplicationSlot(server, session)
        .state()
        .filter(slot -> slot.reader().equals(Integer.toString(reader)))
        .isPresent();
  }

  @Override
  public void close() {
    session.close();
  }
}
