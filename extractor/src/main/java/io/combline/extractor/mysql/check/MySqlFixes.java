package io.combline.extractor.mysql.check;

import io.combline.extractor.common.ManagedService;
import io.combline.extractor.mysql.server.ServerUrl;
import io.combline.extractor.mysql.server.SqlSession;
import java.time.Duration;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * Words each fix for the place where a server runs, since a managed one refuses SET GLOBAL.
 *
 * @param service is empty for a server that the user runs
 */
record MySqlFixes(Optional<ManagedService> service, boolean isMariaDb, ServerUrl url) {
  private static final Duration ADVISED_RETENTION = Duration.ofDays(7);

  static MySqlFixes of(SqlSession session, ServerUrl url) {
    return new MySqlFixes(serviceOf(session::variable), session.isMariaDb(), url);
  }

  /**
   * @param variables gives a global variable's value, or "" if the server lacks it
   */
  static Optional<ManagedService> serviceOf(UnaryOperator<String> variables) {
    String home = variables.apply("basedir");
    String version = variables.apply("version");
    if (!variables.apply("aurora_version").isEmpty() || home.contains("/rdsdbbin/oscar")) {
      return Optional.of(ManagedService.AURORA);
    }
    if (home.contains("/rdsdbbin/")) {
      return Optional.of(ManagedService.RDS);
    }
    if (version.contains("-google") || !variables.apply("cloudsql_iam_authentication").isEmpty()) {
      return Optional.of(ManagedService.CLOUD_SQL);
    }
    return version.contains("-azure") || !variables.apply("aad_auth_only").isEmpty()
        ? Optional.of(ManagedService.AZURE)
        : Optional.empty();
  }

  boolean isOn(ManagedService other) {
    return service.equals(Optional.of(other));
  }

  boolean isOnAmazon() {
    return isOn(ManagedService.RDS) || isOn(ManagedService.AURORA);
  }

  String run(String statement) {
    return "Run on " + url + ": " + statement;
  }

  /**
   * Changes a setting that a running server can take. Aurora takes those of its log at a restart.
   */
  String set(String name, Object value) {
    if (service.isPresent()) {
      return service.get().set("mysql", name, value, isOn(ManagedService.AURORA));
    }
    String setting = name + " = " + value;
    return isMariaDb
        ? run("SET GLOBAL %s;\nAlso put %1$s under [mysqld] in its option file.".formatted(setting))
        : run("SET PERSIST " + setting + ";");
  }

  String keepLog() {
    if (isOnAmazon()) {
      return run(
          "CALL mysql.rds_set_configuration('binlog retention hours', %d);"
              .formatted(ADVISED_RETENTION.toHours()));
    }
    String expiry = set("binlog_expire_logs_seconds", ADVISED_RETENTION.toSeconds());
    return isOn(ManagedService.CLOUD_SQL)
        ? expiry + " --retained-transaction-log-days=" + ADVISED_RETENTION.toDays()
        : expiry;
  }

  String turnLogOn() {
    if (service.isEmpty()) {
      return "Put log_bin = binlog under [mysqld] in the server's option file, and restart it.";
    }
    return switch (service.get()) {
      case RDS ->
          "Turn automated backups on, which restarts the server:\naws rds modify-db-instance --db-instance-identifier INSTANCE --backup-retention-period 7 --apply-immediately";
      case AURORA ->
          "Only the writer has a log, so name the cluster's endpoint in the url. If it does already, binlog_format must be ROW.\n"
              + set("binlog_format", "ROW");
      case CLOUD_SQL ->
          "Turn it on, which restarts the server. A primary needs automated backups for that:\ngcloud sql instances patch INSTANCE --enable-bin-log";
      default -> "Name the primary in the url.";
    };
  }

  String logReplicatedChanges(String setting) {
    if (service.isPresent()) {
      return isOn(ManagedService.RDS) || isOn(ManagedService.CLOUD_SQL)
          ? "Name the primary in the url, or give the replica a log. " + turnLogOn()
          : "Name the primary in the url.";
    }
    return isMariaDb
        ? "Put %s = ON under [mysqld] in the server's option file, and restart it."
            .formatted(setting)
        : run("SET PERSIST_ONLY %s = ON;\nThen restart it.".formatted(setting));
  }

  String turnGtidsOn() {
    return service.isPresent()
        ? "Turn on enforce_gtid_consistency and the GTID mode in the parameters of %s, or name only the endpoint that follows a failover."
            .formatted(service.get())
        : """
          Run each of these on every host, and let the replicas catch up, before the next:
          SET PERSIST enforce_gtid_consistency = ON;
          SET PERSIST gtid_mode = OFF_PERMISSIVE;
          SET PERSIST gtid_mode = ON_PERMISSIVE;
          SET PERSIST gtid_mode = ON;""";
  }

  String startReplica() {
    if (service.isEmpty()) {
      return run("START REPLICA;\nIf it has been promoted, run RESET REPLICA ALL instead.");
    }
    return switch (service.get()) {
      case CLOUD_SQL -> "Run: gcloud sql instances patch INSTANCE --enable-database-replication";
      case AZURE -> run("CALL mysql.az_replication_start;");
      default -> run("CALL mysql.rds_start_replication;");
    };
  }
}
