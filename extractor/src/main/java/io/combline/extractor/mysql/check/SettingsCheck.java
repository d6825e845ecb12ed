package io.combline.extractor.mysql.check;

import io.combline.core.model.Finding;
import io.combline.extractor.mysql.position.ReplicationStatus;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Tests the server's version and the settings of its log. */
final class SettingsCheck {
  private static final int OLDEST_MYSQL = 80_001;
  private static final int OLDEST_MARIADB = 101_100;
  private static final Duration ADVISED_RETENTION = Duration.ofDays(7);
  private static final Duration SHORT_RETENTION = Duration.ofDays(1);

  private final SourceServer server;
  private final SqlSession session;
  private final Map<String, String> variables;

  SettingsCheck(SourceServer server, SqlSession session) throws SQLException {
    this.server = server;
    this.session = session;
    this.variables = session.pairs("SHOW GLOBAL VARIABLES LIKE 'binlog%'");
  }

  Finding version() {
    String found = (session.isMariaDb() ? "MariaDB " : "MySQL ") + session.variable("version");
    return session.version() >= (session.isMariaDb() ? OLDEST_MARIADB : OLDEST_MYSQL)
        ? Finding.ok(found + " at " + server.url())
        : Finding.failed(
            found + " is too old",
            "Upgrade to MySQL 8.0 or MariaDB 10.11 or later, or read from a replica that runs one.");
  }

  List<Finding> log() throws SQLException {
    List<Finding> findings = new ArrayList<>();
    findings.add(session.logIsOn() ? Finding.ok("log_bin is ON") : LogCoverageCheck.logIsOff());
    findings.add(require("binlog_format", "ROW", "so the log has statements in place of rows"));
    findings.add(require("binlog_row_metadata", "FULL", "so the log has no column names"));
    if (!variable("binlog_row_image").equals("FULL")) {
      findings.add(
          Finding.warning(
              "binlog_row_image is %s, so an update of a key may copy its table again"
                  .formatted(variable("binlog_row_image")),
              set("binlog_row_image", "FULL")));
    }
    if (session.logIsOn()) {
      findings.add(retention());
    }
    return findings;
  }

  /**
   * Warns of a replica whose replication is stopped. It may have been promoted, but nothing on the
   * server shows that.
   */
  List<Finding> replication() throws SQLException {
    if (new ReplicationStatus(session)
        .channels().orElse(List.of()).stream().allMatch(ReplicationStatus.Channel::healthy)) {
      return List.of();
    }
    return List.of(
        Finding.warning(
            "This server is a replica whose replication does not run, so complete_through stands still",
            "Run on %s: START REPLICA;\nIf it has been promoted, run RESET REPLICA ALL instead."
                .formatted(server.url())));
  }

  private Finding require(String name, String wanted, String otherwise) {
    String found = name + " is " + variable(name);
    return variable(name).equals(wanted)
        ? Finding.ok(found)
        : Finding.failed(found + ", " + otherwise, set(name, wanted));
  }

  private String set(String name, Object value) {
    return setOnOwnServer(name, value)
        + "\nOn RDS: set %s to %s in the parameter group. On Aurora: in the cluster's."
            .formatted(name, value);
  }

  private String setOnOwnServer(String name, Object value) {
    String setting = name + " = " + value;
    return session.isMariaDb()
        ? "Run on %s: SET GLOBAL %s;\nAlso put %2$s under [mysqld] in its option file."
            .formatted(server.url(), setting)
        : "Run on %s: SET PERSIST %s;".formatted(server.url(), setting);
  }

  private Finding retention() throws SQLException {
    String fix =
        setOnOwnServer("binlog_expire_logs_seconds", ADVISED_RETENTION.toSeconds())
            + "\nOn RDS and Aurora: CALL mysql.rds_set_configuration('binlog retention hours', %d);"
                .formatted(ADVISED_RETENTION.toHours());
    LogRetention retention = LogRetention.of(session);
    if (retention.hidden()) {
      return Finding.warning(
          "Log retention is hidden from this user. By default RDS purges the log at once", fix);
    }
    return retention
        .kept()
        .map(kept -> retention(kept, fix))
        .orElse(Finding.ok("Log retention: until the log is purged by hand"));
  }

  private static Finding retention(Duration kept, String fix) {
    String text =
        "Log retention: "
            + (kept.toHours() < 2 ? kept.toSeconds() + " seconds" : kept.toHours() + " hours")
            + ". After a longer pause, every table is copied again";
    return kept.compareTo(SHORT_RETENTION) < 0 ? Finding.warning(text, fix) : Finding.ok(text);
  }

  private String variable(String name) {
    return variables.getOrDefault(name, "");
  }
}
