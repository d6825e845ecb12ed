package io.combline.extractor.mysql.check;

import io.combline.extractor.mysql.server.SqlFailures;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * How long a server keeps its log.
 *
 * @param kept is empty if the log is kept for ever, or if this user cannot see the setting
 */
public record LogRetention(Optional<Duration> kept, boolean hidden) {
  public static LogRetention of(SqlSession session) throws SQLException {
    Map<String, String> variables =
        session.pairs(
            "SHOW GLOBAL VARIABLES WHERE Variable_name LIKE '%expire\\_logs%' OR Variable_name = 'basedir'");
    if (variables.getOrDefault("basedir", "").startsWith("/rdsdbbin/")) {
      return onRds(session);
    }
    long seconds = Long.parseLong(variables.getOrDefault("binlog_expire_logs_seconds", "0"));
    double days = Double.parseDouble(variables.getOrDefault("expire_logs_days", "0"));
    Duration kept =
        Duration.ofSeconds(seconds > 0 ? seconds : (long) (days * Duration.ofDays(1).toSeconds()));
    boolean purges =
        !kept.isZero() && !"OFF".equals(variables.get("binlog_expire_logs_auto_purge"));
    return new LogRetention(purges ? Optional.of(kept) : Optional.empty(), false);
  }

  private static LogRetention onRds(SqlSession session) throws SQLException {
    try {
      List<SqlSession.Row> rows =
          session.query(
              "SELECT value FROM mysql.rds_configuration WHERE name = 'binlog retention hours'");
      return new LogRetention(
          Optional.of(Duration.ofHours(rows.isEmpty() ? 0 : rows.get(0).number(0))), false);
    } catch (SQLException e) {
      if (SqlFailures.denied(e)) {
        return new LogRetention(Optional.empty(), true);
      }
      throw e;
    }
  }
}
