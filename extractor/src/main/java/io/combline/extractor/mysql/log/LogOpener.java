package io.combline.extractor.mysql.log;

import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.TableName;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.Source;
import io.combline.extractor.mysql.check.LogCoverageCheck;
import io.combline.extractor.mysql.check.WatchedSchemas;
import io.combline.extractor.mysql.event.DamagedLogException;
import io.combline.extractor.mysql.event.EventReader;
import io.combline.extractor.mysql.follow.BrokenKeys;
import io.combline.extractor.mysql.partition.MisplacedRows;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.position.PrimaryClock;
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import io.combline.extractor.mysql.value.Charsets;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;

/** Opens the log of one source. */
public final class LogOpener {
  private static final String OPEN = "open the log";

  /** The position that is stored while a source has only query snapshots, and so reads no log. */
  private static final Position NO_LOG = new Position("no log");

  private final SourceServer server;
  private final TableSelection selection;
  private final PrimaryClock clock;
  private final MisplacedRows misplaced;
  private final BrokenKeys brokenKeys;
  private final Consumer<BinlogPosition> onFollow;
  private final WatchedSchemas parents = new WatchedSchemas();
  private final AtomicReference<String> lastUnreadable = new AtomicReference<>("");

  /**
   * @param onFollow is called with each position that a table is followed from
   */
  public LogOpener(
      SourceServer server,
      TableSelection selection,
      PrimaryClock clock,
      MisplacedRows misplaced,
      BrokenKeys brokenKeys,
      Consumer<BinlogPosition> onFollow) {
    this.server = server;
    this.selection = selection;
    this.clock = clock;
    this.misplaced = misplaced;
    this.brokenKeys = brokenKeys;
    this.onFollow = onFollow;
  }

  /** Implements {@link Source#requireKnown}. */
  public void requireKnown(Position from, Optional<ServerIdentity> known) {
    server.call(
        "identify the server",
        session -> {
          if (BinlogPosition.accepts(from)) {
            requireKnown(session, BinlogPosition.parse(from), known);
          } else if (!from.equals(NO_LOG)) {
            String before = known.map(ServerIdentity::toString).orElse("the position " + from);
            throw server.unknown(session, before, "that is another kind of database");
          }
          new LogCoverageCheck(server, session, selection).requireWith(parents);
          return session.identity();
        });
  }

  private void requireKnown(SqlSession session, BinlogPosition from, Optional<ServerIdentity> known)
      throws SQLException {
    LogConnections link = link(session);
    try {
      new ContinuityCheck(server, session, link, from)
          .requireKnown(known, new SourceCatalog(session, selection));
    } catch (IOException | DamagedLogException e) {
      throw link.failure(e, from);
    } finally {
      link.close();
    }
  }

  private LogConnections link(SqlSession session) {
    return new LogConnections(server, session, selection, clock, onFollow, lastUnreadable);
  }

  public ChangeLog open(BinlogPosition from) {
    try {
      return server.call(OPEN, session -> open(session, from));
    } finally {
      parents.forget();
    }
  }

  private ChangeLog open(SqlSession session, BinlogPosition from) throws SQLException {
    new LogCoverageCheck(server, session, selection).requireWith(parents);
    Charsets charsets = Charsets.of(server, session);
    List<TableName> existing = new SourceCatalog(session, selection).names();
    LogConnections link = link(session);
    ContinuityCheck continuity = new ContinuityCheck(server, session, link, from);
    try {
      EventReader reader = continuity.resume();
      BinlogPosition start = from.withUnlogged(new LogStatus(session).unlogged());
      new UnloggedChanges(server, session).requireNoneWhileAway(from);
      // The commit times depend on whether this is a replica, so that must be known before the
      // first transaction.
      clock.completeThroughMillis(session, System.currentTimeMillis());
      ReaderPosition position =
          new ReaderPosition(new LogStatus(session).end(), start, continuity.gtids(), reader);
      return new Binlog(
          link,
          reader,
          position,
          selection,
          existing,
          charsets,
          new CatalogLookups(
              server,
              selection,
              new ServerZones(server, session.identity(), reader),
              misplaced,
              brokenKeys));
    } catch (IOException | DamagedLogException e) {
      link.close();
      throw LogConnections.cannotGiveLog(e)
          ? continuity.purged("the server says \"" + LogConnections.firstSentence(e) + "\"")
          : link.failure(e, from);
    } catch (SQLException | RuntimeException e) {
      link.close();
      throw e;
    }
  }
}
