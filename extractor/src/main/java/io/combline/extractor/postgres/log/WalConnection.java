package io.combline.extractor.postgres.log;

import io.combline.extractor.postgres.position.ReplicationSlot;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * One connection to the slot, which is proven to continue from a position, and the poller that runs
 * ahead of it.
 *
 * @param backlog is read in place of the stream, if there is one
 * @param inserts the publication of inserts that the stream includes, if it does
 */
record WalConnection(
    SqlSession link,
    WalStream stream,
    Optional<BacklogReader> backlog,
    CatalogPoller poller,
    WalPosition.Timeline timeline,
    Optional<WalPosition.Inserts> inserts)
    implements AutoCloseable {
  interface PollerFactory {
    /**
     * @param reader the server's process that reads the slot for us
     */
    CatalogPoller open(int reader) throws SQLException;
  }

  static WalConnection open(
      SourceServer server,
      SqlSession session,
      WalPosition from,
      InsertsSwitch inserts,
      BacklogPolicy policy,
      PollerFactory pollers)
      throws SQLException {
    ContinuityCheck continuity = new ContinuityCheck(server, session, from);
    continuity.requireSlot();
    new IdentityCheck(server, session).requireUnread();
    new ReplicationSlot(server, session).evictReader();
    SqlSession link = server.openForReplication();
    List<SqlSession> batches = List.of();
    try {
      WalPosition.Timeline timeline = continuity.requireTimeline(link);
      continuity.requireSamePast(continuity.requireSlot());
      inserts.prepare(session);
      batches = policy.connect(session, from.lsn());
      WalStream stream = new WalStream(server, link, from.lsn(), inserts.inUse().isPresent());
      // Until we held the slot, someone could have moved it, and the server would then skip ahead
      // silently.
      continuity.requireSlot();
      Optional<BacklogReader> backlog =
          batches.isEmpty()
              ? Optional.empty()
              : Optional.of(new BacklogReader(server, policy, batches, stream));
      CatalogPoller poller = pollers.open(stream.reader());
      return new WalConnection(link, stream, backlog, poller, timeline, inserts.inUse());
    } catch (SQLException | RuntimeException e) {
      link.close();
      batches.forEach(SqlSession::close);
      throw e;
    }
  }

  /** Returns where the next message comes from. */
  MessageSource messages() {
    return backlog.isEmpty() ? stream : backlog.get();
  }

  @Override
  public void close() {
    link.close();
    backlog.ifPresent(BacklogReader::close);
    poller.close();
  }
}
