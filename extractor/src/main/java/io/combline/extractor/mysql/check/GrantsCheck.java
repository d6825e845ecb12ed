package io.combline.extractor.mysql.check;

import static java.util.stream.Collectors.joining;

import io.combline.core.model.Finding;
import io.combline.core.model.TableName;
import io.combline.extractor.mysql.event.Packets;
import io.combline.extractor.mysql.position.FileOffset;
import io.combline.extractor.mysql.position.LogStatus;
import io.combline.extractor.mysql.position.ReplicationStatus;
import io.combline.extractor.mysql.schema.TableSelection;
import io.combline.extractor.mysql.server.ReplicaConnection;
import io.combline.extractor.mysql.server.SourceServer;
import io.combline.extractor.mysql.server.SqlFailures;
import io.combline.extractor.mysql.server.SqlSession;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Tests each privilege by trying a statement that needs it. Unlike reading the grants, that also
 * works for privileges that come through a role.
 */
final class GrantsCheck {
  private static final int DATABASE_DENIED = 1044;

  private interface Attempt {
    void run() throws SQLException;
  }

  private final SourceServer server;
  private final SqlSession session;
  private final TableSelection selection;
  private final TablesCheck tablesCheck;

  GrantsCheck(
      SourceServer server, SqlSession session, TableSelection selection, TablesCheck tablesCheck) {
    this.server = server;
    this.session = session;
    this.selection = selection;
    this.tablesCheck = tablesCheck;
  }

  List<Finding> run() throws SQLException {
    List<String> needed = new ArrayList<>();
    List<String> advised = new ArrayList<>();
    List<String> closed = closedSchemas();
    if (!closed.isEmpty()) {
      needed.add("SELECT on " + PrerequisiteCheck.list(closed));
    }
    // A grant that only some tables need is a warning, so that the other tables still run.
    if (!tablesCheck.unreadable().isEmpty()) {
      advised.add(
          "SELECT on the whole of %s (without it, tables will be stale)"
              .formatted(PrerequisiteCheck.list(tablesCheck.unreadable())));
    }
    if (!mayAskForLogStatus()) {
      needed.add("REPLICATION CLIENT");
    }
    if (!mayReadLog()) {
      needed.add("REPLICATION SLAVE");
    }
    for (String schema : tablesCheck.schemas()) {
      // No table has this name, so nothing is locked. The server tests the privilege before it
      // looks for the table.
      String absent = SqlSession.quote(new TableName(schema, UUID.randomUUID().toString()));
      if (fails(() -> session.execute("LOCK TABLES " + absent + " READ"), GrantsCheck::closed)) {
        List<TableName> keyless =
            tablesCheck.keyless().stream().filter(table -> table.schema().equals(schema)).toList();
        advised.add(
            "LOCK TABLES on %s (to copy %s)"
                .formatted(
                    schema,
                    keyless.isEmpty() ? "tables without a key" : PrerequisiteCheck.list(keyless)));
      }
    }
    if (fails(() -> session.query("XA RECOVER"), LogStatus::deniesXaRecover)) {
      advised.add("XA_RECOVER_ADMIN");
    }
    ReplicationStatus replication = new ReplicationStatus(session);
    if (session.isMariaDb() && replication.channels().isEmpty() && replication.mayHaveChannels()) {
      advised.add("SLAVE MONITOR (to know how far this replica is behind)");
    }
    String fix = "Run on " + server.url() + ":\n" + statements();
    if (!needed.isEmpty()) {
      needed.addAll(advised);
      return List.of(Finding.failed(account(session) + " lacks " + String.join("; ", needed), fix));
    }
    if (!advised.isEmpty()) {
      return List.of(
          Finding.warning(account(session) + " lacks " + String.join("; ", advised), fix));
    }
    return List.of(Finding.ok(account(session) + " has the least grants needed:\n" + statements()));
  }

  /** Returns the schemas that the filter names and that the user may not look into. */
  List<String> closedSchemas() throws SQLException {
    List<String> closed = new ArrayList<>();
    for (String schema : selection.namedSchemas()) {
      String sql = "SHOW TABLES FROM " + SqlSession.quote(schema) + " LIKE ''";
      if (fails(() -> session.query(sql), GrantsCheck::closed)) {
        closed.add(schema);
      }
    }
    return closed;
  }

  /** With {@code skip_show_database}, no other test can run without this grant. */
  static Optional<Finding> toListDatabases(SourceServer server, SqlSession session)
      throws SQLException {
    if (!fails(() -> session.query("SHOW DATABASES LIKE ''"), SqlFailures::denied)) {
      return Optional.empty();
    }
    return Optional.of(
        Finding.failed(
            account(session) + " lacks SHOW DATABASES, which skip_show_database makes necessary",
            "Run on %s:\nGRANT SHOW DATABASES ON *.* TO %s;"
                .formatted(server.url(), account(session))));
  }

  boolean mayAskForLogStatus() throws SQLException {
    return !fails(() -> new LogStatus(session).summary(), SqlFailures::denied);
  }

  /** Asks for the log from its end, since the server sends megabytes before it sees us hang up. */
  private boolean mayReadLog() throws SQLException {
    FileOffset from =
        session.logIsOn() && mayAskForLogStatus()
            ? new LogStatus(session).end().fileOffset()
            : new FileOffset("", FileOffset.FILE_START);
    try (ReplicaConnection connection = new ReplicaConnection(server)) {
      return new Packets(connection.fromOffset(from.file(), from.offset(), true)).isPermitted();
    } catch (IOException e) {
      throw server.failures().of("read the log", e);
    }
  }

  /** Returns the smallest set of GRANT statements that is enough for capture. */
  String statements() throws SQLException {
    Set<String> schemas = new TreeSet<>(selection.namedSchemas());
    boolean allNamed =
        !schemas.isEmpty()
            && selection.filter().include().stream()
                .noneMatch(pattern -> pattern.toString().matches("[^.]*\\*.*"));
    schemas.addAll(tablesCheck.schemas());
    Stream<String> scopes = allNamed ? schemas.stream().map(SqlSession::quote) : Stream.of("*");
    String to = " TO " + account(session) + ";";
    // A service's administrator may be unable to grant the last one, which must not fail the rest.
    boolean managed = MySqlFixes.serviceOf(session::variable).isPresent();
    return scopes
            .map(scope -> "GRANT SELECT, LOCK TABLES ON " + scope + ".*" + to + "\n")
            .collect(joining())
        + "GRANT REPLICATION SLAVE, REPLICATION CLIENT"
        + (managed ? " ON *.*" + to + "\nGRANT " : ", ")
        + (session.isMariaDb() ? "SLAVE MONITOR" : "XA_RECOVER_ADMIN")
        + " ON *.*"
        + to;
  }

  static String account(SqlSession session) throws SQLException {
    String account = session.value("SELECT CURRENT_USER()");
    int at = account.lastIndexOf('@');
    return Stream.of(account.substring(0, at), account.substring(at + 1))
        .map(part -> part.matches("[^'\\\\]*") ? "'" + part + "'" : SqlSession.quote(part))
        .collect(joining("@"));
  }

  private static boolean closed(SQLException failure) {
    return failure.getErrorCode() == DATABASE_DENIED;
  }

  private static boolean fails(Attempt attempt, Predicate<SQLException> forLackOfGrant)
      throws SQLException {
    try {
      attempt.run();
      return false;
    } catch (SQLException e) {
      if (SqlFailures.isOfConnection(e)) {
        throw e;
      }
      return forLackOfGrant.test(e);
    }
  }
}
