package io.combline.extractor.mysql.position;

import io.combline.extractor.mysql.server.SqlFailures;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Asks a server what it replicates from other servers. */
public final class ReplicationStatus {
  private static final int FIRST_WITH_REPLICA_STATUS = 80_022;

  /**
   * A replica's link to one primary.
   *
   * @param primary the address and id of that server
   * @param running whether the replica receives or applies changes, or tries to
   * @param healthy whether it is connected, and applies what it receives
   * @param keepsUp whether it also streams the primary's log, and shows no lag beyond rounding
   * @param received how far it has fetched the primary's log
   */
  public record Channel(
      String primary,
      boolean running,
      boolean healthy,
      boolean keepsUp,
      FileOffset received,
      FileOffset applied,
      long secondsBehind) {
    boolean hasApplied(FileOffset fileOffset) {
      return reaches(applied, fileOffset);
    }
  }

  private final SqlSession session;

  public ReplicationStatus(SqlSession session) {
    this.session = session;
  }

  /**
   * Returns the channels, or empty if MariaDB hides them, as it does from a user without SLAVE
   * MONITOR.
   */
  public Optional<List<Channel>> channels() throws SQLException {
    boolean renamed = !session.isMariaDb() && session.version() >= FIRST_WITH_REPLICA_STATUS;
    String replica = renamed ? "Replica" : "Slave";
    try {
      return Optional.of(
          session
              .query(session.isMariaDb() ? "SHOW ALL SLAVES STATUS" : "SHOW " + replica + " STATUS")
              .stream()
              .map(row -> channel(row, replica, renamed ? "Source" : "Master"))
              .toList());
    } catch (SQLException e) {
      if (session.isMariaDb() && SqlFailures.denied(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * Counts the statements that set up or start replication. While the counts stay the same, a
   * server without channels gets none. They take a tenth of the bytes of an empty list of channels.
   */
  Map<String, String> setUpCounts() throws SQLException {
    return session.pairs(
        """
        SHOW GLOBAL STATUS WHERE Variable_name IN ('Com_change_master', 'Com_change_replication_source',
        'Com_replica_start', 'Com_slave_start', 'Com_start_slave', 'Com_start_all_slaves',
        'Com_group_replication_start') AND Value <> '0'""");
  }

  private static Channel channel(SqlSession.Row row, String replica, String primary) {
    String receiver = row.text(replica + "_IO_Running");
    String applier = row.text(replica + "_SQL_Running");
    boolean healthy = receiver.equals("Yes") && applier.equals("Yes");
    boolean streams = row.text(replica + "_IO_State").matches(".*(to send event|to the relay log)");
    long secondsBehind = number(row, "Seconds_Behind_" + primary);
    FileOffset received =
        new FileOffset(
            row.text(primary + "_Log_File"), number(row, "Read_" + primary + "_Log_Pos"));
    FileOffset applied =
        new FileOffset(
            row.text("Relay_" + primary + "_Log_File"),
            number(row, "Exec_" + primary + "_Log_Pos"));
    return new Channel(
        "%s:%s %s"
            .formatted(
                row.text(primary + "_Host"),
                row.text(primary + "_Port"),
                row.text(primary + "_Server_Id")),
        !receiver.equals("No") || !applier.equals("No"),
        healthy,
        // After a reconnect by GTID, the primary scans a file from its start, so the received
        // offset may be behind the applied one.
        healthy && streams && secondsBehind <= 1 && reaches(received, applied),
        received,
        applied,
        secondsBehind);
  }

  /** A new channel names no file yet. */
  private static boolean reaches(FileOffset at, FileOffset goal) {
    return at.equals(goal) || (!at.file().isEmpty() && !goal.file().isEmpty() && goal.isBefore(at));
  }

  private static long number(SqlSession.Row row, String name) {
    return row.number(row.names().indexOf(name));
  }

  /** Returns whether the server is replicating now. Any user may ask a MariaDB that. */
  public boolean isRunning() throws SQLException {
    return session.isMariaDb()
        ? !session.status("Slaves_running").equals("0")
        : channels().orElseThrow().stream().anyMatch(Channel::running);
  }

  /**
   * Returns whether the server is a running or a stopped replica. A promoted replica looks like a
   * stopped one while it is read-only.
   */
  public boolean mayBeReplica() throws SQLException {
    return isRunning()
        || (isReadOnly()
            && !(session.isMariaDb() ? applied().isEmpty() : channels().orElseThrow().isEmpty()));
  }

  /** Returns whether the server takes writes or replicates, and has a log for them. */
  public boolean getsChanges() throws SQLException {
    try {
      return session.logIsOn() && (!isReadOnly() || isRunning());
    } catch (SQLException e) {
      // The check of the grants reports that, with its fix.
      if (SqlFailures.denied(e)) {
        return false;
      }
      throw e;
    }
  }

  private boolean isReadOnly() throws SQLException {
    return !session.value("SELECT @@global.read_only").matches("0|OFF");
  }

  /** Returns whether a MariaDB that hides its channels is a replica, or last wrote as one. */
  public boolean mayHaveChannels() throws SQLException {
    MariaDbGtids applied = applied();
    return mayBeReplica()
        || (!applied.isEmpty()
            && applied.covers(
                MariaDbGtids.parse(session.value("SELECT @@global.gtid_current_pos"))));
  }

  /** Returns this server's name for the setting behind {@link #logsReplicatedChanges}. */
  public String logSetting() {
    return session.variable("log_replica_updates").isEmpty()
        ? "log_slave_updates"
        : "log_replica_updates";
  }

  public boolean logsReplicatedChanges() {
    return session.variable(logSetting()).equals("ON");
  }

  /** Returns the last transaction of each domain that a MariaDB has replicated. */
  public MariaDbGtids applied() throws SQLException {
    return MariaDbGtids.parse(session.value("SELECT @@global.gtid_slave_pos"));
  }

  /** Returns the entries of {@link #applied} that are not in the server's own log. */
  public MariaDbGtids unlogged() throws SQLException {
    // A transaction is logged before it counts as applied, so the order of these reads matters.
    MariaDbGtids applied = applied();
    return applied.without(MariaDbGtids.parse(session.value("SELECT @@global.gtid_binlog_state")));
  }

  /** Returns whether a MariaDB has filters that skip some replicated transactions. */
  public boolean isFiltered() throws SQLException {
    return session
        .pairs(
            "SHOW GLOBAL VARIABLES WHERE Variable_name RLIKE '^(replicate|binlog).*_(do|ignore)_'")
        .values()
        .stream()
        .anyMatch(filter -> !filter.isEmpty());
  }
}
