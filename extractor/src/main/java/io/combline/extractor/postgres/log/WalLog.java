package io.combline.extractor.postgres.log;

import io.combline.core.ComblineException;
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
import io.combline.extractor.postgres.schema.PgPublication;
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

  /** The longest time for which one read goes on in order to reach a poll. */
  private static final Duration LONGEST_CATCH_UP = Duration.ofSeconds(5);

  private final SourceServer server;
  private final FollowedTables tables = new FollowedTables();
  private final InsertsSwitch inserts;
  private final BacklogPolicy backlogs;
  private final WalConnection.PollerFactory pollers;
  private final WalPosition.Timeline timeline;
  private volatile WalConnection connection;
  private volatile boolean closed;
  private volatile boolean failed;
  private @Nullable BeginMessage waiting;
  private WalPosition.Anchor anchor;
  private long lsn;

  /** Where the log ended at the last poll. */
  private long logEnd;

  private long countedMicros;
  private boolean unsettled;
  private boolean gaveUpCatchingUp;
  private @Nullable Position confirmed;

  private WalLog(
      SourceServer server,
      SourceCatalog catalog,
      LogEndMarker endMarker,
      BacklogPolicy backlogs,
      SqlSession session,
      WalPosition from)
      throws SQLException {
    InsertsSwitch insertsSwitch = new InsertsSwitch(server, endMarker, from.inserts());
    this.server = server;
    this.inserts = insertsSwitch;
    this.backlogs = backlogs;
    this.pollers =
        reader -> new CatalogPoller(server, catalog, endMarker, tables, insertsSwitch, reader);
    this.connection = WalConnection.open(server, session, from, inserts, backlogs, pollers);
    this.timeline = connection.timeline();
    this.anchor = from.anchor();
    this.lsn = from.lsn();
    this.countedMicros = from.countedMicros();
    this.unsettled = from.unsettled();
  }

  public static WalLog open(
      SourceServer server,
      SourceCatalog catalog,
      LogEndMarker endMarker,
      BacklogPolicy backlogs,
      Position position) {
    return server.call(
        "read the log",
        session ->
            new WalLog(
                server,
                catalog,
                endMarker,
                backlogs,
                session,
                new IdentityCheck(server, session).requireCluster(position, Optional.empty())));
  }

  @Override
  public void follow(TableSchema table, Position from) {
    tables.follow(table, WalPosition.parse(from));
    connection.poller().invalidate();
    // Only the next poll can tell whether the copy lacks rows that the reader has passed.
    unsettled |= table.unlogged().isEmpty();
  }

  @Override
  public boolean read(ChangeSink sink, Duration wait) {
    if (!readTransaction(sink, wait)) {
      return false;
    }
    if (tables.isUncertain() && !gaveUpCatchingUp) {
      catchUp(sink);
    }
    gaveUpCatchingUp = tables.isUncertain();
    return true;
  }

  /**
   * Reads on until the time of no drop or rename is in doubt. The engine commits only between two
   * reads, so readers then see none of the states in between. A long backlog is not held back like
   * this.
   */
  private void catchUp(ChangeSink sink) {
    long deadline = System.nanoTime() + LONGEST_CATCH_UP.toNanos();
    while (tables.isUncertain() && System.nanoTime() - deadline < 0) {
      readTransaction(sink, Duration.ofMillis(POLL_MILLIS));
    }
  }

  private boolean readTransaction(ChangeSink sink, Duration wait) {
    long deadline = System.nanoTime() + wait.toNanos();
    try {
      if (hasOutdatedConnection()) {
        reconnect();
      }
      while (!step(sink)) {
        connection.stream().keepAlive();
        if (System.nanoTime() - deadline >= 0) {
          return false;
        }
        SqlSession.pause(POLL_MILLIS);
      }
      return true;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** The loss of the publication of inserts is no gap. The next connection does without it. */
  private RuntimeException failure(SQLException e) {
    failed = true;
    Optional<WalPosition.Inserts> used = connection.inserts();
    if (used.isPresent()
        && ContinuityCheck.NO_PUBLICATION.equals(e.getSQLState())
        && server.call("read the log", session -> PgPublication.readInserts(server, session)).oid()
            != used.get().publication()) {
      return ComblineException.outside(
          "The publication " + server.insertsPublication() + " was dropped.", e);
    }
    return ContinuityCheck.failure(server, e);
  }

  private boolean hasOutdatedConnection() {
    return connection.messages() instanceof BacklogReader backlog
        ? backlog.isOver()
        : backlogs.isDue(lsn, logEnd);
  }

  /** A stream that was not read has not told the slot which log it no longer needs. */
  private void disconnect() {
    WalConnection old = connection;
    old.close();
    if (old.backlog().isPresent() && !failed) {
      try {
        server.run(
            "release the log",
            session ->
                new ReplicationSlot(server, session).releaseConfirmedLog(old.stream().reader()));
      } catch (ComblineException e) {
        // The next stream does the same, only more slowly.
      }
    }
  }

  /**
   * Connects anew at our position, since a stream can change neither its start nor its
   * publications.
   */
  private void reconnect() {
    disconnect();
    waiting = null;
    confirmed = null;
    connection =
        server.call(
            "read the log",
            session -> WalConnection.open(server, session, here(), inserts, backlogs, pollers));
    if (closed || !connection.timeline().equals(timeline)) {
      connection.close();
      throw ComblineException.outside(
          "The connection to the log of " + server.name() + " has ended.", null);
    }
  }

  private boolean step(ChangeSink sink) throws SQLException {
    if (!inserts.inUse().equals(connection.inserts())) {
      reconnect();
    }
    if (waiting == null) {
      ByteBuffer message = connection.messages().poll();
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
    if (connection
        .poller()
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
    long sent = Math.max(lsn, connection.messages().received());
    CatalogPoller poller = connection.poller();
    CatalogPoller.Poll poll = poller.poll(last -> last.lsn() >= sent).orElseGet(poller::last);
    long reached = Math.max(lsn, Math.min(sent, poll.lsn()));
    if (sent >= poll.lsn() && tables.hasPendingEvents(reached)) {
      tables.report(reached, sink);
      commit(sink, poll.epochMicros(), reached, reached);
      return true;
    }
    if (tables.settled()) {
      moveTo(reached);
    }
    return false;
  }

  /** Reads a transaction's changes, and returns the end of its commit record. */
  private long changes(BeginMessage transaction, ChangeSink sink) throws SQLException {
    MessageSource messages = connection.messages();
    while (true) {
      ByteBuffer message = messages.next();
      byte kind = message.get();
      switch (kind) {
        case 'I', 'U', 'D', FollowedTables.TOO_LARGE, FollowedTables.UNCONVERTIBLE ->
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
    moveTo(end);
  }

  private void moveTo(long reached) {
    lsn = reached;
    unsettled = !tables.settled();
    logEnd = connection.poller().last().lsn();
    countedMicros = connection.poller().last().countedMicros();
    inserts.advanceTo(reached);
  }

  private static LogGapException unknown(byte kind) {
    return new LogGapException("The log has a message of the unknown kind " + kind + ".");
  }

  @Override
  public Position position() {
    return here().toPosition();
  }

  private WalPosition here() {
    return new WalPosition(
        lsn, timeline, anchor, inserts.inUse(), countedMicros, unsettled, Optional.empty());
  }

  @Override
  public void confirm(Position committed) {
    if (committed.equals(confirmed)) {
      return;
    }
    try {
      connection.stream().confirm(WalPosition.parse(committed).lsn());
    } catch (SQLException e) {
      throw ContinuityCheck.failure(server, e);
    }
    confirmed = committed;
  }

  @Override
  public void close() {
    closed = true;
    disconnect();
  }
}
