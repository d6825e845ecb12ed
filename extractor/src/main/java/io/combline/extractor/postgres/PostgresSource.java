package io.combline.extractor.postgres;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.extractor.postgres.check.PrerequisiteCheck;
import io.combline.extractor.postgres.copy.ChunkReader;
import io.combline.extractor.postgres.copy.CopyStarter;
import io.combline.extractor.postgres.log.BacklogPolicy;
import io.combline.extractor.postgres.log.IdentityCheck;
import io.combline.extractor.postgres.log.WalLog;
import io.combline.extractor.postgres.position.LogEndMarker;
import io.combline.extractor.postgres.position.ReplicationSlot;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.PgPublication;
import io.combline.extractor.postgres.schema.PublicationTrigger;
import io.combline.extractor.postgres.schema.SourceCatalog;
import io.combline.extractor.postgres.schema.TableDescription;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.query.QueryConnector;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** One database of a PostgreSQL server as a source. */
public final class PostgresSource implements Source {
  private static final String IDENTIFY = "identify the server";

  private final SourceServer server;
  private final SourceCatalog catalog;
  private final LogEndMarker endMarker = new LogEndMarker();
  private final BacklogPolicy backlogs;
  private final CopyStarter starts;
  private volatile boolean takingOver;

  public PostgresSource(SourceSettings settings) {
    server = new SourceServer(settings);
    catalog = new SourceCatalog(server, settings.filter());
    starts = new CopyStarter(server, catalog, endMarker);
    backlogs = new BacklogPolicy(server);
  }

  public static boolean accepts(String url) {
    return url.startsWith("jdbc:postgresql:");
  }

  /** Returns the connector for users' queries. Closing it closes this source. */
  public QueryConnector connector() {
    return new PostgresConnector(server, this);
  }

  @Override
  public List<Finding> check() {
    return server.call(
        "check the settings", session -> new PrerequisiteCheck(server, session).run(catalog));
  }

  @Override
  public ServerIdentity identity() {
    return server.call(IDENTIFY, session -> new IdentityCheck(server, session).identity());
  }

  @Override
  public void requireKnown(Position from, Optional<ServerIdentity> known) {
    server.run(IDENTIFY, session -> new IdentityCheck(server, session).require(from, known));
  }

  @Override
  public void requireUnused() {
    server.run(IDENTIFY, session -> new IdentityCheck(server, session).requireUnused());
  }

  @Override
  public void requireUnread() {
    if (!takingOver) {
      server.run(IDENTIFY, session -> new IdentityCheck(server, session).requireUnread());
    }
  }

  @Override
  public void takeOver() {
    takingOver = true;
  }

  /** The slot keeps the log by size, not by age. */
  @Override
  public Optional<Duration> retention() {
    return Optional.empty();
  }

  @Override
  public OptionalLong heldLogBytes() {
    return server
        .call("look at the slot", session -> new ReplicationSlot(server, session).state())
        .stream()
        .filter(ReplicationSlot.State::ours)
        .mapToLong(ReplicationSlot.State::heldBytes)
        .findFirst();
  }

  @Override
  public Optional<String> release() {
    return server.call(
        "drop the slot " + server.slot() + " and its publication",
        session -> {
          new ReplicationSlot(server, session).drop();
          if (server.givenPublication().isEmpty()) {
            session.execute("DROP PUBLICATION IF EXISTS " + SqlSession.quote(server.publication()));
            PgPublication inserts = PgPublication.readInserts(server, session);
            if (inserts.own() && inserts.exists()) {
              session.execute("DROP PUBLICATION " + SqlSession.quote(inserts.name()));
            }
            return new PublicationTrigger(server).dropIfAllowed(session);
          }
          return Optional.empty();
        });
  }

  @Override
  public List<Estimate> tables() {
    return server
        .call(
            "list the tables", session -> catalog.all(session, PgPublication.read(server, session)))
        .stream()
        .map(TableDescription::table)
        .map(table -> new Estimate(table.name(), table.rows(), table.bytes()))
        .toList();
  }

  @Override
  public boolean selects(TableName table) {
    return catalog.filter().selects(table);
  }

  @Override
  public boolean excludes(TableName table) {
    return catalog.filter().excludes(table);
  }

  @Override
  public Optional<TableSchema> describe(TableName table) {
    return server
        .call("describe " + table, session -> catalog.one(session, table))
        .map(TableDescription::schema);
  }

  @Override
  public Position end() {
    return server
        .call(
            "mark the end of the log",
            server.appendOnly().isEmpty() ? endMarker::end : endMarker::endWithStatistics)
        .toPosition();
  }

  /**
   * Any position that was read will do, since the log reader passes a transaction on only after
   * reads can see it.
   */
  @Override
  public Position visible(Optional<Position> notBefore) {
    return notBefore.orElseGet(this::beginLog);
  }

  private Position beginLog() {
    requireUnread();
    WalPosition start =
        server.call(
            "set up the slot " + server.slot(),
            session -> {
              PgPublication.createIfMissing(server, session);
              if (!PgPublication.read(server, session).exists()) {
                throw ComblineException.check(
                    "There is no publication " + server.publication() + ".\nSee `combline check`.");
              }
              PgPublication.readInserts(server, session).createInsertsIfMissing(server, session);
              return new ReplicationSlot(server, session).begin();
            });
    takingOver = false;
    return start.toPosition();
  }

  @Override
  public boolean reached(Position at, Position goal) {
    return WalPosition.parse(at).reached(WalPosition.parse(goal));
  }

  @Override
  public boolean sameServer(Position one, Position other) {
    return WalPosition.parse(one).timeline().sameRun(WalPosition.parse(other).timeline());
  }

  @Override
  public ChangeLog openLog(Position from) {
    return WalLog.open(server, catalog, endMarker, backlogs, from);
  }

  @Override
  public Optional<Start> startChunks(TableName table, Position visible) {
    return starts.chunks(table, visible);
  }

  @Override
  public boolean outdated(TableSchema snapshot, Duration age) {
    return starts.outdated(snapshot, age);
  }

  @Override
  public TableReader chunkReader(TableSchema table) {
    return new ChunkReader(server, catalog, table, ChunkReader.MAX_CHUNK_ROWS);
  }

  @Override
  public Optional<Snapshot> snapshot(TableName table, Position notBefore) {
    return starts.snapshot(table, notBefore);
  }

  @Override
  public void close() {
    server.close();
  }
}
