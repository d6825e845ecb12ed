package io.combline.extractor.mysql.log;

import com.github.shyiko.mysql.binlog.network.ServerException;
import io.combline.core.ComblineException;
import io.combline.core.model.TableName;
import io.combline.core.spi.LogGapException;
import io.combline.extractor.mysql.check.LogCoverageCheck;
import io.combline.extractor.mysql.event.DamagedLogException;
import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.event.EventType;
import io.combline.extractor.mysql.event.TransactionStart;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.FileOffset;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.position.PrimaryClock;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.server.ReplicaConnection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The log connections of one reader, all to one server. */
final class LogConnections implements Binlog.Link {
  /** The error codes of a server that cannot give its log from the position that was asked for. */
  private static final Set<Integer> CANNOT_GIVE_LOG = Set.of(1236, 13_114);

  private static final String READ = "read the log";
  private static final Duration AUDIT_EVERY = Duration.ofSeconds(2);

  /** Asks for the log on a new connection. */
  interface DumpRequest {
    InputStream send(ReplicaConnection connection) throws IOException;
  }

  private final SourceServer server;
  private final TableSelection selection;
  private final PrimaryClock clock;
  private final String identity;
  private final long serverId;
  private final Consumer<BinlogPosition> onFollow;
  private final AtomicReference<String> lastUnreadable;
  private final Set<ReplicaConnection> connections = ConcurrentHashMap.newKeySet();
  private volatile boolean closed;
  private long auditedAt = System.nanoTime();

  /**
   * @param lastUnreadable the position at which this source's log last could not be read. It is
   *     shared with the source's later readers.
   */
  LogConnections(
      SourceServer server,
      SqlSession session,
      TableSelection selection,
      PrimaryClock clock,
      Consumer<BinlogPosition> onFollow,
      AtomicReference<String> lastUnreadable) {
    this.server = server;
    this.selection = selection;
    this.clock = clock;
    this.identity = session.identity();
    this.serverId = Long.parseLong(session.variable("server_id"));
    this.onFollow = onFollow;
    this.lastUnreadable = lastUnreadable;
  }

  static boolean cannotGiveLog(Exception failure) {
    return failure instanceof ServerException refusal
        && CANNOT_GIVE_LOG.contains(refusal.getErrorCode());
  }

  /** Opens a connection, and reads up to the first event of its first file. */
  LogFiles.Stream open(DumpRequest request) throws IOException {
    ReplicaConnection connection = new ReplicaConnection(server);
    connections.add(connection);
    Runnable closer =
        () -> {
          connections.remove(connection);
          connection.close();
        };
    try {
      if (closed) {
        throw new IOException("the connection was closed");
      }
      EventReader reader = new EventReader(request.send(connection));
      if (reader.next().serverId() != serverId) {
        throw new IOException("the address leads to more than one server");
      }
      if (reader.next().type() != EventType.FORMAT) {
        throw new DamagedLogException("a log file does not start with its format");
      }
      return new LogFiles.Stream(reader, closer);
    } catch (IOException | RuntimeException e) {
      closer.run();
      throw e;
    }
  }

  @Override
  public LogFiles.Stream read(FileOffset from) throws IOException {
    return open(connection -> connection.fromOffset(from.file(), from.offset(), true));
  }

  @Override
  public List<String> names() {
    return server.call(READ, session -> new LogStatus(session).files()).stream()
        .map(FileOffset::file)
        .toList();
  }

  @Override
  public void following(BinlogPosition from) {
    onFollow.accept(from);
  }

  @Override
  public void audit(Supplier<BinlogPosition> reader, Set<TableName> parents) {
    if (System.nanoTime() - auditedAt >= AUDIT_EVERY.toNanos()) {
      server.poll(READ, session -> audit(session, reader.get(), parents));
      auditedAt = System.nanoTime();
    }
  }

  private long audit(SqlSession session, BinlogPosition position, Set<TableName> parents)
      throws SQLException {
    // A connection may keep getting heartbeats from a log that was reset, or from a server that is
    // no longer the primary.
    LogCoverageCheck coverage = new LogCoverageCheck(server, session, selection);
    if (!session.identity().equals(identity)
        || coverage.status().end().isBefore(position.fileOffset())) {
      throw server
          .failures()
          .of(READ, new IOException("the server's log is no longer the one being read"));
    }
    coverage.require(parents);
    new UnloggedChanges(server, session).requireNone(position);
    return clock.recentAnswerMillis(session, AUDIT_EVERY);
  }

  /**
   * A commit's time also tells users how far the copies are complete. A replica's own transaction,
   * such as a monitor's heartbeat, says nothing about its primary's, so its time is capped.
   */
  @Override
  public long timeOfOther(TransactionStart transaction) {
    return clock.isOnReplica() && transaction.serverId() == serverId
        ? Math.min(transaction.micros(), clock.lastAnswerMillis() * 1000)
        : transaction.micros();
  }

  /**
   * The bytes may have been damaged in transit, so only a second failure at the same position
   * counts as a gap in the log.
   */
  @Override
  public ComblineException failure(Exception cause, BinlogPosition position) {
    if (cause instanceof IOException broken && !cannotGiveLog(cause)) {
      return server.failures().of(READ, broken);
    }
    String text =
        "The log of %s (%s) cannot be read after %s: %s."
            .formatted(server.name(), server.url(), position.fileOffset(), firstSentence(cause));
    String where = position.server() + " " + position.fileOffset();
    return where.equals(lastUnreadable.getAndSet(where))
        ? new LogGapException(text)
        : ComblineException.outside(
            text + "\nIf that happens again, every table is copied again.", cause);
  }

  static String firstSentence(Exception failure) {
    return String.valueOf(failure.getMessage()).split("[.;]( |$)", 2)[0];
  }

  @Override
  public void close() {
    closed = true;
    connections.forEach(ReplicaConnection::close);
  }
}
