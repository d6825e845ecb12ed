package io.combline.extractor.query;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.SnapshotQuery;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.ChangeSink;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.core.spi.UnknownServerException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A source with the results of some queries as further tables. */
public final class SourceWithQueries implements Source {
  private final SourceSettings settings;
  private final Source tables;
  private final QueryConnector connector;
  private final Map<TableName, SnapshotQuery> queries;

  /** The queries whose columns the driver knows only once they run. */
  private final Set<TableName> describedByRunning = ConcurrentHashMap.newKeySet();

  public SourceWithQueries(SourceSettings settings, Source tables, QueryConnector connector) {
    this.settings = settings;
    this.tables = tables;
    this.connector = connector;
    this.queries =
        settings.queries().stream().collect(Collectors.toMap(SnapshotQuery::table, query -> query));
  }

  /**
   * Prepares each query without running it. A failing query stops nothing else, so it is only a
   * warning.
   */
  @Override
  public List<Finding> check() {
    List<Finding> findings = new ArrayList<>(tables.check());
    try (Connection connection = connect()) {
      findings.add(connector.transport(connection));
      connection.setReadOnly(true);
      connection.setAutoCommit(false);
      for (SnapshotQuery query : settings.queries()) {
        try {
          new QueryColumns(query, connector, connection).describe(query.sql(), 0);
        } catch (SQLException | ComblineException e) {
          findings.add(
              Finding.warning(
                  "The query of snapshot %s cannot be prepared: %s"
                      .formatted(
                          query.name(),
                          String.valueOf(e.getMessage()).lines().findFirst().orElse("")),
                  "While it fails, that snapshot is stale."));
        }
      }
    } catch (SQLException e) {
      throw unreachable(e);
    }
    tables.tables().stream()
        .map(Estimate::table)
        .filter(queries::containsKey)
        .forEach(
            name ->
                findings.add(
                    Finding.failed(
                        "Both a table and a snapshot are named " + name + ".",
                        "Give the snapshot another name.")));
    return findings;
  }

  private Connection connect() {
    try {
      return connector.connect();
    } catch (SQLException e) {
      throw unreachable(e);
    }
  }

  private ComblineException unreachable(SQLException e) {
    // A driver may repeat the URL, and that may hold a password.
    String text =
        "Cannot connect to "
            + settings.name()
            + ": "
            + String.valueOf(e.getMessage()).replace(settings.url(), "its url");
    return String.valueOf(e.getSQLState()).startsWith("28")
        ? ComblineException.user(text + "\nCorrect its user or password.")
        : ComblineException.outside(text, null);
  }

  @Override
  public ServerIdentity identity() {
    return settings.queriesOnly() ? connector.identity() : tables.identity();
  }

  @Override
  public ServerIdentity identityPreferring(ServerIdentity known) {
    return settings.queriesOnly()
        ? connector.identityPreferring(known)
        : tables.identityPreferring(known);
  }

  @Override
  public void requireKnown(Position from, Optional<ServerIdentity> known) {
    if (!settings.queriesOnly() && !from.equals(EmptySource.NOWHERE)) {
      tables.requireKnown(from, known);
      return;
    }
    // Without a log, nothing could prove that another server is the successor.
    if (known.isPresent()) {
      ServerIdentity now = identityPreferring(known.get());
      if (!now.id().equals(known.get().id())) {
        throw new UnknownServerException(
            settings.name(),
            "they came from %s, but its url leads to %s.".formatted(known.get(), now));
      }
    }
    tables.requireUnused();
  }

  @Override
  public void requireUnused() {
    tables.requireUnused();
  }

  @Override
  public void requireUnread() {
    tables.requireUnread();
  }

  @Override
  public void takeOver() {
    tables.takeOver();
  }

  @Override
  public long completeThroughMillis(long nowMillis) {
    return tables.completeThroughMillis(nowMillis);
  }

  @Override
  public boolean excludes(TableName table) {
    return !queries.containsKey(table) && tables.excludes(table);
  }

  @Override
  public Map<String, String> withNotes(TableName table, TableSchema stored, boolean stale) {
    return tables.withNotes(table, stored, stale);
  }

  @Override
  public void recall(TableName table, TableSchema stored) {
    tables.recall(table, stored);
  }

  @Override
  public Optional<Duration> retention() {
    return tables.retention();
  }

  @Override
  public OptionalLong heldLogBytes() {
    return tables.heldLogBytes();
  }

  @Override
  public Optional<String> release() {
    return tables.release();
  }

  @Override
  public List<Estimate> tables() {
    return Stream.concat(
            tables.tables().stream().filter(one -> !queries.containsKey(one.table())),
            queries.keySet().stream().map(name -> new Estimate(name, 0, 0)))
        .sorted(Comparator.comparing(Estimate::table))
        .toList();
  }

  @Override
  public boolean selects(TableName table) {
    return queries.containsKey(table) || tables.selects(table);
  }

  @Override
  public Optional<TableSchema> describe(TableName table) {
    if (!queries.containsKey(table)) {
      return tables.describe(table);
    }
    try (Snapshot snapshot = snapshot(table, EmptySource.NOWHERE).orElseThrow()) {
      return Optional.of(snapshot.schema());
    } catch (ComblineException e) {
      if (e.fault() != ComblineException.Fault.CHECK) {
        throw e;
      }
      // A query that fails has no columns. Its snapshot gives the cause.
      return Optional.empty();
    }
  }

  @Override
  public List<Optional<TableSchema>> describeAll(List<TableName> wanted) {
    Iterator<Optional<TableSchema>> described =
        tables
            .describeAll(wanted.stream().filter(name -> !queries.containsKey(name)).toList())
            .iterator();
    return wanted.stream()
        .map(name -> queries.containsKey(name) ? describe(name) : described.next())
        .toList();
  }

  @Override
  public Position end() {
    return tables.end();
  }

  @Override
  public Position visible(Optional<Position> notBefore) {
    return tables.visible(notBefore);
  }

  @Override
  public boolean reached(Position at, Position goal) {
    return tables.reached(at, goal);
  }

  @Override
  public boolean sameServer(Position one, Position other) {
    return tables.sameServer(one, other);
  }

  @Override
  public ChangeLog openLog(Position from) {
    if (from.equals(EmptySource.NOWHERE) && !settings.queriesOnly()) {
      throw new LogGapException("The log was not read while the source had only snapshots.");
    }
    return new TablesOnly(tables.openLog(from));
  }

  @Override
  public Optional<Start> startChunks(TableName table, Position visible) {
    return queries.containsKey(table) ? Optional.empty() : tables.startChunks(table, visible);
  }

  @Override
  public boolean outdated(TableSchema snapshot, Duration age) {
    SnapshotQuery query = queries.get(snapshot.name());
    return query == null
        ? tables.outdated(snapshot, age)
        : age.compareTo(query.every()) >= 0
            || !query.sql().equals(snapshot.attributes().get(QuerySnapshot.SQL));
  }

  @Override
  public TableReader chunkReader(TableSchema table) {
    return tables.chunkReader(table);
  }

  @Override
  public Optional<Snapshot> snapshot(TableName table, Position notBefore) {
    SnapshotQuery query = queries.get(table);
    return query == null
        ? tables.snapshot(table, notBefore)
        : Optional.of(
            new QuerySnapshot(
                query,
                connector,
                connect(),
                notBefore,
                describedByRunning.contains(table),
                () -> describedByRunning.add(table)));
  }

  @Override
  public void close() {
    tables.close();
    connector.close();
  }

  /**
   * Hides the query snapshots from a log reader, which would take them for tables that were
   * dropped.
   */
  private record TablesOnly(ChangeLog log) implements ChangeLog {
    @Override
    public void follow(TableSchema table, Position from) {
      if (!table.attributes().containsKey(QuerySnapshot.SQL)) {
        log.follow(table, from);
      }
    }

    @Override
    public boolean read(ChangeSink sink, Duration wait) {
      return log.read(sink, wait);
    }

    @Override
    public Position position() {
      return log.position();
    }

    @Override
    public void confirm(Position committed) {
      log.confirm(committed);
    }

    @Override
    public void close() {
      log.close();
    }
  }
}
