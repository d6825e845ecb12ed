package io.combline.warehouse;

import io.combline.changes.StoredSource;
import io.combline.core.model.Finding;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Target;
import io.combline.core.util.Clock;
import io.combline.warehouse.batch.BatchMemory;
import io.combline.warehouse.batch.WarehouseBatch;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.dialect.WarehouseDialects;
import io.combline.warehouse.jdbc.WarehouseConnection;
import io.combline.warehouse.jdbc.WarehouseConnector;
import io.combline.warehouse.model.WarehouseSettings;
import io.combline.warehouse.offsets.SourceOffset;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL, Greenplum, Vertica, SingleStore or MariaDB server, as the target of one source. */
public final class Warehouse implements Target {
  private final WarehouseSettings settings;
  private final WarehouseConnector connector;
  private final String source;
  private final URI location;
  private final StoredSource storage;
  private final BatchMemory memory = new BatchMemory(Clock.SYSTEM);
  private volatile @Nullable WarehouseConnection delivering;

  /**
   * Opens no connection yet.
   *
   * @param location the source's folder in storage. The target records it, and refuses a source of
   *     the same name from another
   */
  public Warehouse(WarehouseSettings settings, String source, URI location, StoredSource storage) {
    this(settings, WarehouseDialects.of(settings), source, location, storage);
  }

  /** Uses the given dialect in place of the one that the settings name. */
  public Warehouse(
      WarehouseSettings settings,
      WarehouseDialect dialect,
      String source,
      URI location,
      StoredSource storage) {
    this.settings = settings;
    this.connector = new WarehouseConnector(settings, dialect);
    this.source = source;
    this.location = location;
    this.storage = storage;
  }

  /** Returns a dialect's name in its usual spelling, and throws if there is no such dialect. */
  public static String dialectName(String name) {
    return WarehouseDialects.named(name).name();
  }

  /** Whether a target with this URL needs no {@code dialect}. */
  public static boolean showsDialect(String url) {
    return WarehouseDialects.ofUrl(url).isPresent();
  }

  /** Throws if the dialect, the URL and the driver do not go together. It needs no connection. */
  public static void validate(WarehouseSettings settings) {
    WarehouseDialects.of(settings).driver(settings);
  }

  /**
   * Tests the prerequisites that the dialect can show, and writes nothing. Throws if it cannot log
   * in.
   */
  public static List<Finding> check(WarehouseSettings settings) {
    WarehouseDialect configured = WarehouseDialects.of(settings);
    try (WarehouseConnection connection =
        WarehouseConnection.open(new WarehouseConnector(settings, configured))) {
      String actual = connection.dialect().name();
      List<Finding> findings = new ArrayList<>();
      findings.add(
          Finding.ok(
              settings.dialect().isEmpty() || actual.equals(configured.name())
                  ? "Logged in to " + actual + "."
                  : "Logged in to %s, so the clauses that only %s has are left out."
                      .formatted(actual, configured.name())));
      findings.add(checkTls(connection));
      findings.addAll(
          connection.list(
              connection.dialect().missingPrerequisites(),
              row -> Finding.failed(row.getString(1), row.getString(2))));
      findings.addAll(
          connection.list(
              connection.dialect().warnings(),
              row -> Finding.warning(row.getString(1), row.getString(2))));
      return findings;
    }
  }

  private static Finding checkTls(WarehouseConnection connection) {
    List<String> versions = new ArrayList<>();
    // Vertica is not asked, and on Greenplum 6 the query fails.
    connection.tryStep(
        () ->
            versions.addAll(
                connection.list(connection.dialect().tlsVersion(), row -> row.getString(2))));
    if (versions.isEmpty()) {
      return Finding.ok("The server does not tell whether the connection uses TLS.");
    }
    return Finding.ok(
        versions.get(0).isEmpty()
            ? "The connection does not use TLS."
            : "The connection uses " + versions.get(0) + ".");
  }

  @Override
  public TargetSettings settings() {
    return settings.target();
  }

  @Override
  public TargetProgress deliver(
      SourceState state, long completeThroughMillis, boolean retryFailedTables) {
    memory.startBatch(retryFailedTables);
    try (WarehouseConnection connection = WarehouseConnection.open(connector)) {
      delivering = connection;
      return new WarehouseBatch(
              settings,
              connection,
              SourceOffset.of(source, location, storage.commits(), state, completeThroughMillis),
              storage.at(state),
              memory)
          .run();
    } finally {
      delivering = null;
    }
  }

  @Override
  public void read(Table table, RowSink sink) {
    try (WarehouseConnection connection = WarehouseConnection.open(connector)) {
      TargetTableReader.read(connection, source, table, sink);
    }
  }

  @Override
  public void cancel() {
    WarehouseConnection connection = delivering;
    if (connection != null) {
      connection.abort();
    }
  }
}
