package io.combline.extractor.mysql.log;

import io.combline.extractor.mysql.event.EndOfLogException;
import io.combline.extractor.mysql.event.Event;
import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.event.EventType;
import io.combline.extractor.mysql.event.TransactionStart;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.Gtids;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.position.MariaDbGtids;
import io.combline.extractor.mysql.position.ReplicationStatus;
import io.combline.extractor.mysql.server.SqlSession;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Optional;

/** Decides by GTIDs whether a server has taken over from the one that a position came from. */
final class FailoverCheck {
  private final SqlSession session;
  private final LogConnections link;
  private final BinlogPosition from;

  FailoverCheck(SqlSession session, LogConnections link, BinlogPosition from) {
    this.session = session;
    this.link = link;
    this.from = from;
  }

  /** Returns why the server cannot be the successor, or empty if it is. */
  Optional<String> objection() throws SQLException, IOException {
    LogStatus status = new LogStatus(session);
    Gtids ours = from.gtids();
    Gtids theirs = status.applied();
    if (ours == null || theirs == null || ours.isEmpty()) {
      return Optional.of("no GTIDs show that it has taken over");
    }
    if (!theirs.sharesOriginWith(ours)) {
      return Optional.of("it has none of the transactions that were read");
    }
    if (theirs.covers(ours)) {
      return ours instanceof MariaDbGtids state && hasOtherLastTransaction(state)
          ? Optional.of("it has other transactions under the same GTIDs")
          : Optional.empty();
    }
    if (new ReplicationStatus(session).mayBeReplica() || ours.covers(theirs)) {
      return Optional.of(
          "it is behind what was read. It may yet catch up, and `run` then goes on by itself");
    }
    return Optional.of("it has diverged, and lacks transactions that were read");
  }

  /**
   * Compares the time of the last transaction that we read with the server's. Unrelated MariaDB
   * servers use the same GTIDs, but only a real replica also has the same statement time.
   */
  private boolean hasOtherLastTransaction(MariaDbGtids ours) throws IOException {
    if (from.lastStatementSeconds() == 0 || ours.lastNumber() <= 1) {
      return false;
    }
    String before = ours.beforeLast().toString();
    try (LogFiles.Stream stream = link.open(connection -> connection.after(before, true))) {
      EventReader reader = stream.events();
      TransactionStart start = new TransactionStart();
      while (true) {
        if (start.read(reader.next(), reader) && start.origin().equals(ours.lastOrigin())) {
          return start.number() == ours.lastNumber()
              && firstStatement(reader).seconds() != from.lastStatementSeconds();
        }
      }
    } catch (IOException e) {
      // A replica that was set up from a backup has applied transactions that it never logged.
      if (e instanceof EndOfLogException || LogConnections.cannotGiveLog(e)) {
        return false;
      }
      throw e;
    }
  }

  /**
   * If the GTID that we asked for never existed, as before a new primary's first transaction, the
   * server slips a list of GTIDs in after the next one.
   */
  private static Event firstStatement(EventReader reader) throws IOException {
    Event event = reader.next();
    return event.type() == EventType.FILE_NOTE ? reader.next() : event;
  }
}
