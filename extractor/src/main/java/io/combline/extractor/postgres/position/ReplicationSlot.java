package io.combline.extractor.postgres.position;

import static java.util.stream.Collectors.joining;

import io.combline.core.ComblineException;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The replication slot, which makes the server keep the log that we have not committed. */
public record ReplicationSlot(SourceServer server, SqlSession session) {
  private static final Duration PATIENCE = Duration.ofSeconds(30);
  private static final int FAILOVER_VERSION = 17;

  /**
   * The slot as pg_replication_slots shows it.
   *
   * @param usable is false once the server has given up keeping its log
   * @param ours whether it is a pgoutput slot of this database
   * @param confirmed its confirmed LSN, which is zero while it is being created
   * @param reader the id of the process that reads it, or "" if none does
   */
  public record State(boolean usable, boolean ours, long confirmed, long heldBytes, String reader) {
    public String aheadOf(WalPosition position) {
      return "is at %s, ahead of our position %s"
          .formatted(WalPosition.print(confirmed), WalPosition.print(position.lsn()));
    }
  }

  private String name() {
    return SqlSession.literal(server.slot());
  }

  public Optional<State> state() throws SQLException {
    return session
        .query(
            """
            SELECT restart_lsn IS NOT NULL AND wal_status <> 'lost' AND to_jsonb(s) ->> 'invalidation_reason' IS NULL AS usable,
              plugin = 'pgoutput' AND database = current_database() AS ours,
              coalesce(confirmed_flush_lsn, '0/0') AS confirmed, active_pid,
              coalesce(pg_current_wal_lsn() - restart_lsn, 0) AS held
            FROM pg_replication_slots s WHERE slot_name = %s
            """
                .formatted(name()))
        .stream()
        .findFirst()
        .map(
            row ->
                new State(
                    row.is("usable"),
                    row.is("ours"),
                    WalPosition.lsn(row.text("confirmed")),
                    Math.max(0, row.number("held")),
                    row.text("active_pid")));
  }

  public String takenMessage() {
    return "The replication slot %s serves another database or plug-in.\nChoose another by adding ?slot=NAME to the url of %s."
        .formatted(server.slot(), server.name());
  }

  public Optional<State> ownState() throws SQLException {
    Optional<State> state = state();
    if (state.isPresent() && !state.get().ours()) {
      throw ComblineException.check(takenMessage());
    }
    if (state.isPresent() && state.get().confirmed() == 0) {
      throw ComblineException.outside(
          "Another process is creating the replication slot " + server.slot() + ".", null);
    }
    return state;
  }

  /**
   * Creates the slot anew, and returns its start once reads see everything before that. A new slot
   * is ahead of any former reader, which therefore cannot go on.
   */
  public WalPosition begin() throws SQLException {
    long start = create(ownState().isPresent());
    WalPosition.Timeline timeline = WalPosition.Timeline.of(session);
    String newest = session.value("pg_current_xact_id()");
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!PgSnapshot.allEndedThrough(session, newest)) {
      if (System.nanoTime() - deadline > 0) {
        throw blocked(null);
      }
      SqlSession.pause(10);
    }
    return new WalPosition(
        start,
        timeline,
        new WalPosition.Anchor(start, 0, 0),
        Optional.empty(),
        0,
        false,
        Optional.empty());
  }

  /**
   * Drops and creates the slot in one statement, so that the former reader never finds it missing.
   */
  private long create(boolean exists) throws SQLException {
    if (exists) {
      evictReader();
    }
    session.execute("SET lock_timeout = " + PATIENCE.toMillis());
    try {
      String start =
          session
              .row(
                  "SELECT lsn FROM pg_create_logical_replication_slot((%s || %s)::name, 'pgoutput'%s)"
                      .formatted(
                          exists ? "pg_drop_replication_slot(" + name() + ")::text" : "''",
                          name(),
                          session.version() >= FAILOVER_VERSION ? ", failover => true" : ""))
              .text("lsn");
      session.execute("SET lock_timeout = '10s'");
      return WalPosition.lsn(start);
    } catch (SQLException e) {
      if (SqlSession.LOCK_TIMEOUT.equals(e.getSQLState())) {
        throw blocked(e);
      }
      throw e;
    }
  }

  private ComblineException blocked(@Nullable SQLException cause) {
    return ComblineException.outside(
        "Cannot begin to read the log of %s: a transaction that has written is still open after %d s.\nEnd it; pg_stat_activity and pg_prepared_xacts show it."
            .formatted(server.name(), PATIENCE.toSeconds()),
        cause);
  }

  /** Ends the connections of an earlier owner, which may be frozen or cut off from the server. */
  public void evictReader() throws SQLException {
    session.execute(
        """
        SELECT pg_terminate_backend(pid, 5000) FROM pg_replication_slots JOIN pg_stat_activity ON pid = active_pid
        WHERE (slot_name = %s OR (temporary AND slot_name IN (%s))) AND application_name IN (%s, %s) AND usename = session_user
        """
            .formatted(
                name(),
                server.slotCopies().stream().map(SqlSession::literal).collect(joining(", ")),
                SqlSession.literal(SourceServer.APPLICATION),
                SqlSession.literal(server.application())));
  }

  /**
   * Lets the server delete the log that has been confirmed but not decoded through this slot. Only
   * decoding moves the slot's restart position. Peeking does that, and confirms nothing.
   *
   * @param reader our own process that has held the slot, and may not have ended yet
   */
  public void releaseConfirmedLog(int reader) throws SQLException {
    session.execute(
        """
      SELECT pg_terminate_backend(active_pid, 5000) FROM pg_replication_slots WHERE slot_name = %1$s AND active_pid = %2$d;
      SELECT count(*) FROM pg_logical_slot_peek_binary_changes(%1$s,
        (SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = %1$s), 1, 'proto_version', '1', 'publication_names', %3$s)
      """
            .formatted(name(), reader, server.publicationNames(false)));
  }

  public void drop() throws SQLException {
    if (state().filter(State::ours).isPresent()) {
      evictReader();
      session.execute("SELECT pg_drop_replication_slot(" + name() + ")");
    }
  }
}
