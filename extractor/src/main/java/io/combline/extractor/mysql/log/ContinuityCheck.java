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
   * @param catalog of the selected tables
   */
  void requireKnown(Optional<ServerIdentity> known, SourceCatalog catalog)
      throws SQLException, IOException {
    if (!from.server().equals(session.identity())) {
      requireSuccessor(known);
      return;
    }
    // MySQL's UUID is in the position. MariaDB's server_id is too, but most servers have the same.
    boolean same = known.map(server.identity(session)::equals).orElse(!session.isMariaDb());
    if (same && !session.isMariaDb()) {
      return;
    }
    Optional<String> doubt = doubt(known);
    // A MariaDB that was installed anew on the same host differs in nothing but its data.
    if (doubt.isPresent() && (!same || catalog.names().isEmpty())) {
      throw unknown(known, same ? "it has none of the tables, and " + doubt.get() : doubt.get());
    }
  }

  /** Why the log of a server with the position's id does not show that it is that server. */
  private Optional<String> doubt(Optional<ServerIdentity> known) throws SQLException, IOException {
    if (!session.logIsOn()) {
      return Optional.of("it has no binary log");
    }
    try {
      if (!proveSameLog() && !beginsAtPosition()) {
        return Optional.of("its log begins after " + from.place());
      }
    } catch (LogGapException gap) {
      return Optional.of("its log does not continue from " + from.place());
    }
    String id = server.identity(session).id();
    return from.mark() == null && known.filter(before -> !before.id().equals(id)).isPresent()
        ? Optional.of("nothing in its log shows that it is the same server")
        : Optional.empty();
  }

  /** Whether the log's oldest file follows just after the position, whose own file is gone. */
  private boolean beginsAtPosition() throws SQLException {
    Gtids ours = from.gtids();
    Gtids purged = status.purged();
    return ours != null && ours.covers(purged) && (!session.isMariaDb() || purged.covers(ours));
  }

  /** The GTIDs to go on from; empty to go on from the position's place. */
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

  /** Says whether the position's file is still there. Without it, only GTIDs lead on. */
  private boolean proveSameLog() throws SQLException, IOException {
    boolean byGtid = byGtid();
    FileOffset place = from.place();
    List<FileOffset> files = status.files();
    Optional<FileOffset> end =
        files.stream().filter(file -> file.file().equals(place.file())).findFirst();
    if (end.isEmpty() && place.isBefore(files.get(0))) {
      if (!byGtid) {
        throw purged(place.file() + " was purged");
      }
    } else if (end.isEmpty() || end.get().isBefore(place) || !isMarked()) {
      throw gap("no longer has what was read up to " + place + ". It was reset or restored");
    }
    if (byGtid && !status.has(from)) {
      throw gap("lacks transactions that it had before. It was reset or restored");
    }
    return end.isPresent();
  }

  private boolean isMarked() throws IOException {
    BinlogPosition.Mark mark = from.mark();
    if (mark == null) {
      return true;
    }
    FileOffset place =
        new FileOffset(from.place().file(), Math.max(FileOffset.FILE_START, mark.offset()));
    try (LogFiles.Stream stream = link.read(place)) {
      EventReader reader = stream.events();
      return reader.fileCreated() == mark.fileCreated()
          && (mark.offset() == 0 || firstFingerprint(reader) == mark.checksum());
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
