package io.combline.bridge;

import io.combline.bridge.dialect.BridgeDialect;
import io.combline.bridge.log.BridgeLog;
import io.combline.bridge.log.BridgePosition;
import io.combline.bridge.log.ConnectorTask;
import io.combline.bridge.table.BridgeCatalog;
import io.combline.bridge.table.BridgedServer;
import io.combline.bridge.table.MarkedSnapshot;
import io.combline.bridge.table.WholeTableReader;
import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.ChangeLog;
import io.combline.core.spi.Snapshot;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.core.spi.UnknownServerException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A database whose log a Debezium connector reads. The connector only streams. Each copy of a table
 * is one JDBC query at an exact mark of the log, from which {@code BridgeLog} follows the table.
 */
final class BridgeSource implements Source {
  private static final Duration SNAPSHOT_EVERY = Duration.ofHours(1);

  private final BridgedServer server;
  private final BridgeDialect dialect;
  private final BridgeCatalog catalog;

  BridgeSource(BridgedServer server) {
    this.server = server;
    this.dialect = server.dialect();
    this.catalog = new BridgeCatalog(server);
  }

  @Override
  public List<Finding> check() {
    List<Finding> findings = new ArrayList<>(server.ask(dialect::check));
    // A user who lacks a grant may see no table at all.
    if (findings.stream().anyMatch(finding -> finding.level() == Finding.Level.FAILED)) {
      return findings;
    }
    List<Estimate> tables = tables();
    if (tables.isEmpty()) {
      throw ComblineException.user(
          "The filter of %s matches no table that its user can read.\nCorrect `tables` and `exclude`, whose letter case matters."
              .formatted(server.name()));
    }
    tables.stream()
        .flatMap(table -> describe(table.table()).stream())
        .flatMap(table -> warning(table).stream())
        .forEach(findings::add);
    return findings;
  }

  private static Optional<Finding> warning(TableSchema table) {
    return BridgeCatalog.obstacle(table)
        .map(
            cause ->
                Finding.warning(table.name() + " stays stale: " + cause + ".", BridgeCatalog.FIX))
        .or(
            () ->
                table
                    .unlogged()
                    .map(
                        cause ->
                            Finding.warning(
                                table.name() + " is kept by hourly snapshots: " + cause + ".",
                                "")));
  }

  @Override
  public ServerIdentity identity() {
    return server.identity();
  }

  @Override
  public void requireKnown(Position from, Optional<ServerIdentity> known) {
    ServerIdentity now = identity();
    if (!BridgePosition.isOf(from, now)) {
      throw new UnknownServerException(
          server.name(),
          "they came from %s, but its url leads to %s."
              .formatted(known.map(String::valueOf).orElse("another server"), now));
    }
  }

  @Override
  public Optional<Duration> retention() {
    return Optional.empty();
  }

  @Override
  public List<Estimate> tables() {
    return catalog.tables();
  }

  @Override
  public boolean selects(TableName table) {
    return catalog.selects(table);
  }

  @Override
  public boolean excludes(TableName table) {
    return server.settings().filter().excludes(table);
  }

  @Override
  public Optional<TableSchema> describe(TableName table) {
    return catalog.describe(table);
  }

  @Override
  public Position end() {
    return BridgePosition.goal(server.ask(dialect::end));
  }

  @Override
  public Position visible(Optional<Position> notBefore) {
    return notBefore.isPresent() ? end() : ConnectorTask.beginLog(server).toPosition();
  }

  @Override
  public boolean reached(Position at, Position goal) {
    return BridgePosition.markOf(at) >= BridgePosition.markOf(goal);
  }

  @Override
  public ChangeLog openLog(Position from) {
    requireKnown(from, Optional.empty());
    BridgePosition start = BridgePosition.parse(from);
    return new BridgeLog(dialect, catalog, start, ConnectorTask.resume(server, start));
  }

  /** Chunks would need the server's order of keys, which JDBC does not tell. */
  @Override
  public Optional<Start> startChunks(TableName table, Position visible) {
    return Optional.empty();
  }

  @Override
  public boolean outdated(TableSchema snapshot, Duration age) {
    return age.compareTo(SNAPSHOT_EVERY) >= 0;
  }

  @Override
  public TableReader chunkReader(TableSchema table) {
    return new WholeTableReader(server, catalog, table);
  }

  @Override
  public Optional<Snapshot> snapshot(TableName table, Position notBefore) {
    return MarkedSnapshot.open(server, catalog, table, BridgePosition::goal);
  }

  @Override
  public void close() {
    server.close();
  }
}
