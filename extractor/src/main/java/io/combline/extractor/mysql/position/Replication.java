package io.combline.extractor.mysql.position;

import io.combline.extractor.mysql.server.Failures;
import io.combline.extractor.mysql.server.Session;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** Asks a server what it replicates from other servers. */
public final class Replication {
  private static final int FIRST_WITH_REPLICA_STATUS = 80_022;

  /**
   * A replica's link to one primary.
   *
   * @param running whether it receives or applies changes, or tries to
   * @param healthy whether it is connected, and applies what it receives
   * @param received how far it has fetched the primary's log
   * @param caughtUp whether it has applied all of that, and waits for more
   */
  public record Channel(
      boolean running, boolean healthy, String received, boolean caughtUp, long secondsBehind) {}

  private final Session session;

  public Replication(Session session) {
    this.session = session;
  }

  /** Empty if MariaDB hides them, which it does from a user without SLAVE MONITOR. */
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
      if (session.isMariaDb() && Failures.denied(e)) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private static Channel channel(Session.Row row, String replica, String primary) {
    String receiver = row.text(replica + "_IO_Running");
    String applier = row.text(replica + "_SQL_Running");
    String received =
        row.text(primary + "_Log_File") + ":" + row.text("Read_" + primary + "_Log_Pos");
    String applied =
        row.text("Relay_" + primary + "_Log_File") + ":" + row.text("Exec_" + primary + "_Log_Pos");
    boolean healthy = receiver.equals("Yes") && applier.equals("Yes");
    return new Channel(
        !receiver.equals("No") || !applier.equals("No"),
        healthy,
        received,
        healthy
            && received.equals(applied)
            && row.text(replica + "_IO_State").endsWith("to send event"),
        row.number(row.names().indexOf("Seconds_Behind_" + primary)));
  }

  /** Whether the server takes changes from another, or is set up to and takes no others. */
  public boolean isReplica() throws SQLException {
    if (session.isMariaDb()) {
      return !session.status("Slaves_running").equals("0")
          || (isReadOnly() && !applied().isEmpty());
    }
    List<Channel> channels = channels().orElseThrow();
    return channels.stream().anyMatch(Channel::running) || (!channels.isEmpty() && isReadOnly());
  }

  private boolean isReadOnly() throws SQLException {
    return !session.value("SELECT @@global.read_only").matches("0|OFF");
  }

  /** For a MariaDB that hides its channels: whether it is a replica, or last wrote as one. */
  public boolean mayHaveChannels() throws SQLException {
    MariaDbGtids applied = applied();
    return isReplica()
        || (!applied.isEmpty()
            && applied.covers(
                MariaDbGtids.parse(session.value("SELECT @@global.gtid_current_pos"))));
  }

  /** The server's name for the setting that {@link #logsReplicatedChanges}. */
  public String logSetting() {
    return session.variable("log_replica_updates").isEmpty()
        ? "log_slave_updates"
        : "log_replica_updates";
  }

  public boolean logsReplicatedChanges() {
    return session.variable(logSetting()).equals("ON");
  }

  /** The last transaction of each domain that a MariaDB has replicated. */
  public MariaDbGtids applied() throws SQLException {
    return MariaDbGtids.parse(session.value("SELECT @@global.gtid_slave_pos"));
  }

  /** Those of {@link #applied} that are not in its own log. */
  public MariaDbGtids unlogged() throws SQLException {
    // A transaction is logged before it counts as applied, so the order of these reads matters.
    MariaDbGtids applied = applied();
    return applied.without(MariaDbGtids.parse(session.value("SELECT @@global.gtid_binlog_state")));
  }

  /** Whether a MariaDB passes over some replicated transactions by design. */
  public boolean isFiltered() throws SQLException {
    return session
        .pairs(
            "SHOW GLOBAL VARIABLES WHERE Variable_name RLIKE '^(replicate|binlog).*_(do|ignore)_'")
        .values()
        .stream()
        .anyMatch(filter -> !filter.isEmpty());
  }
}
