package io.combline.warehouse;

import io.combline.core.model.Finding;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TargetProgress;
import io.combline.core.model.TargetSettings;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Target;
import io.combline.hdfs.io.SourceFolder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL, Greenplum, Vertica or SingleStore server, as the target of one source. */
public final class Warehouse implements Target {
  private final TargetSettings settings;
  private final Connector connector;
  private final String source;
  private final SourceFolder folder;
  private final Pace pace = new Pace();
  private volatile @Nullable Session delivering;

  /** Opens no connection yet. */
  public Warehouse(TargetSettings settings, String source, SourceFolder folder) {
    this.settings = settings;
    this.connector = new Connector(settings);
    this.source = source;
    this.folder = folder;
  }

  /** Throws if the dialect, the URL and the driver do not go together. Needs no connection. */
  public static void validate(TargetSettings settings) {
    new Connector(settings).dialect();
  }

  /**
   * Tests the login and what else the dialect can show, and writes nothing. Throws if it cannot log
   * in.
   */
  public static List<Finding> check(TargetSettings settings) {
    Connector connector = new Connector(settings);
    try (Session session = Session.open(connector)) {
      List<Finding> findings = new ArrayList<>();
      findings.add(
          Finding.ok(
              session.dialect() == connector.dialect()
                  ? "Logged in to " + session.dialect() + "."
                  : "Logged in to %s, so the clauses that only %s has are left out."
                      .formatted(session.dialect(), connector.dialect())));
      findings.add(transport(session));
      session.query(
          "obstacles",
          Map.of(),
          row -> findings.add(Finding.failed(row.getString(1), row.getString(2))));
      return findings;
    }
  }

  private static Finding transport(Session session) {
    List<String> versions = new ArrayList<>();
    // Vertica is not asked, and Greenplum 6 cannot answer.
    session.refusal(() -> versions.addAll(session.list("transport", row -> row.getString(2))));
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
    return settings;
  }

  @Override
  public TargetProgress deliver(SourceState state, boolean insist) {
    pace.startBatch(insist);
    try (Session session = Session.open(connector)) {
      delivering = session;
      return Batch.of(session, source, folder, state, pace).run();
    } finally {
      delivering = null;
    }
  }

  @Override
  public void read(Table table, RowSink sink) {
    try (Session session = Session.open(connector)) {
      TableScan.read(session, source, table, sink);
    }
  }

  @Override
  public void cancel() {
    Session session = delivering;
    if (session != null) {
      session.abort();
    }
  }
}
