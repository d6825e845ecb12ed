package io.combline.extractor.postgres.schema;

import io.combline.core.ComblineException;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The publication, which says which tables' changes the server sends.
 *
 * @param version changes with each change of its options, and is "" if it does not exist
 * @param own whether Combline maintains it
 * @param members maps the id of each listed table to the id of its entry
 * @param schemas maps the id of each listed schema to the id of its entry
 * @param filtered the members of which it leaves out rows or columns
 * @param excepted the tables that FOR ALL TABLES leaves out, as it can from version 19
 */
public record PgPublication(
    String name,
    String version,
    boolean own,
    boolean allTables,
    boolean allChanges,
    boolean viaRoot,
    boolean storedGenerated,
    Map<Long, String> members,
    Map<Long, String> schemas,
    Set<Long> filtered,
    Set<Long> excepted) {

  static final int GENERATED_VERSION = 18;
  private static final int SCHEMAS_VERSION = 15;
  private static final int LOCK_TRIES = 3;

  public static PgPublication read(SourceServer server, SqlSession session) throws SQLException {
    String name = server.publication();
    boolean own = server.givenPublication().isEmpty();
    List<SqlSession.Row> found =
        session.query(
            """
            SELECT oid, xmin, puballtables, pubviaroot, to_jsonb(p) ->> 'pubgencols' = 's' AS stored,
              pubinsert AND pubupdate AND pubdelete AND pubtruncate AS complete
            FROM pg_publication p WHERE pubname = %s
            """
                .formatted(SqlSession.literal(name)));
    if (found.isEmpty()) {
      return new PgPublication(
          name,
          "",
          own,
          false,
          true,
          false,
          session.version() >= GENERATED_VERSION,
          Map.of(),
          Map.of(),
          Set.of(),
          Set.of());
    }
    SqlSession.Row row = found.get(0);
    Map<Long, String> members = new HashMap<>();
    Set<Long> filtered = new HashSet<>();
    Set<Long> excepted = new HashSet<>();
    for (SqlSession.Row member :
        session.query(
            """
            SELECT oid, prrelid, coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL AS filtered,
              to_jsonb(r) ->> 'prexcept' = 'true' AS excepted
            FROM pg_publication_rel r WHERE prpubid = %d
            """
                .formatted(row.number("oid")))) {
      if (member.is("excepted")) {
        excepted.add(member.number("prrelid"));
        continue;
      }
      members.put(member.number("prrelid"), member.text("oid"));
      if (member.is("filtered")) {
        filtered.add(member.number("prrelid"));
      }
    }
    Map<Long, String> schemas = new HashMap<>();
    if (session.version() >= SCHEMAS_VERSION) {
      session
          .query(
              "SELECT oid, pnnspid FROM pg_publication_namespace WHERE pnpubid = "
                  + row.number("oid"))
          .forEach(schema -> schemas.put(schema.number("pnnspid"), schema.text("oid")));
    }
    return new PgPublication(
        name,
        row.text("oid") + ":" + row.text("xmin"),
        own,
        row.is("puballtables"),
        row.is("complete"),
        row.is("pubviaroot"),
        row.is("stored"),
        members,
        schemas,
        filtered,
        excepted);
  }

  public boolean exists() {
    return !version.isEmpty();
  }

  String alter() {
    return "ALTER PUBLICATION " + SqlSession.quote(name);
  }

  boolean excepts(PgTable table) {
    return excepted.contains(table.relation().oid())
        || table.descendants().stream().anyMatch(part -> excepted.contains(part.oid()));
  }

  /** Returns what follows the tables in a CREATE PUBLICATION statement for us. */
  public String parameters() {
    return storedGenerated ? " WITH (publish_generated_columns = stored)" : "";
  }

  /**
   * Returns a text that stays the same only as long as all of the table's changes are published.
   * The result is empty if they are not published now.
   */
  Optional<String> proof(PgTable table) {
    Optional<String> root = proof(table.relation(), table);
    if (root.isPresent() || !table.partitioned() || table.leaves().isEmpty()) {
      return root;
    }
    List<Optional<String>> leaves =
        table.leaves().stream().map(leaf -> proof(leaf, table)).toList();
    return leaves.stream().allMatch(Optional::isPresent)
        ? Optional.of(SourceCatalog.digest(leaves))
        : Optional.empty();
  }

  private Optional<String> proof(Relation relation, PgTable table) {
    if (members.containsKey(relation.oid())) {
      return Optional.of(version + "/" + members.get(relation.oid()));
    }
    // A table that is published through its schema or FOR ALL TABLES can leave and come back
    // unseen, as by SET UNLOGGED. Its catalog row and files show that.
    return Optional.ofNullable(allTables ? "all" : schemas.get(relation.namespace()))
        .map(entry -> version + "/" + entry + "/" + relation.xmin() + "/" + table.files());
  }

  /**
   * Creates our own publication, with no tables. It must be older than all of the log that is read
   * with it.
   */
  public static void createIfMissing(SourceServer server, SqlSession session) throws SQLException {
    PgPublication publication = read(server, session);
    if (publication.own() && !publication.exists()) {
      session.execute("BEGIN");
      session.execute(
          "CREATE PUBLICATION " + SqlSession.quote(publication.name()) + publication.parameters());
      new PublicationTrigger(server).installIfAllowed(session);
      session.commit();
    }
  }

  /**
   * Begins a transaction while no other open transaction has written to the table. Only part of
   * such a transaction would be published. Writers wait for half a second at most, and then get a
   * turn.
   */
  public static void beginWithoutWriters(SqlSession session, PgTable table) throws SQLException {
    for (int tries = 1; ; tries++) {
      try {
        // The first lock stops no writer, and its wait makes autovacuum give way.
        session.execute(
            ("BEGIN; SET LOCAL lock_timeout = '3s'; LOCK %s IN SHARE UPDATE EXCLUSIVE MODE;"
                    + " SET LOCAL lock_timeout = '500ms'; LOCK %1$s IN SHARE MODE")
                .formatted(table.rowsOf()));
        return;
      } catch (SQLException e) {
        if (!SqlSession.LOCK_TIMEOUT.equals(e.getSQLState())) {
          throw e;
        }
        session.execute("ROLLBACK");
        if (tries == LOCK_TRIES) {
          throw ComblineException.outside(
              "it cannot be published while a long transaction writes to it or locks it", e);
        }
        SqlSession.pause(500);
      }
    }
  }

  /** Adds a table to the publication, or those of its partitions that are missing. */
  public void add(SqlSession session, PgTable table) throws SQLException {
    for (Relation relation : table.toPublish()) {
      if (!members.containsKey(relation.oid())) {
        session.execute(alter() + " ADD TABLE ONLY " + SqlSession.quote(relation.name()));
      }
    }
  }

  /** Removes a table from the publication. Returns false if a lock is in the way. */
  public boolean remove(SqlSession session, long member) throws SQLException {
    try {
      String table = session.value(member + "::regclass");
      session.execute(
          "BEGIN; SET LOCAL lock_timeout = '1500ms'; %s DROP TABLE ONLY %s; COMMIT"
              .formatted(alter(), table));
      return true;
    } catch (SQLException e) {
      // Besides a lock, the cause may be that the table has just been removed or dropped.
      if (!String.valueOf(e.getSQLState())
          .matches(SqlSession.LOCK_TIMEOUT + "|42704|42P01|42601")) {
        throw e;
      }
      session.execute("ROLLBACK");
      return false;
    }
  }
}
