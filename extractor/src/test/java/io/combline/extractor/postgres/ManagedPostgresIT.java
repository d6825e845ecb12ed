package io.combline.extractor.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.combline.core.model.Finding;
import io.combline.core.spi.Source;
import io.combline.sandbox.Database;
import io.combline.sandbox.TestServers;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A plain server is given what marks each service, and its check must then have that one's fixes.
 */
class ManagedPostgresIT {
  private static String report(Db db) {
    try (Source source = db.sourceAs("reader", "")) {
      return source.check().stream()
          .map(
              found ->
                  found.level() == Finding.Level.OK
                      ? found.text()
                      : found.text() + "\n" + found.fix())
          .collect(Collectors.joining("\n"));
    }
  }

  @Test
  void removalNamesATriggerThatItMayNotDrop() throws SQLException {
    try (Db db = new Db(TestServers.oldPostgres(), "CREATE TABLE t (id int PRIMARY KEY)")) {
      db.run("CREATE ROLE " + db.name + " LOGIN REPLICATION");
      try (Source source = db.sourceAs(db.name, "")) {
        assertThat(source.release()).isEmpty();
        String fix = fixWith(source, "EVENT TRIGGER");
        db.run(fix.substring(fix.indexOf("CREATE SCHEMA")));

        db.run(source.release().orElseThrow().replaceFirst(".*run: ", ""));
        assertThat(db.value("SELECT count(*) FROM pg_event_trigger")).isEqualTo("0");
      }
    }
  }

  @Test
  void aRevokedFunctionIsNamedWithItsGrant() throws SQLException {
    try (Db db = new Db(TestServers.oldPostgres(), "CREATE TABLE t (id int PRIMARY KEY)")) {
      db.run(
          "CREATE ROLE " + db.name + " LOGIN REPLICATION",
          "REVOKE EXECUTE ON FUNCTION pg_control_system, pg_logical_emit_message(boolean, text, text) FROM PUBLIC");
      try (Source source = db.sourceAs(db.name, "")) {
        assertThatThrownBy(source::identity).hasMessageContaining("pg_control_system");
        db.run(fixWith(source, "GRANT EXECUTE").replaceFirst(".*: ", ""));

        assertThat(source.check()).noneMatch(found -> found.text().contains("may not call"));
        assertThat(source.reached(source.end(), source.end())).isTrue();
      }
    }
  }

  private static String fixWith(Source source, String text) {
    return source.check().stream()
        .map(Finding::fix)
        .filter(fix -> fix.contains(text))
        .findAny()
        .orElseThrow();
  }

  /** Only a service lets other users than superusers create the trigger, so we hand it over. */
  private static void assertTheTriggerNeedsItsGrant(Db db) throws SQLException {
    try (Source source = db.sourceAs("reader", "")) {
      String fix = fixWith(source, "EVENT TRIGGER");
      db.run(
          "CREATE ROLE master IN ROLE rds_superuser",
          "CREATE TABLE u (id int PRIMARY KEY)",
          "CREATE PUBLICATION " + db.slot + " FOR TABLE u",
          "ALTER PUBLICATION " + db.slot + " OWNER TO reader",
          fix.substring(fix.indexOf("CREATE SCHEMA")),
          "ALTER FUNCTION " + db.slot + "_guard.unpublish OWNER TO master",
          "ALTER TABLE u DROP CONSTRAINT u_pkey");
      assertThatThrownBy(() -> db.run("DELETE FROM u")).hasMessageContaining("replica identity");
      db.run("GRANT reader TO master", "ALTER TABLE u ADD c int", "DELETE FROM u");

      db.run(
          "DROP OWNED BY master CASCADE",
          "DROP ROLE master",
          "DROP PUBLICATION " + db.slot,
          "GRANT rds_superuser TO reader");
      assertThat(fixWith(source, "EVENT TRIGGER")).contains("run as reader:\nCREATE SCHEMA");
    }
  }

  @Test
  void eachServiceHasItsOwnFixes(@TempDir Path folder) throws SQLException {
    try (Database server =
            Database.postgres(folder, "--wal_level=replica", "--max_slot_wal_keep_size=-1");
        Db db = new Db(server, "CREATE TABLE t (id int PRIMARY KEY)", "CREATE ROLE reader LOGIN")) {
      assertThat(report(db))
          .contains(
              "ALTER SYSTEM SET wal_level = logical;", "superuser: ALTER ROLE reader REPLICATION;")
          .doesNotContain("aws ", "gcloud ", "az ", "patronictl");

      db.run("CREATE ROLE rds_superuser", "CREATE ROLE rds_replication");
      assertThat(report(db))
          .contains(
              "14, on Amazon RDS",
              "modify-db-parameter-group",
              "ParameterName=rds.logical_replication,ParameterValue=1,ApplyMethod=pending-reboot",
              "ParameterName=max_slot_wal_keep_size,ParameterValue=102400,ApplyMethod=immediate",
              "GRANT rds_replication TO reader;",
              "run as a member of rds_superuser:\nGRANT reader TO CURRENT_USER;\nCREATE SCHEMA")
          .doesNotContain("ALTER SYSTEM", "ALTER ROLE reader REPLICATION");

      assertTheTriggerNeedsItsGrant(db);

      db.run("CREATE FUNCTION aurora_version() RETURNS text RETURN '16.4.0'");
      assertThat(report(db))
          .contains(
              "on Amazon Aurora",
              "modify-db-cluster-parameter-group",
              "rds.logical_replication",
              "GRANT rds_replication")
          .doesNotContain("ALTER SYSTEM", "modify-db-parameter-group");

      db.run("DROP ROLE rds_superuser, rds_replication", "CREATE ROLE cloudsqlsuperuser");
      assertThat(report(db))
          .contains(
              "on Cloud SQL",
              "--database-flags=cloudsql.logical_decoding=on",
              "--database-flags=max_slot_wal_keep_size=102400",
              "cloudsqlsuperuser: ALTER ROLE reader REPLICATION;")
          .doesNotContain("ALTER SYSTEM");

      db.run("ALTER ROLE cloudsqlsuperuser RENAME TO azure_pg_admin");
      String azure = report(db);
      assertThat(azure)
          .contains(
              "az postgres flexible-server", "--name wal_level --value logical", "drops the slot")
          .doesNotContain("ALTER SYSTEM", "--name max_slot_wal_keep_size");
      db.run(
          azure
              .lines()
              .filter(line -> line.startsWith("SELECT slot_name"))
              .findAny()
              .orElseThrow());

      db.run("DROP ROLE azure_pg_admin");
      Connection patroni = db.open("SET application_name = 'Patroni heartbeat'");
      try (patroni) {
        assertThat(report(db))
            .contains(
                "patronictl edit-config --pg wal_level=logical\npatronictl restart",
                "ignore_slots=[{name: " + db.slot + ", type: logical}]",
                "superuser: ALTER ROLE reader REPLICATION;")
            .doesNotContain("ALTER SYSTEM");
      }
    }
  }
}
