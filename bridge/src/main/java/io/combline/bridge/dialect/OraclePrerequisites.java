package io.combline.bridge.dialect;

import io.combline.core.model.Finding;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What {@code check} finds on an Oracle server.
 *
 * @param database the row of {@code v$database} by column, which is empty if it cannot be read
 * @param granted the session's privileges and roles
 */
record OraclePrerequisites(Map<String, String> database, Set<String> granted, boolean namesPdb) {
  private static final List<String> COLUMNS =
      List.of("log_mode", "supplemental_log_data_min", "force_logging", "cdb");

  /** The connector creates one small table of its own, and locks tables to read their columns. */
  private static final List<String> GRANTS =
      List.of(
          "LOGMINING",
          "SELECT ANY TRANSACTION",
          "SELECT ANY TABLE",
          "FLASHBACK ANY TABLE",
          "LOCK ANY TABLE",
          "CREATE TABLE",
          "CREATE SEQUENCE",
          "SELECT_CATALOG_ROLE",
          "EXECUTE_CATALOG_ROLE");

  static OraclePrerequisites read(Connection connection, boolean namesPdb) throws SQLException {
    Set<String> granted =
        Set.copyOf(
            TextQueries.column(
                connection,
                "SELECT privilege FROM session_privs UNION SELECT role FROM session_roles"));
    Map<String, String> database = new HashMap<>();
    if (granted.contains("SELECT_CATALOG_ROLE")) {
      for (String column : COLUMNS) {
        database.put(
            column, TextQueries.value(connection, "SELECT " + column + " FROM v$database"));
      }
    }
    return new OraclePrerequisites(database, granted, namesPdb);
  }

  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    findings.add(
        Finding.warning(
            "Combline's Oracle source has never met an Oracle server. It was tested only with Debezium's connectors for other databases.",
            "Prove the copies with `combline verify`, now and after each kind of change that your applications make."));
    List<String> missing = GRANTS.stream().filter(grant -> !granted.contains(grant)).toList();
    findings.add(
        missing.isEmpty()
            ? Finding.ok("The user has the privileges and roles for LogMiner.")
            : Finding.failed(
                "The user lacks " + String.join(", ", missing) + ".",
                "Run: GRANT %s TO the source's user%s;"
                    .formatted(String.join(", ", missing), namesPdb ? " CONTAINER = ALL" : "")));
    if (database.isEmpty()) {
      return findings;
    }
    findings.add(
        is("log_mode", "ARCHIVELOG")
            ? Finding.ok("The redo log is archived.")
            : Finding.failed(
                "log_mode is " + database.get("log_mode") + ", so Oracle overwrites its redo log.",
                "Run as SYSDBA: SHUTDOWN IMMEDIATE; STARTUP MOUNT; ALTER DATABASE ARCHIVELOG; ALTER DATABASE OPEN;"));
    findings.add(
        is("supplemental_log_data_min", "NO")
            ? Finding.failed(
                "Supplemental logging is off, so LogMiner cannot put rows together.",
                "Run: ALTER DATABASE ADD SUPPLEMENTAL LOG DATA;")
            : Finding.ok("Supplemental logging is on."));
    if (is("force_logging", "NO")) {
      findings.add(
          Finding.failed(
              "force_logging is NO, so a NOLOGGING load would change a table without a trace in the log.",
              "Run: ALTER DATABASE FORCE LOGGING;"));
    }
    if (is("cdb", "YES") && !namesPdb) {
      findings.add(
          Finding.failed(
              "It is a container database, and the url names no PDB.",
              "Connect to the root, and name the PDB like jdbc:oracle:thin:@erp1:1521/ORCLCDB?pdb=ERP"));
    }
    return findings;
  }

  private boolean is(String column, String value) {
    return value.equals(database.get(column));
  }
}
