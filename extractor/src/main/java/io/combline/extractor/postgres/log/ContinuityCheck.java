package io.combline.extractor.postgres.log;

import io.combline.core.ComblineException;
import io.combline.core.spi.LogGapException;
import io.combline.extractor.postgres.event.BeginMessage;
import io.combline.extractor.postgres.position.ReplicationSlot;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;

/** Proves that the server's log continues from our position. Each failure is a gap. */
record ContinuityCheck(SourceServer server, SqlSession session, WalPosition from) {
  /**
   * Lists transactions in the slot without consuming them. In a Begin message, the commit's LSN
   * follows the first byte. The rows are left unconverted, as in {@link WalStream}.
   */
  private static final String BEGINS =
      """
      SELECT encode(data, 'hex') AS hex
      FROM set_config('client_encoding', 'SQL_ASCII', true) unconverted,
        pg_logical_slot_peek_binary_changes((%s || left(unconverted, 0))::name, '%s', NULL, 'proto_version', '1', 'publication_names', %s)
      WHERE get_byte(data, 0) = ascii('B') AND substr(data, 2, 8) BETWEEN int8send(%d::bigint) AND int8send(%d::bigint - 1)
      LIMIT 2
      """;

  /** The SQLSTATE of a change that is older than a publication, or younger than its DROP. */
  static final String NO_PUBLICATION = "42704";

  /**
   * Turns a failure into a gap if the log is gone, predates the publication, or has invalid data.
   */
  static RuntimeException failure(SourceServer server, SQLException e) {
    ComblineException failure = server.failure("read the log", e);
    return String.valueOf(e.getSQLState()).matches("58P01|22.*|" + NO_PUBLICATION)
        ? new LogGapException(failure.summary())
        : failure;
  }

  /** After a failover, the new timeline must have branched off at or past our position. */
  WalPosition.Timeline requireTimeline(SqlSession link) throws SQLException {
    WalPosition.Timeline now = WalPosition.Timeline.of(link);
    long ours = from.timeline().number();
    boolean continues =
        now.system().equals(from.timeline().system())
            && (now.number() == ours
                || (now.number() > ours
                    && link.row("TIMELINE_HISTORY " + now.number())
                        .text("content")
                        .lines()
                        .map(line -> line.split("\t", -1))
                        .anyMatch(
                            fork ->
                                fork[0].equals(Long.toString(ours))
                                    && WalPosition.lsn(fork[1]) >= from.lsn())));
    if (!continues) {
      throw new LogGapException(
          "The server's timeline %d lacks changes that were copied from timeline %d."
              .formatted(now.number(), ours));
    }
    return now;
  }

  /** The slot must have all of the log after our position. */
  ReplicationSlot.State requireSlot() throws SQLException {
    ReplicationSlot.State state =
        new ReplicationSlot(server, session).ownState().orElseThrow(() -> gap("was dropped"));
    if (!state.usable()) {
      throw gap("was invalidated, as happens beyond max_slot_wal_keep_size");
    }
    if (state.confirmed() > from.lsn()) {
      throw gap(state.aheadOf(from) + ", so something else has read it");
    }
    if (WalPosition.lsn(session.value("pg_current_wal_flush_lsn()")) < from.lsn()) {
      throw restored("its log ends before our position " + WalPosition.print(from.lsn()));
    }
    if (state.confirmed() < from.anchor().slotStart()) {
      throw restored("its slot " + server.slot() + " is older than the one that we read");
    }
    return state;
  }

  /**
   * Proves that the log before our position is the one that we read. The slot must have no reader.
   *
   * <p>A server that was restored from a file-system snapshot keeps its timeline, and soon writes
   * past our position. But its slot is behind us, as it also is after a crash, and so still has the
   * log up to our position. That part of the log must end with the transaction that we read last.
   */
  void requireSamePast(ReplicationSlot.State state) {
    WalPosition.Anchor anchor = from.anchor();
    if (state.confirmed() == from.lsn() || anchor.equals(WalPosition.Anchor.NONE)) {
      return;
    }
    long lastRead = Math.max(state.confirmed(), anchor.commitLsn());
    boolean withInserts = from.inserts().filter(inserts -> inserts.since() <= lastRead).isPresent();
    List<WalPosition.Anchor> found = replay(from.lsn(), withInserts);
    List<WalPosition.Anchor> expected =
        anchor.commitLsn() >= state.confirmed() ? List.of(anchor) : List.of();
    if (found.isEmpty() && !expected.isEmpty()) {
      // The last transaction may be in a publication of inserts that has been dropped since. The
      // server reads the catalog as it was then, so a replay that ends there still finds it.
      found = replay(anchor.commitLsn() + 1, true);
    }
    if (!found.equals(expected)) {
      throw restored(
          "its log before %s has other transactions than those that were copied"
              .formatted(WalPosition.print(from.lsn())));
    }
  }

  /**
   * Returns the first transactions from the anchor up to an LSN, without moving the slot.
   *
   * @param withInserts whether they were read with the publication of inserts. The server sends
   *     only the transactions that change a published table, from version 15
   */
  private List<WalPosition.Anchor> replay(long end, boolean withInserts) {
    WalPosition.Anchor anchor = from.anchor();
    // This uses its own session, since the plug-in's caches would outlast the call in a shared one.
    try (SqlSession own = server.open()) {
      return own
          .scan(
              BEGINS.formatted(
                  SqlSession.literal(server.slot()),
                  WalPosition.print(end),
                  server.publicationNames(withInserts),
                  anchor.commitLsn(),
                  end))
          .stream()
          .map(row -> ByteBuffer.wrap(HexFormat.of().parseHex(row.text("hex"))).position(1))
          .map(message -> anchor.after(BeginMessage.parse(message)))
          .toList();
    } catch (SQLException e) {
      if (withInserts && NO_PUBLICATION.equals(e.getSQLState())) {
        return replay(end, false);
      }
      throw failure(server, e);
    }
  }

  private LogGapException gap(String cause) {
    return new LogGapException("The replication slot " + server.slot() + " " + cause + ".");
  }

  private static LogGapException restored(String sign) {
    return new LogGapException("The server was restored to an earlier state: " + sign + ".");
  }
}
