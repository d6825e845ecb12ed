package io.combline.extractor.postgres.log;

import io.combline.core.model.Position;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.LogGapException;
import io.combline.extractor.postgres.event.BeginMessage;
import io.combline.extractor.postgres.event.RelationMessage;
import io.combline.extractor.postgres.follow.FollowedTables;
import io.combline.extractor.postgres.position.LogEndMarker;
import io.combline.extractor.postgres.position.ReplicationSlot;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.SourceCatalog;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads pgoutput's stream. A transaction is passed on only after a poll of the catalog has seen it
 * committed. So reads see everything before our position, and no DDL before it goes unnoticed.
 */
public final class WalLog implements ChangeLog {
  private static final long POLL_MILLIS = 5;

  private final SourceServer server;
  private final SqlSession link;
  private final WalStream stream;
  private final WalPosition.Timeline history;
  private final FollowedTables tables = new FollowedTables();
  private final CatalogPoller poller;
  private @Nullable BeginMessage waiting;
  private WalPosition.Anchor anchor;
  private long lsn;
  private boolean unsettled;
  private @Nullable Position confirmed;

  private WalLog(
      SourceServer server,
      SourceCatalog catalog,
      LogEndMarker endMarker,
      SqlSession link,
      WalPosition from,
      WalPosition.Timeline history)
      throws SQLException {
    this.server = server;
    this.link = link;
    this.history = history;
    this.anchor = from.anchor();
    this.lsn = from.lsn();
    this.unsettled = from.unsettled();
    this.stream = new WalStream(server, link, from.lsn());
    this.poller =
        new CatalogPoller(server, catalog, endMarker, tables, link.driver().getBackendPID());
  }

  public static WalLog open(
      SourceServer server, SourceCatalog catalog, LogEndMarker endMarker, Position position) {
    return server.call(
        "read the log",
        session -> {
          IdentityCheck known = new IdentityCheck(server, session);
          WalPosition from = known.requireCluster(position, Optional.empty());
          ContinuityCheck continuity = new ContinuityCheck(server, session, from);
          continuity.requireSlot();
          known.requireUnread();
          new ReplicationSlot(server, session).evictReader();
          SqlSession link = server.openForReplication();
          WalLog log = null;
          try {
            WalPosition.Timeline history = continuity.requireTimeline(link);
            continuity.requireSamePast(continuity.requireSlot());
            log = new WalLog(server, catalog, endMarker, link, from, history);
            // Until we held the slot, someone could have moved it, and the server would then skip
            // ahead silently.
            continuity.requireSlot();
            return log;
          } catch (SQLException | RuntimeException e) {
            link.close();
            Optional.ofNullable(log).ifPresent(WalLog::close);
            throw e;
          }
        });
  }

  @Override
  public void follow(TableSchema table, Position from) {
    tables.follow(table, WalPosition.parse(from));
    poller.invalidate();
  }

  @Override
  public boolean read(ChangeSink sink, Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    try {
      while (!step(sink)) {
        stream.keepAlive();
        if (System.nanoTime() - deadline >= 0) {
          return false;
        }
        SqlSession.pause(POLL_MILLIS);
      }
      return true;
    } catch (SQLException e) {
      throw ContinuityCheck.failure(server, e);
    }
  }

  private boolean step(ChangeSink sink) throws SQLException {
    if (waiting == null) {
      ByteBuffer message = stream.poll();
      if (message == null) {
        return idle(sink);
      }
      byte kind = message.get();
      if (kind != 'B') {
        throw unknown(kind);
      }
      waiting = BeginMessage.parse(message);
    }
    BeginMessage transaction = waiting;
    if (poller
        .poll(poll -> poll.seen().sees(transaction.xid()) && poll.lsn() > transaction.commitLsn())
        .isEmpty()) {
      return false;
    }
    waiting = null;
    tables.report(transaction.commitLsn(), sink);
    commit(sink, transaction.epochMicros(), transaction.commitLsn(), changes(transaction, sink));
    anchor = anchor.after(transaction);
    return true;
  }

  /**
   * Moves the position on between transactions. The server reports how far it has read, which
   * includes changes of tables that are not published.
   */
  private boolean idle(ChangeSink sink) throws SQLException {
    long sent = Math.max(lsn, stream.received());
    CatalogPoller.Poll poll = poller.poll(last -> last.lsn() >= sent).orElseGet(poller::last);
    long reached = Math.max(lsn, Math.min(sent, poll.lsn()));
    if (sent >= poll.lsn() && tables.hasPendingEvents(reached)) {
      tables.report(reached, sink);
      commit(sink, poll.epochMicros(), reached, reached);
      return true;
    }
    if (tables.settled()) {
      lsn = reached;
      unsettled = false;
    }
    return false;
  }

  /** Reads a transaction's changes, and returns the end of its commit record. */
  private long changes(BeginMessage transaction, ChangeSink sink) throws SQLException {
    while (true) {
      ByteBuffer message = stream.next();
      byte kind = message.get();
      switch (kind) {
        case 'I', 'U', 'D', FollowedTables.TOO_LARGE ->
            tables.row(kind, message, transaction, sink);
        case 'R' -> tables.describe(RelationMessage.parse(message));
        case 'T' -> tables.truncate(message, transaction, sink);
        // These give the names of a type and of a replication origin, which we do not need.
        case 'Y', 'O' -> {}
        case 'C' -> {
          return message.getLong(message.position() + 1 + Long.BYTES);
        }
        default -> throw unknown(kind);
      }
    }
  }

  private void commit(ChangeSink sink, long epochMicros, long id, long end) {
    byte[] text = WalPosition.print(id).getBytes(StandardCharsets.US_ASCII);
    sink.commit(epochMicros, text, text.length);
    lsn = end;
    unsettled = !tables.settled();
  }

  private static LogGapException unknown(byte kind) {
    return new LogGapException("The log has a message of the unknown kind " + kind + ".");
  }

  @Override
  public Position position() {
    return new WalPosition(lsn, history, anchor, unsettled, Optional.empty()).toPosition();
  }

  @Override
  public void confirm(Position committed) {
    if (committed.equals(confirmed)) {
      return;
    }
    try {
      stream.confirm(WalPosition.parse(committed).lsn());
    } catch (SQLException e) {
      throw ContinuityCheck.failure(server, e);
    }
    confirmed = committed;
  }

  @Override
  public void close() {
    link.close();
    poller.close();
  }
}
