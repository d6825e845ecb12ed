package io.combline.extractor.postgres.check;

import io.combline.extractor.postgres.schema.PgPublication;
import io.combline.extractor.postgres.schema.Relation;
import io.combline.extractor.postgres.schema.TableDescription;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Writes the advice for tables that our user may not publish, with the safest way first.
 *
 * @param user our user's name, quoted for SQL
 */
public record PublicationAdvice(
    SqlSession session, PgPublication publication, List<TableDescription> tables, String user) {
  /**
   * Finds the owners, and whether each is too powerful to grant. A member of a role can become any
   * role that the role is a member of.
   */
  private static final String OWNERS =
      """
      SELECT quote_ident(o.rolname) AS name, o.rolname ~ '^pg_' OR EXISTS (SELECT FROM pg_roles s
        WHERE pg_has_role(o.oid, s.oid, 'MEMBER') AND (s.rolsuper OR s.rolcreaterole OR s.rolname IN
          ('pg_execute_server_program', 'pg_write_server_files', 'rds_superuser', 'cloudsqlsuperuser', 'azure_pg_admin'))) AS powerful
      FROM pg_roles o WHERE o.oid = ANY (%s) ORDER BY 1
      """;

  /**
   * Returns a CREATE PUBLICATION statement, and a second if there are append-only tables. They
   * leave out the tables whose writes would fail once they are published.
   */
  String create(String name) {
    String main = publication.creation(name, PgPublication.ALL_CHANGES, members(false));
    return members(true).isEmpty()
        ? main
        : main
            + "\n"
            + publication.creation(
                name + SourceServer.INSERTS_SUFFIX, PgPublication.INSERTS, members(true));
  }

  private List<Relation> members(boolean appendOnly) {
    return publishable()
        .filter(one -> one.appendOnly() == appendOnly)
        .flatMap(one -> one.toPublish().stream())
        .toList();
  }

  private Stream<TableDescription> publishable() {
    return tables.stream().filter(one -> one.tableObstacle().isEmpty());
  }

  String byAdministrator() {
    String name = publication.name() + "_dba";
    return "Have a DBA run this, and add publication=%s to the url's options:\n%s"
        .formatted(name, create(name));
  }

  /** Returns the advice for the tables that only their owners may publish. */
  String forOthersTables() throws SQLException {
    List<Long> roles =
        publishable()
            .flatMap(
                one -> Stream.concat(Stream.of(one.table().relation()), one.toPublish().stream()))
            .filter(relation -> !relation.owned())
            .map(Relation::owner)
            .distinct()
            .toList();
    List<SqlSession.Row> owners = session.query(OWNERS.formatted(SqlSession.oids(roles)));
    if (owners.stream().anyMatch(owner -> owner.is("powerful"))) {
      return byAdministrator();
    }
    return "%s\nOr grant the owner's role. Combline's login could then change, delete and drop all that the role owns:\nGRANT %s TO %s;"
        .formatted(
            byAdministrator(),
            owners.stream().map(owner -> owner.text("name")).collect(Collectors.joining(", ")),
            user);
  }
}
