package io.combline.extractor.mysql.log;

import io.combline.core.model.ServerIdentity;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.UnknownServerException;
import io.combline.extractor.mysql.event.DamagedLogException;
import io.combline.extractor.mysql.event.EndOfLogException;
import io.combline.extractor.mysql.event.Event;
import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.event.EventType;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.FileOffset;
import io.combline.extractor.mysql.position.Gtids;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.position.MariaDbGtids;
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.server.ReplicaConnection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.io.IOException;
import java.io.InputStream;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Proves that a server's log continues from a position, and asks for it. */
final class ContinuityCheck {
  /** About this much of the log is on its way before a connection can be closed. */
  private static final long BYTES_IN_TRANSIT = 1 << 20;

  private final SourceServer server;
  private final SqlSession session;
  private final LogStatus status;
  private final LogConnections link;
  private final BinlogPosition from;

  ContinuityCheck(
      SourceServer server, SqlSession session, LogConnections link, BinlogPosition from) {
    this.server = server;
    this.session = session;
    this.status = new LogStatus(session);
    this.link = link;
    this.from = from;
  }

  /**
   * Proves that the server is the known one, or that its log continues the known one's.
   *
   * @param catalog shows whether the server has any of the selected tables
   */
  void requireKnown(Optional<ServerIdentity> known, SourceCatalog catalog)
      throws SQLException, IOException {
    if (!from.server().equals(session.identity())) {
      requireSuccessor(known);
      return;
    }
    // The position has MySQL's UUID, which is proof enough. It also has MariaDB's server_id, but
    // most servers have the same one.
    boolean same = known.map(server.identity(session)::equals).orElse(!session.isMariaDb());
    // A MariaDB that was installed anew on the same host can be told from the old one only by its
    // data.
    if (same && (!session.isMariaDb() || !catalog.names().isEmpty())) {
      return;
    }
    Optional<String> doubt = doubt(known);
    if (doubt.isPresent()) {
      throw unknown(known, same ? "it has none of the tables, and " + doubt.get() : doubt.get());
    }
  }

  /**
   * For a server that has the position's id, returns why its log does not prove that it is the same
   * server. The result is empty if the log does prove it.
   */
  private Optional<String> doubt(Optional<ServerIdentity> known) throws SQLException, IOException {
    if (!session.logIsOn()) {
      return Optional.of("it has no binary log");
    }
    try {
      if (requireSameFiles()) {
        requireSameSignature();
      } else if (!beginsAtPosition()) {
        return Optional.of("its log begins after " + from.fileOffset());
      }
    } catch (LogGapException gap) {
      return Optional.of("its log does not continue from " + from.fileOffset());
    }
    String id = server.identity(session).id();
    return from.signature() == null && known.filter(before -> !before.id().equals(id)).isPresent()
        ? Optional.of("nothing in its log shows that it is the same server")
        : Optional.empty();
  }

  /**
   * Returns whether the log's oldest file begins just after the position, whose own file is gone.
   */
  private boolean beginsAtPosition() throws SQLException {
    Gtids ours = from.gtids();
    Gtids purged = status.purged();
    return ours != null && ours.covers(purged) && (!session.isMariaDb() || purged.covers(ours));
  }

  /** Proves that the log continues, and returns its events from the position on. */
  EventReader resume() throws SQLException, IOException {
    Gtids gtids = gtids();
    if (!from.server().equals(session.identity())) {
      requireSuccessor(Optional.empty());
    } else if (requireSameFiles()) {
      BinlogPosition.FileSignature signature = from.signature();
      if (signature != null && canResumeAt(signature, gtids)) {
        EventReader reader = openAt(signature, false).events();
        if (!reader.skipTo(from.fileOffset().offset())) {
          throw replaced();
        }
        return reader;
      }
      requireSameSignature();
    }
    return link.open(connection -> request(connection, gtids)).events();
  }

  /**
   * Returns whether one connection can both show the signature and go on from the position. That
   * matters because the server sends its backlog down each connection, even one that is closed at
   * once.
   */
  private boolean canResumeAt(BinlogPosition.FileSignature signature, @Nullable Gtids gtids)
      throws SQLException {
    long offset = from.fileOffset().offset();
    return offset <= FileOffset.LAST_REQUESTABLE
        && (signature.offset() == 0 || offset - signature.offset() <= BYTES_IN_TRANSIT)
        // Only when asked by GTID does MySQL refuse a log that lacks some of its transactions.
        && (gtids == null
            || (signature.aligned() && (session.isMariaDb() || gtids.covers(status.purged()))));
  }

  private InputStream request(ReplicaConnection connection, @Nullable Gtids gtids)
      throws IOException {
    if (gtids == null) {
      return connection.fromOffset(from.fileOffset().file(), from.fileOffset().offset(), false);
    }
    return gtids instanceof MariaDbGtids state
        ? connection.after(state.latest().toString(), false)
        : connection.without(gtids.toString());
  }

  /** Returns the transactions before the position, or null if reading goes on without GTIDs. */
  @Nullable Gtids gtids() throws SQLException {
    return status.gtids() == null ? null : from.gtids();
  }

  private void requireSuccessor(Optional<ServerIdentity> known) throws SQLException, IOException {
    Optional<String> objection =
        session.logIsOn()
            ? new FailoverCheck(session, link, from).objection()
            : Optional.of("it has no binary log");
    if (objection.isPresent()) {
      throw unknown(known, objection.get());
    }
  }

  private UnknownServerException unknown(Optional<ServerIdentity> known, String objection) {
    String setting = from.server().contains("-") ? "server_uuid " : "server_id ";
    return server.unknown(
        session,
        known.map(ServerIdentity::toString).orElse("the server with " + setting + from.server()),
        objection);
  }

  /**
   * Requires the log's files and GTIDs to reach the position, and returns whether the position's
   * file still exists. If it does not, only GTIDs can resume reading.
   */
  private boolean requireSameFiles() throws SQLException {
    boolean byGtid = gtids() != null;
    FileOffset fileOffset = from.fileOffset();
    List<FileOffset> files = status.files();
    Optional<FileOffset> end =
        files.stream().filter(file -> file.file().equals(fileOffset.file())).findFirst();
    if (end.isEmpty() && fileOffset.isBefore(files.get(0))) {
      if (!byGtid) {
        throw purged(fileOffset.file() + " was purged");
      }
    } else if (end.isEmpty() || end.get().isBefore(fileOffset)) {
      throw replaced();
    }
    if (byGtid && !status.has(from)) {
      throw gap("lacks transactions that it had before. It was reset or restored");
    }
    return end.isPresent();
  }

  private void requireSameSignature() throws IOException {
    BinlogPosition.FileSignature signature = from.signature();
    if (signature != null) {
      openAt(signature, true).close();
    }
  }

  /** Opens the position's file, and proves by its signature that it is the one that was read. */
  private LogFiles.Stream openAt(BinlogPosition.FileSignature signature, boolean onlyToProve)
      throws IOException {
    String file = from.fileOffset().file();
    long withoutEvent = onlyToProve ? FileOffset.FILE_START : from.fileOffset().offset();
    long offset = signature.offset() == 0 ? withoutEvent : signature.offset();
    try {
      LogFiles.Stream stream =
          link.open(connection -> connection.fromOffset(file, offset, onlyToProve));
      EventReader reader = stream.events();
      if (reader.fileCreated() == signature.fileCreated()
          && (signature.offset() == 0 || firstFingerprint(reader) == signature.checksum())) {
        return stream;
      }
      stream.close();
      throw replaced();
    } catch (DamagedLogException | EndOfLogException e) {
      throw replaced();
    } catch (IOException e) {
      if (LogConnections.cannotGiveLog(e)) {
        throw replaced();
      }
      throw e;
    }
  }

  private static long firstFingerprint(EventReader reader) throws IOException {
    Event event = reader.next();
    // An encrypted file has one more event before any other.
    return (event.type() == EventType.FILE_NOTE ? reader.next() : event).fingerprint();
  }

  LogGapException purged(String detail) {
    return new LogGapException(
        opening()
            + "was purged of changes that were not yet read: "
            + detail
            + ".\n"
            + "Keep the log for longer than Combline may be stopped; `combline check` shows how.");
  }

  private LogGapException replaced() {
    return gap(
        "no longer has what was read up to " + from.fileOffset() + ". It was reset or restored");
  }

  private LogGapException gap(String what) {
    return new LogGapException(opening() + what + ".");
  }

  private String opening() {
    return "The log of %s (%s) ".formatted(server.name(), server.url());
  }
}
