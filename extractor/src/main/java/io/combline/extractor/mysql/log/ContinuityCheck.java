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
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Proves that a server's log continues from a position, and chooses how to ask for it. */
final class ContinuityCheck {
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
    if (same && !session.isMariaDb()) {
      return;
    }
    Optional<String> doubt = doubt(known);
    // A MariaDB that was installed anew on the same host can be told from the old one only by its
    // data.
    if (doubt.isPresent() && (!same || catalog.names().isEmpty())) {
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
      if (!proveSameLog() && !beginsAtPosition()) {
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

  /**
   * Proves that the log continues, and returns the GTIDs to resume from. The result is empty if
   * reading resumes from the file and offset.
   */
  Optional<Gtids> prove() throws SQLException, IOException {
    if (from.server().equals(session.identity())) {
      proveSameLog();
    } else {
      requireSuccessor(Optional.empty());
    }
    return byGtid() ? Optional.ofNullable(from.gtids()) : Optional.empty();
  }

  private boolean byGtid() throws SQLException {
    return from.gtids() != null && status.gtids() != null;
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
   * Proves that this is the log that was read before, and returns whether the position's file still
   * exists. If it does not, only GTIDs can resume reading.
   */
  private boolean proveSameLog() throws SQLException, IOException {
    boolean byGtid = byGtid();
    FileOffset fileOffset = from.fileOffset();
    List<FileOffset> files = status.files();
    Optional<FileOffset> end =
        files.stream().filter(file -> file.file().equals(fileOffset.file())).findFirst();
    if (end.isEmpty() && fileOffset.isBefore(files.get(0))) {
      if (!byGtid) {
        throw purged(fileOffset.file() + " was purged");
      }
    } else if (end.isEmpty() || end.get().isBefore(fileOffset) || !hasSameSignature()) {
      throw gap("no longer has what was read up to " + fileOffset + ". It was reset or restored");
    }
    if (byGtid && !status.has(from)) {
      throw gap("lacks transactions that it had before. It was reset or restored");
    }
    return end.isPresent();
  }

  private boolean hasSameSignature() throws IOException {
    BinlogPosition.FileSignature signature = from.signature();
    if (signature == null) {
      return true;
    }
    FileOffset fileOffset =
        new FileOffset(
            from.fileOffset().file(), Math.max(FileOffset.FILE_START, signature.offset()));
    try (LogFiles.Stream stream = link.read(fileOffset)) {
      EventReader reader = stream.events();
      return reader.fileCreated() == signature.fileCreated()
          && (signature.offset() == 0 || firstFingerprint(reader) == signature.checksum());
    } catch (DamagedLogException | EndOfLogException e) {
      return false;
    } catch (IOException e) {
      if (LogConnections.cannotGiveLog(e)) {
        return false;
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

  private LogGapException gap(String what) {
    return new LogGapException(opening() + what + ".");
  }

  private String opening() {
    return "The log of %s (%s) ".formatted(server.name(), server.url());
  }
}
