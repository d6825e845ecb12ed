package io.combline.extractor.mysql.log;

import io.combline.core.spi.LogGapException;
import io.combline.extractor.mysql.position.BinlogPosition;
import io.combline.extractor.mysql.position.Gtids;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.position.MariaDbGtids;
import io.combline.extractor.mysql.position.ReplicationStatus;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;

/** Looks for evidence that a server has replicated transactions without logging them. */
final class UnloggedChanges {
  private final SourceServer server;
  private final SqlSession session;
  private final ReplicationStatus replication;

  UnloggedChanges(SourceServer server, SqlSession session) {
    this.server = server;
    this.session = session;
    this.replication = new ReplicationStatus(session);
  }

  /**
   * Checks while the log is being read. A server that logs what it replicates keeps doing so until
   * it restarts.
   */
  void requireNone(BinlogPosition since) throws SQLException {
    if (replication.logsReplicatedChanges()) {
      return;
    }
    Gtids read = since.gtids();
    if (session.isMariaDb()) {
      requireNoneOnMariaDb(since);
    } else if (read != null && !read.covers(new LogStatus(session).purged())) {
      throw gap("gtid_purged has transactions that were not read");
    }
  }

  /**
   * Checks on connecting. MySQL needs no such check, since it refuses to give a log with a hole.
   */
  void requireNoneWhileAway(BinlogPosition since) throws SQLException {
    if (session.isMariaDb()
        && since.server().equals(session.identity())
        && (!replication.logsReplicatedChanges()
            || (mayHaveRestarted(since) && !replication.isFiltered()))) {
      requireNoneOnMariaDb(since);
    }
  }

  /** A server begins a new log file each time it starts. */
  private boolean mayHaveRestarted(BinlogPosition since) throws SQLException {
    long started = session.startedSeconds();
    BinlogPosition.FileSignature signature = since.signature();
    return (signature == null || started >= signature.fileCreated())
        && !new LogStatus(session).end().fileOffset().file().equals(since.fileOffset().file());
  }

  private void requireNoneOnMariaDb(BinlogPosition since) throws SQLException {
    MariaDbGtids before = since.unlogged();
    Gtids read = since.gtids();
    if (before != null && read != null) {
      MariaDbGtids missed = replication.unlogged().without(before).without(read);
      if (!missed.isEmpty()) {
        throw gap("gtid_slave_pos has " + missed + ", which is not in it");
      }
    }
  }

  private LogGapException gap(String evidence) {
    return new LogGapException(
        "The log of %s (%s) lacks changes that the server has replicated: %s.\nKeep %s ON there."
            .formatted(server.name(), server.url(), evidence, replication.logSetting()));
  }
}
