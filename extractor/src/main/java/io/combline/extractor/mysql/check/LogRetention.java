package io.combline.extractor.mysql.check;

import io.combline.extractor.common.ManagedService;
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
 * @param kept is empty if the log is kept for ever, or if it is hidden
 * @param hidden whether this user cannot see the setting
 */
public record LogRetention(Optional<Duration> kept, boolean hidden) {
  public static LogRetention of(SqlSession session) throws SQLException {
    ManagedService service = MySqlFixes.serviceOf(session::variable).orElse(null);
    if (service == ManagedService.RDS || service == ManagedService.AURORA) {
      return onRds(session);
    }
    Map<String, String> variables =
        session.pairs("SHOW GLOBAL VARIABLES WHERE Variable_name LIKE '%expire\\_logs%'");
    long seconds = Long.parseLong(variables.getOrDefault("binlog_expire_logs_seconds", "0"));
    double days = Double.parseDouble(variables.getOrDefault("expire_logs_days", "0"));
    Duration kept =
        Duration.ofSeconds(seconds > 0 ? seconds : (long) (days * Duration.ofDays(1).toSeconds()));
    if (service == ManagedService.AZURE) {
      // There, zero means that a file is deleted as soon as nothing reads it.
      return new LogRetention(Optional.of(kept), false);
    }
    boolean purges =
        !kept.isZero() && !"OFF".equals(variables.get("binlog_expire_logs_auto_purge"));
    // Cloud SQL also purges by a setting of the instance, which SQL does not show.
    return new LogRetention(
        purges ? Optional.of(kept) : Optional.empty(),
        !purges && service == ManagedService.CLOUD_SQL);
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
