package io.combline.extractor.mysql.check;

import io.combline.core.model.Finding;
import io.combline.extractor.common.ManagedService;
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
  private static final Duration SHORT_RETENTION = Duration.ofDays(1);

  private final SourceServer server;
  private final SqlSession session;
  private final MySqlFixes fixes;
  private final Map<String, String> variables;

  SettingsCheck(SourceServer server, SqlSession session) throws SQLException {
    this.server = server;
    this.session = session;
    this.fixes = MySqlFixes.of(session, server.url());
    this.variables = session.pairs("SHOW GLOBAL VARIABLES LIKE 'binlog%'");
  }

  Finding version() {
    String found = (session.isMariaDb() ? "MariaDB " : "MySQL ") + session.variable("version");
    return session.version() >= (session.isMariaDb() ? OLDEST_MARIADB : OLDEST_MYSQL)
        ? Finding.ok(
            found
                + " at "
                + server.url()
                + fixes.service().map(service -> ", on " + service).orElse(""))
        : Finding.failed(
            found + " is too old",
            "Upgrade to MySQL 8.0 or MariaDB 10.11 or later, or read from a replica that runs one.");
  }

  List<Finding> log() throws SQLException {
    List<Finding> findings = new ArrayList<>();
    findings.add(
        session.logIsOn() ? Finding.ok("log_bin is ON") : LogCoverageCheck.logIsOff(fixes));
    if (!variable("binlog_storage_engine").isEmpty()) {
      findings.add(
          Finding.failed(
              "binlog_storage_engine is %s, and Combline cannot read such a log"
                  .formatted(variable("binlog_storage_engine")),
              "Remove binlog_storage_engine from the server's option file and restart it, or read a replica without it."));
    }
    findings.add(require("binlog_format", "ROW", "so the log has statements in place of rows"));
    findings.add(require("binlog_row_metadata", "FULL", "so the log has no column names"));
    if (!variable("binlog_row_image").equals("FULL")) {
      findings.add(
          Finding.warning(
              "binlog_row_image is %s, so an update of a key may copy its table again"
                  .formatted(variable("binlog_row_image")),
              fixes.set("binlog_row_image", "FULL")));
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
            fixes.startReplica()));
  }

  private Finding require(String name, String wanted, String otherwise) {
    String found = name + " is " + variable(name);
    return variable(name).equals(wanted)
        ? Finding.ok(found)
        : Finding.failed(found + ", " + otherwise, fixes.set(name, wanted));
  }

  private Finding retention() throws SQLException {
    String fix = fixes.keepLog();
    LogRetention retention = LogRetention.of(session);
    if (retention.hidden() && fixes.isOnAmazon()) {
      return Finding.warning(
          "Log retention is hidden from this user. By default the log is purged within minutes",
          "%s\nTo let Combline see it: GRANT SELECT ON mysql.rds_configuration TO %s;"
              .formatted(fix, GrantsCheck.account(session)));
    }
    if (retention.hidden()) {
      return Finding.warning(
          "Log retention is the instance's days of transaction logs, which SQL does not show", fix);
    }
    return retention
        .kept()
        .map(kept -> retention(kept, fix))
        .orElse(Finding.ok("Log retention: until the log is purged by hand"));
  }

  private Finding retention(Duration kept, String fix) {
    if (kept.isZero()) {
      return Finding.warning(
          "Log retention: none, so the log is purged as soon as nothing reads it. After any pause, every table may be copied again",
          fix);
    }
    String text =
        "Log retention: "
            + (kept.toHours() < 2 ? kept.toSeconds() + " seconds" : kept.toHours() + " hours")
            + (fixes.isOn(ManagedService.CLOUD_SQL)
                ? ", or the instance's days of transaction logs if those are fewer"
                : "")
            + ". After a longer pause, every table is copied again";
    return kept.compareTo(SHORT_RETENTION) < 0 ? Finding.warning(text, fix) : Finding.ok(text);
  }

  private String variable(String name) {
    return variables.getOrDefault(name, "");
  }
}
