package io.combline.extractor.postgres.log;

import io.combline.extractor.postgres.position.LogEndMarker;
import io.combline.extractor.postgres.position.PgSnapshot;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.PgPublication;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;

/**
 * Decides from where the log is read with the publication of inserts too. That publication may be
 * younger than the slot, and before version 18 pgoutput fails on a change that is older than one of
 * its publications. So the reader takes it up only once it has passed every transaction that was
 * open when the publication was made.
 */
final class InsertsSwitch {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final SourceServer server;
  private final LogEndMarker endMarker;
  private Optional<WalPosition.Inserts> inUse;

  /** The id of the publication that the reader is to take up, or zero if there is none. */
  private long coming;

  /** Any transaction that is older than that publication has a lower id than this. */
  private String newerTransaction = "";

  /** All such transactions ended before this position, which is zero while some may be open. */
  private long safeFrom;

  InsertsSwitch(SourceServer server, LogEndMarker endMarker, Optional<WalPosition.Inserts> stored) {
    this.server = server;
    this.endMarker = endMarker;
    this.inUse = stored;
  }

  Optional<WalPosition.Inserts> inUse() {
    return inUse;
  }

  /**
   * Looks at the publication before the log is opened. It waits a moment for open transactions, so
   * that the switch lies before the goal of a sync.
   */
  void prepare(SqlSession session) throws SQLException {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    observe(session, PgPublication.readInserts(server, session));
    while (coming != 0 && safeFrom == 0 && System.nanoTime() - deadline < 0) {
      SqlSession.pause(20);
      findSafePosition(session);
    }
  }

  /** Takes note of the publication as the catalog shows it, and creates it if that is our job. */
  void observe(SqlSession session, PgPublication shown) throws SQLException {
    long oid = shown.createInsertsIfMissing(server, session).oid();
    // A publication stays in use while it exists, whatever the config says. A stored table may
    // still rely on it.
    inUse = inUse.filter(inserts -> inserts.publication() == oid);
    long next = inUse.isPresent() || server.appendOnly().isEmpty() ? 0 : oid;
    if (next != coming) {
      coming = next;
      safeFrom = 0;
      newerTransaction = next == 0 ? "" : session.value("pg_current_xact_id()");
    }
    findSafePosition(session);
  }

  private void findSafePosition(SqlSession session) throws SQLException {
    if (coming != 0 && safeFrom == 0 && PgSnapshot.allEndedThrough(session, newerTransaction)) {
      safeFrom = endMarker.end(session).lsn();
    }
  }

  /** Takes up the publication if the reader, which is between two transactions, is far enough. */
  void advanceTo(long lsn) {
    if (safeFrom != 0 && lsn >= safeFrom) {
      inUse = Optional.of(new WalPosition.Inserts(coming, lsn));
      coming = 0;
      safeFrom = 0;
    }
  }
}
