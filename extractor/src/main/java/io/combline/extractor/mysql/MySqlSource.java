package io.combline.extractor.mysql;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.extractor.mysql.check.LogCoverageCheck;
import io.combline.extractor.mysql.check.LogRetention;
import io.combline.extractor.mysql.check.PrerequisiteCheck;
import io.combline.extractor.mysql.check.SpareHostCheck;
import io.combline.extractor.mysql.copy.ChunkReader;
import io.combline.extractor.mysql.copy.TableSnapshot;
import io.combline.extractor.mysql.follow.BrokenKeys;
import io.combline.extractor.mysql.log.LogOpener;
import io.combline.extractor.mysql.partition.MisplacedRows;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.position.PrimaryClock;
import io.combline.extractor.mysql.position.ReplicationStatus;
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.server.SourceServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A MySQL or MariaDB server as a source. */
public final class MySqlSource implements Source {
  private static final String FIND_POSITION = "find the log position";
  private static final Duration SNAPSHOT_EVERY = Duration.ofMinutes(5);

  private final SourceServer server;
  private final TableFilter filter;
  private final TableSelection selection;
  private final PrimaryClock clock = new PrimaryClock();
  private final MisplacedRows misplaced = new MisplacedRows();
  private final BrokenKeys brokenKeys = new BrokenKeys();
  private final LogOpener logs;

  /**
   * The latest position that a copy relies on. After a failover, chunks are read only from a server
   * that has applied it.
   */
  private volatile Optional<BinlogPosition> floor = Optional.empty();

  public MySqlSource(SourceSettings settings) {
    this(
        new SourceServer(settings, session -> new ReplicationStatus(session).getsChanges()),
        settings.filter());
  }

  private MySqlSource(SourceServer server, TableFilter filter) {
    this.server = server;
    this.filter = filter;
    selection = new TableSelection(server, filter);
    logs = new LogOpener(server, selection, clock, misplaced, brokenKeys, this::raiseFloor);
  }

  /** Returns the connector for users' queries, which go to the same host as all else. */
  public MySqlConnector connector() {
    return new MySqlConnector(server, this);
  }

  @Override
  public List<Finding> check() {
    List<Finding> findings =
        new ArrayList<>(
            server.call(
                "check the settings",
                session -> new PrerequisiteCheck(server, session, selection).run()));
    server.otherHosts().forEach(host -> findings.addAll(SpareHostCheck.run(host, filter)));
    return findings;
  }

  @Override
  public ServerIdentity identity() {
    try {
      return server.call("identify the server", server::identity);
    } catch (ComblineException e) {
      // The next try starts over with a host that answers. This call must not return that host,
      // since its caller may have just proven the old one.
      if (server.hasSeveralHosts() && e.fault() == ComblineException.Fault.OUTSIDE) {
        server.chooseHost(Optional.empty(), host -> {});
      }
      throw e;
    }
  }

  @Override
  public ServerIdentity identityPreferring(ServerIdentity known) {
    if (server.hasSeveralHosts()) {
      server.preferHost(known);
    }
    return identity();
  }

  @Override
  public void requireKnown(Position from, Optional<ServerIdentity> known) {
    if (server.hasSeveralHosts()) {
      server.chooseHost(
          known.map(ServerIdentity::address),
          host -> new MySqlSource(host, filter).requireKnown(from, known));
    } else {
      logs.requireKnown(from, known);
    }
  }

  @Override
  public long completeThroughMillis(long nowMillis) {
    if (server.mayBeDeposed()) {
      return 0;
    }
    return server.poll(
        "find the replication lag", session -> clock.completeThroughMillis(session, nowMillis));
  }

  @Override
  public Optional<Duration> retention() {
    return server.poll("find the log's retention", session -> LogRetention.of(session).kept());
  }

  @Override
  public List<Estimate> tables() {
    return server.call(
        "list the tables", session -> new SourceCatalog(session, selection).tables());
  }

  @Override
  public boolean selects(TableName table) {
    return selection.selects(table);
  }

  @Override
  public boolean excludes(TableName table) {
    return selection.excludes(table);
  }

  @Override
  public Optional<TableSchema> describe(TableName table) {
    return describeAll(List.of(table)).get(0);
  }

  @Override
  public List<Optional<TableSchema>> describeAll(List<TableName> tables) {
    return server.call(
        "describe " + (tables.size() == 1 ? tables.get(0) : tables.size() + " tables"),
        session -> {
          SourceCatalog catalog = new SourceCatalog(session, selection);
          List<Optional<TableSchema>> found = new ArrayList<>();
          for (TableName table : tables) {
            found.add(catalog.describe(table).map(misplaced::notedInCopy));
          }
          return found;
        });
  }

  @Override
  public Map<String, String> withNotes(TableName table, TableSchema stored, boolean stale) {
    return brokenKeys.notedIn(table, misplaced.notedIn(table, stored, stale)).attributes();
  }

  @Override
  public void recall(TableName table, TableSchema stored) {
    misplaced.recall(table, stored);
    brokenKeys.recall(table, stored);
  }

  @Override
  public Position end() {
    return server.poll(FIND_POSITION, session -> new LogStatus(session).end()).toPosition();
  }

  @Override
  public Position visible(Optional<Position> notBefore) {
    BinlogPosition position =
        server.call(
            FIND_POSITION,
            session -> {
              new LogCoverageCheck(server, session, selection).require(Set.of());
              return new LogStatus(session).visible(notBefore.map(BinlogPosition::parse));
            });
    floor = Optional.of(position);
    return position.toPosition();
  }

  private synchronized void raiseFloor(BinlogPosition position) {
    if (floor.filter(known -> known.reached(position)).isEmpty()) {
      floor = Optional.of(position);
    }
  }

  @Override
  public boolean reached(Position at, Position goal) {
    return BinlogPosition.parse(at).reached(BinlogPosition.parse(goal));
  }

  @Override
  public boolean sameServer(Position one, Position other) {
    return BinlogPosition.parse(one).server().equals(BinlogPosition.parse(other).server());
  }

  @Override
  public ChangeLog openLog(Position from) {
    return logs.open(BinlogPosition.parse(from));
  }

  @Override
  public Optional<Start> startChunks(TableName table, Position visible) {
    Optional<Start> start = Source.super.startChunks(table, visible);
    // The schema must be the one at the copy's position. Otherwise the log in between is read with
    // later foreign keys and partitions, and a cascade or a DROP PARTITION in it is misread.
    Optional<TableSchema> earlier = Optional.empty();
    while (start.isPresent()
        && !start.map(Start::schema).equals(earlier)
        && !reached(start.get().position(), end())) {
      earlier = start.map(Start::schema);
      start = Source.super.startChunks(table, visible(Optional.of(visible)));
    }
    return start.filter(found -> found.schema().unlogged().isEmpty());
  }

  /**
   * Renews a snapshot by age alone, since no cheap query shows whether the rows of an engine that
   * keeps them outside the server have changed.
   */
  @Override
  public boolean outdated(TableSchema snapshot, Duration age) {
    return age.compareTo(SNAPSHOT_EVERY) >= 0;
  }

  @Override
  public TableReader chunkReader(TableSchema table) {
    return new ChunkReader(server, selection, table, () -> floor, ChunkReader.MAX_CHUNK_ROWS);
  }

  @Override
  public Optional<Snapshot> snapshot(TableName table, Position notBefore) {
    return TableSnapshot.open(server, selection, table, BinlogPosition.parse(notBefore), misplaced);
  }

  /** Closes the shared connection. Logs and snapshots are closed by those who opened them. */
  @Override
  public void close() {
    server.close();
  }
}
