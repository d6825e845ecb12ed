package io.combline.extractor.postgres.check;

import io.combline.core.model.Finding;
import io.combline.extractor.common.ManagedService;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.Optional;

/**
 * Words each fix for the place where a server runs. A cloud service has no superuser and refuses
 * ALTER SYSTEM, and Patroni overrides it.
 *
 * @param service is empty for a server that the user runs alone
 */
record PostgresFixes(Optional<ManagedService> service) {
  /** Any user can see each of these signs. */
  private static final String SERVICE =
      """
      CASE WHEN to_regrole('rds_superuser') IS NOT NULL OR to_regrole('rds_replication') IS NOT NULL
          THEN CASE WHEN current_setting('rds.extensions', true) LIKE '%aurora_stat_utils%'
            OR EXISTS (SELECT FROM pg_proc WHERE proname = 'aurora_version') THEN 'AURORA' ELSE 'RDS' END
        WHEN to_regrole('cloudsqlsuperuser') IS NOT NULL THEN 'CLOUD_SQL'
        WHEN to_regrole('azure_pg_admin') IS NOT NULL THEN 'AZURE'
        WHEN EXISTS (SELECT FROM pg_stat_activity WHERE application_name LIKE 'Patroni%') THEN 'PATRONI' END
      """;

  /** The cloud services take {@code max_slot_wal_keep_size} only as a number of megabytes. */
  private static final int MANAGED_LOG_MEGABYTES = 102_400;

  static PostgresFixes of(SqlSession session) throws SQLException {
    return new PostgresFixes(
        Optional.of(session.value(SERVICE))
            .filter(name -> !name.isEmpty())
            .map(ManagedService::valueOf));
  }

  private boolean isOn(ManagedService other) {
    return service.equals(Optional.of(other));
  }

  private boolean isOnAmazon() {
    return isOn(ManagedService.RDS) || isOn(ManagedService.AURORA);
  }

  /** Changes a setting that the server takes only at its start. */
  String setAndRestart(String name, Object value) {
    return service
        .map(managed -> managed.set("postgres", name, value, true))
        .orElse("Run, then restart the server: ALTER SYSTEM SET %s = %s;".formatted(name, value));
  }

  String decodeLogically() {
    if (isOnAmazon()) {
      return setAndRestart("rds.logical_replication", 1);
    }
    return isOn(ManagedService.CLOUD_SQL)
        ? setAndRestart("cloudsql.logical_decoding", "on")
        : setAndRestart("wal_level", "logical");
  }

  /** Returns the warning for a server whose {@code max_slot_wal_keep_size} is unlimited. */
  Finding unlimitedLog() {
    if (isOn(ManagedService.AZURE)) {
      return Finding.warning(
          "Azure keeps the log for a stopped Combline until the disk is nearly full. It then drops the slot, and every table is copied again.",
          "max_slot_wal_keep_size cannot be set there, so alert on the disk, or on this:\n"
              + "SELECT slot_name, pg_current_wal_lsn() - restart_lsn AS bytes FROM pg_replication_slots;");
    }
    return Finding.warning(
        "max_slot_wal_keep_size is unlimited, so the log fills the disk while Combline is stopped.",
        service
            .map(
                managed ->
                    "Choose a size in MB that the disk has room for. "
                        + managed.set(
                            "postgres", "max_slot_wal_keep_size", MANAGED_LOG_MEGABYTES, false))
            .orElse(
                "Choose a size that the disk has room for: ALTER SYSTEM SET max_slot_wal_keep_size = '50GB'; SELECT pg_reload_conf();"));
  }

  /**
   * Tells of a service that may drop the slot in its daily work. We cannot see whether the user has
   * ruled that out, so this warns only while the slot is missing.
   */
  Optional<Finding> slotAtRisk(String slot, boolean exists) {
    if (!isOn(ManagedService.PATRONI)) {
      return Optional.empty();
    }
    String risk =
        "Unless ignore_slots has %s, Patroni drops that slot after a restart, and every table is then copied again."
            .formatted(slot);
    String fix =
        "This replaces the list, so repeat any entries that it has:\npatronictl edit-config --set 'ignore_slots=[{name: %s, type: logical}]'"
            .formatted(slot);
    return Optional.of(exists ? Finding.ok(risk) : Finding.warning(risk, fix));
  }

  /**
   * @param user is quoted for SQL
   */
  String grantReplication(String user) {
    return "Run as %s: %s"
        .formatted(
            administrator(),
            isOnAmazon()
                ? "GRANT rds_replication TO " + user + ";"
                : "ALTER ROLE " + user + " REPLICATION;");
  }

  String nameStandbys() {
    String names = "'ANY 1 (standby1, standby2)'";
    if (administrators().isPresent()) {
      return "The service owns that setting. If it has Combline's name, choose another with ?ApplicationName=NAME in the url.";
    }
    return "List the standbys there by name, as pg_stat_replication shows them. "
        + service
            .map(patroni -> patroni.set("postgres", "synchronous_standby_names", names, false))
            .orElse(
                "Run: ALTER SYSTEM SET synchronous_standby_names = %s; SELECT pg_reload_conf();"
                    .formatted(names));
  }

  /**
   * The trigger changes the publication with its own owner's rights. So an owner that is no
   * superuser needs those of Combline's user, who owns the publication.
   *
   * @param user is quoted for SQL
   */
  String installTrigger(SqlSession session, String user, String statements) throws SQLException {
    if (administrators().isEmpty()) {
      return "run as a superuser:\n" + statements;
    }
    String role = SqlSession.literal(administrators().get());
    return session.value("pg_has_role(to_regrole(" + role + "), 'USAGE')").equals("t")
        ? "run as %s:\n%s".formatted(user, statements)
        : "run as %s:\nGRANT %s TO CURRENT_USER;\n%s".formatted(administrator(), user, statements);
  }

  /** Names the most powerful role that the user can have. */
  String administrator() {
    return administrators().map(role -> "a member of " + role).orElse("a superuser");
  }

  /** Returns the role that a cloud service has in place of superusers. */
  private Optional<String> administrators() {
    return service.flatMap(
        managed ->
            switch (managed) {
              case RDS, AURORA -> Optional.of("rds_superuser");
              case CLOUD_SQL -> Optional.of("cloudsqlsuperuser");
              case AZURE -> Optional.of("azure_pg_admin");
              case PATRONI -> Optional.empty();
            });
  }
}
