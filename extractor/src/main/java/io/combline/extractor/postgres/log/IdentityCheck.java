package io.combline.extractor.postgres.log;

import io.combline.core.model.Position;
import io.combline.core.model.ServerIdentity;
import io.combline.core.spi.LogGapException;
import io.combline.core.spi.UnknownServerException;
import io.combline.extractor.postgres.check.PrerequisiteCheck;
import io.combline.extractor.postgres.position.ReplicationSlot;
import io.combline.extractor.postgres.position.WalPosition;
import io.combline.extractor.postgres.schema.PgPublication;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.Optional;

/** Tells the database that was copied from any other, and our slot from another installation's. */
public final class IdentityCheck {
  private static final String SLOT = ", slot ";

  private final SourceServer server;
  private final SqlSession session;
  private final ReplicationSlot slot;
  private final String system;
  private final boolean canCapture;
  private final ServerIdentity identity;

  public IdentityCheck(SourceServer server, SqlSession session) throws SQLException {
    this.server = server;
    this.session = session;
    slot = new ReplicationSlot(server, session);
    SqlSession.Row row =
        session.row(
            """
            SELECT system_identifier, oid, pg_is_in_recovery() AS standby
            FROM pg_control_system(), pg_database WHERE datname = current_database()
            """);
    system = row.text("system_identifier");
    canCapture = session.version() >= PrerequisiteCheck.OLDEST_VERSION && !row.is("standby");
    identity =
        new ServerIdentity(
            server.address(),
            cluster(system) + ", database OID " + row.text("oid") + SLOT + server.slot());
  }

  private static String cluster(String system) {
    return "system identifier " + system;
  }

  private static String database(ServerIdentity identity) {
    return identity.id().split(SLOT, -1)[0];
  }

  public ServerIdentity identity() {
    return identity;
  }

  public void requireUnused() throws SQLException {
    if (canCapture && slot.state().filter(ReplicationSlot.State::ours).isPresent()) {
      throw secondInstallation("exists, and this storage has never read it");
    }
  }

  /**
   * Throws if a live process reads the slot. A connection that a dead or frozen owner has left
   * behind passes, after some seconds.
   */
  public void requireUnread() throws SQLException {
    Optional<ReplicationSlot.State> own =
        canCapture ? slot.state().filter(ReplicationSlot.State::ours) : Optional.empty();
    if (own.isPresent() && CatalogPoller.isPolling(session, own.get().reader())) {
      throw secondInstallation("is being read by a process that is alive");
    }
  }

  /** Proves that the position belongs to this cluster. */
  WalPosition requireCluster(Position position, Optional<ServerIdentity> known) {
    if (!WalPosition.accepts(position)) {
      throw other(known, "a server of another kind", "is PostgreSQL");
    }
    WalPosition from = WalPosition.parse(position);
    if (!from.timeline().system().equals(system)) {
      throw other(known, cluster(from.timeline().system()), "is another PostgreSQL cluster");
    }
    return from;
  }

  public void require(Position position, Optional<ServerIdentity> known) throws SQLException {
    WalPosition from = requireCluster(position, known);
    if (known.filter(old -> !database(old).equals(database(identity))).isPresent()) {
      throw other(known, "", "is another database");
    }
    if (!canCapture) {
      // The check of the settings refuses such a server with a better message.
      return;
    }
    Optional<ReplicationSlot.State> state = slot.state();
    Optional<ReplicationSlot.State> own = state.filter(ReplicationSlot.State::ours);
    if (known.isEmpty()
        && own.isEmpty()
        && (state.isPresent() || !PgPublication.read(server, session).exists())) {
      throw other(
          known,
          "a database of the same cluster",
          "has neither the slot " + server.slot() + " nor the publication that was read");
    }
    if (own.isPresent() && known.filter(old -> !old.id().equals(identity.id())).isPresent()) {
      throw secondInstallation("exists, and this storage has read another");
    }
    if (own.isPresent() && own.get().confirmed() > from.lsn()) {
      throw secondInstallation(own.get().aheadOf(from));
    }
    if (known.filter(old -> !old.address().equals(identity.address())).isPresent()) {
      try {
        requireSuccessor(from);
      } catch (LogGapException gap) {
        throw other(
            known,
            "",
            "is a clone or a promoted standby that is not known to continue our log ("
                + gap.summary()
                + ")");
      }
    }
  }

  /**
   * Proves that a server at another address continues our log. Without our slot, nothing tells a
   * promoted standby from a clone that was made for testing.
   */
  private void requireSuccessor(WalPosition from) throws SQLException {
    WalPosition.Timeline now = WalPosition.Timeline.of(session);
    if (now.equals(from.timeline())) {
      // It is the same running server, under another name.
      return;
    }
    ContinuityCheck continuity = new ContinuityCheck(server, session, from);
    try (SqlSession link = server.openForReplication()) {
      continuity.requireTimeline(link);
    }
    ReplicationSlot.State state = continuity.requireSlot();
    // If the slot has a reader, that reader is ours and has already proved this.
    if (state.reader().isEmpty()) {
      continuity.requireSamePast(state);
    }
  }

  private UnknownServerException other(
      Optional<ServerIdentity> known, String orElse, String difference) {
    return new UnknownServerException(
        server.name(),
        "they came from %s, and %s %s."
            .formatted(known.map(ServerIdentity::toString).orElse(orElse), identity, difference));
  }

  private UnknownServerException secondInstallation(String sign) {
    return new UnknownServerException(
        server.name(),
        "another installation seems to read %s, whose replication slot %s. Each needs its own, by ?slot=NAME in the url."
            .formatted(identity, sign));
  }
}
