package io.combline.extractor.postgres;

import io.combline.core.spi.LogGapException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Looks at the catalog ahead of the log, so that nothing is passed on that DDL has spoiled. */
final class CatalogWatch implements AutoCloseable {
  /** Its connection shows under this name, followed by the process that reads the slot. */
  private static final String APPLICATION = "combline watching ";

  private static final long SHORTEST_PAUSE_NANOS = Duration.ofMillis(50).toNanos();

  /** Looking takes at most about a tenth of the time. */
  private static final int PAUSE_FACTOR = 9;

  /** DDL that commits without waiting for the disk does not move the log at once. */
  private static final long LONGEST_PAUSE_NANOS = Duration.ofSeconds(1).toNanos();

  /**
   * @param lsn where the log ended just before
   * @param epochMicros the server's time just before that
   */
  record Look(Visibility seen, long lsn, long epochMicros) {}

  private final Server server;
  private final Catalog catalog;
  private final Marks marks;
  private final FollowedTables tables;
  private final int reader;
  private final Session session;
  private @Nullable Look last;
  private boolean outdated;
  private boolean tidy;
  private long nextAllowed = System.nanoTime();

  /**
   * @param reader the server's process that reads the slot for us
   */
  CatalogWatch(Server server, Catalog catalog, Marks marks, FollowedTables tables, int reader)
      throws SQLException {
    this.server = server;
    this.catalog = catalog;
    this.marks = marks;
    this.tables = tables;
    this.reader = reader;
    this.session = server.open();
    session.execute("SET application_name = " + Session.literal(APPLICATION + reader));
  }

  /**
   * Whether the Combline process behind a reader of the slot is alive. A deposed owner's has been
   * frozen or cut off, so it no longer looks at the catalog, as a live one does every few seconds.
   */
  static boolean isLooking(Session session, String reader) throws SQLException {
    String since = Session.literal(session.value("now()"));
    while (true) {
      List<Session.Row> found =
          session.query(
              """
              SELECT state_change > %s::timestamptz + interval '300ms' AS moved FROM pg_stat_activity
              WHERE application_name = %s AND state_change > now() - interval '7s'
              """
                  .formatted(since, Session.literal(APPLICATION + reader)));
      if (found.isEmpty() || found.get(0).is("moved")) {
        return !found.isEmpty();
      }
      Session.pause(100);
    }
  }

  /** A look that is good enough, if the last one is, or a new one may be taken and is. */
  Optional<Look> look(Predicate<Look> enough) throws SQLException {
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
    return Optional.of(last).filter(look -> !outdated && enough.test(look));
  }

  Look last() {
    return Objects.requireNonNull(last);
  }

  /** No look so far is good enough, and the next reads the catalog even if nothing has changed. */
  void invalidate() {
    outdated = true;
    tidy = false;
  }

  private Look take() throws SQLException {
    Session.Row before =
        session.row(
            "SELECT (extract(epoch FROM now()) * 1000000)::bigint AS micros, pg_current_wal_flush_lsn() AS lsn");
    session.beginReading();
    Look look =
        new Look(
            Visibility.of(session), WalPosition.lsn(before.text("lsn")), before.number("micros"));
    if (tidy && look.seen().equals(last().seen())) {
      session.commit();
      return look;
    }
    Publication publication = Publication.read(server, session);
    List<Description> all = catalog.all(session, publication);
    session.commit();
    if (!publication.exists()) {
      throw new LogGapException("The publication " + publication.name() + " was dropped.");
    }
    tables.compare(all, session, () -> server.call("mark the log", marks::end).lsn());
    tidy = !publication.own() || prune(publication, all);
    return look;
  }

  /** Takes out the tables that we no longer follow, or whose writes being published would break. */
  private boolean prune(Publication publication, List<Description> all) throws SQLException {
    Set<Long> unwanted = new HashSet<>(publication.members().keySet());
    all.stream()
        .filter(one -> one.ownObstacle().isEmpty())
        .flatMap(one -> one.table().toPublish().stream())
        .forEach(relation -> unwanted.remove(relation.oid()));
    // An installation that has taken the slot over has the publication too.
    if (!unwanted.isEmpty()
        && new Slot(server, session)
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
