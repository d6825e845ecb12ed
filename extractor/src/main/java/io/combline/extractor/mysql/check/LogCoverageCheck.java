package io.combline.extractor.mysql.check;

import io.combline.core.model.Finding;
import io.combline.core.model.TableName;
import io.combline.core.spi.IncompleteLogException;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.position.ReplicationStatus;
import io.combline.extractor.mysql.schema.SourceCatalog;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Tests whether every change of the selected tables gets into the log. */
public final class LogCoverageCheck {
  /** Finds the schemas whose changes are needed, at least among those that the log leaves out. */
  private interface Needed {
    Set<String> among(Predicate<String> unlogged) throws SQLException;
  }

  private final SourceServer server;
  private final SqlSession session;
  private final TableSelection selection;
  private final SourceCatalog catalog;
  private LogStatus.@Nullable Summary status;

  public LogCoverageCheck(SourceServer server, SqlSession session, TableSelection selection) {
    this.server = server;
    this.session = session;
    this.selection = selection;
    this.catalog = new SourceCatalog(session, selection);
  }

  /** Returns the status that the check goes by. The server is asked only once. */
  public LogStatus.Summary status() throws SQLException {
    if (status == null) {
      status = new LogStatus(session).summary();
    }
    return status;
  }

  /**
   * Throws if the log is incomplete. It is quick enough to be repeated every few seconds.
   *
   * @param parents the tables that are known to cascade to the selected tables
   */
  public void require(Set<TableName> parents) throws SQLException {
    require(
        unlogged -> {
          Set<String> schemas = new HashSet<>(selectedAmong(unlogged));
          parents.forEach(parent -> schemas.add(parent.schema()));
          return schemas;
        });
  }

  /**
   * Throws if the log is incomplete. If the log leaves some schema out, this also searches for the
   * parents that cascade to the selected tables, since one of them may be in that schema.
   */
  public void requireWith(WatchedSchemas parents) throws SQLException {
    require(
        unlogged -> {
          Set<String> selected = selectedAmong(unlogged);
          return selected.isEmpty() && hasUserSchema(unlogged)
              ? parents.schemas(session, catalog)
              : selected;
        });
  }

  private Set<String> selectedAmong(Predicate<String> unlogged) throws SQLException {
    return catalog.names(unlogged).stream().map(TableName::schema).collect(Collectors.toSet());
  }

  /**
   * Returns whether the log leaves out a schema that the user can see. Hidden schemas do not
   * matter, since a parent that cannot be read makes its children stale anyway.
   */
  private boolean hasUserSchema(Predicate<String> unlogged) throws SQLException {
    return session.query("SHOW DATABASES").stream()
        .map(row -> selection.name(row.text(0), "").schema())
        .anyMatch(schema -> unlogged.test(schema) && !TableSelection.isSystemSchema(schema));
  }

  private void require(Needed needed) throws SQLException {
    Optional<Finding> failure =
        findings(needed).stream().filter(one -> one.level() == Finding.Level.FAILED).findFirst();
    if (failure.isPresent()) {
      throw new IncompleteLogException(
          "The log of %s (%s) is incomplete: %s.\n%s"
              .formatted(server.name(), server.url(), failure.get().text(), failure.get().fix()),
          unloggedSchemas());
    }
  }

  /**
   * Returns which schemas have changes missing. A log filter affects some schemas, and every other
   * fault affects all of them.
   */
  private Predicate<String> unloggedSchemas() throws SQLException {
    boolean otherFault =
        findings(unlogged -> Set.of()).stream()
            .anyMatch(one -> one.level() == Finding.Level.FAILED);
    return otherFault ? schema -> true : filter().orElse(schema -> true);
  }

  /**
   * Returns a test for the schemas that the log leaves out, or empty if the log is not filtered.
   */
  private Optional<Predicate<String>> filter() throws SQLException {
    List<String> only = schemas(status().only());
    List<String> ignored = schemas(status().ignored());
    return only.isEmpty() && ignored.isEmpty()
        ? Optional.empty()
        : Optional.of(name -> only.isEmpty() ? ignored.contains(name) : !only.contains(name));
  }

  List<Finding> findings(TablesCheck tablesCheck) throws SQLException {
    return findings(unlogged -> tablesCheck.schemas());
  }

  private List<Finding> findings(Needed needed) throws SQLException {
    if (!session.logIsOn()) {
      return List.of(logIsOff(MySqlFixes.of(session, server.url())));
    }
    List<Finding> findings = new ArrayList<>();
    ReplicationStatus replication = new ReplicationStatus(session);
    if (!replication.logsReplicatedChanges() && replication.mayBeReplica()) {
      findings.add(unloggedReplica(replication));
    }
    Optional<Predicate<String>> unlogged = filter();
    if (unlogged.isPresent()) {
      findings.add(filtered(needed, unlogged.get()));
    }
    return findings;
  }

  private Finding unloggedReplica(ReplicationStatus replication) throws SQLException {
    String setting = replication.logSetting();
    String fix = MySqlFixes.of(session, server.url()).logReplicatedChanges(setting);
    return replication.isRunning()
        ? Finding.failed(setting + " is OFF, so this replica does not log what it replicates", fix)
        : Finding.warning(
            setting
                + " is OFF, and this server looks like a stopped replica. If it replicates again,"
                + " every table will be stale",
            fix);
  }

  static Finding logIsOff(MySqlFixes fixes) {
    return Finding.failed("log_bin is OFF, so there is no binary log to read", fixes.turnLogOn());
  }

  private List<String> schemas(String list) {
    return list.isEmpty()
        ? List.of()
        : List.of(list.split(",", -1)).stream()
            .map(name -> selection.name(name, "").schema())
            .toList();
  }

  private static Finding filtered(Needed needed, Predicate<String> unlogged) throws SQLException {
    List<String> missing = needed.among(unlogged).stream().filter(unlogged).sorted().toList();
    String fix = "Remove binlog-do-db and binlog-ignore-db from the option file, and restart.";
    return missing.isEmpty()
        ? Finding.warning(
            "binlog-do-db or binlog-ignore-db is set, so DDL and TRUNCATE are not logged for a"
                + " session whose current database is filtered out",
            fix)
        : Finding.failed(
            "binlog-do-db or binlog-ignore-db keeps "
                + PrerequisiteCheck.list(missing)
                + " out of the log",
            fix + "\nOr exclude the tables that are in those databases, or that they cascade to.");
  }
}
