package io.combline.extractor.postgres.schema;

import io.combline.core.ComblineException;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * A publication, which says which tables' changes the server sends. The main one has every kind of
 * change. Append-only tables are in a second, the publication of inserts, which also has truncates.
 * The server refuses no UPDATE or DELETE on account of that one.
 *
 * @param version changes with each change of its options, and is "" if it does not exist
 * @param own whether Combline maintains it
 * @param publish the kinds of change that it has, as its option of that name lists them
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
    String publish,
    boolean viaRoot,
    boolean storedGenerated,
    Map<Long, String> members,
    Map<Long, String> schemas,
    Set<Long> filtered,
    Set<Long> excepted) {

  public static final String ALL_CHANGES = "insert, update, delete, truncate";
  public static final String INSERTS = "insert, truncate";

  static final int GENERATED_VERSION = 18;
  private static final int SCHEMAS_VERSION = 15;
  private static final int LOCK_TRIES = 3;

  public static PgPublication read(SourceServer server, SqlSession session) throws SQLException {
    return read(session, server.publication(), server.givenPublication().isEmpty(), ALL_CHANGES);
  }

  /**
   * Reads the publication of inserts. It is our own only if our user may also make or change it.
   */
  public static PgPublication readInserts(SourceServer server, SqlSession session)
      throws SQLException {
    String name = server.insertsPublication();
    boolean own =
        server.givenPublication().isEmpty()
            && session
                .value(
                    """
                coalesce((SELECT pg_has_role(pubowner, 'USAGE') FROM pg_publication WHERE pubname = %s),
                  has_database_privilege(current_database(), 'CREATE'))
                """
                        .formatted(SqlSession.literal(name)))
                .equals("t");
    return read(session, name, own, INSERTS);
  }

  /**
   * @param planned the kinds of change that it is to have if it does not exist yet
   */
  private static PgPublication read(SqlSession session, String name, boolean own, String planned)
      throws SQLException {
    List<SqlSession.Row> found =
        session.query(
            """
            SELECT oid, xmin, puballtables, pubviaroot, to_jsonb(p) ->> 'pubgencols' = 's' AS stored,
              concat_ws(', ', CASE WHEN pubinsert THEN 'insert' END, CASE WHEN pubupdate THEN 'update' END,
                CASE WHEN pubdelete THEN 'delete' END, CASE WHEN pubtruncate THEN 'truncate' END) AS publish
            FROM pg_publication p WHERE pubname = %s
            """
                .formatted(SqlSession.literal(name)));
    if (found.isEmpty()) {
      return new PgPublication(
          name,
          "",
          own,
          false,
          planned,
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
        row.text("publish"),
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

  /** Returns its id, or zero if it does not exist. */
  public long oid() {
    return exists() ? Long.parseLong(version.split(":", -1)[0]) : 0;
  }

  String alter() {
    return "ALTER PUBLICATION " + SqlSession.quote(name);
  }

  boolean excepts(PgTable table) {
    return excepted.contains(table.relation().oid())
        || table.descendants().stream().anyMatch(part -> excepted.contains(part.oid()));
  }

  /** Returns the statement that creates a publication for us, with this one's generated columns. */
  public String creation(String newName, String kinds, List<Relation> tables) {
    List<String> options = new ArrayList<>();
    if (!kinds.equals(ALL_CHANGES)) {
      options.add("publish = " + SqlSession.literal(kinds));
    }
    if (storedGenerated) {
      options.add("publish_generated_columns = stored");
    }
    return "CREATE PUBLICATION %s%s%s;"
        .formatted(
            SqlSession.quote(newName),
            tables.isEmpty() ? "" : " FOR TABLE " + listing(tables),
            options.isEmpty() ? "" : " WITH (" + String.join(", ", options) + ")");
  }

  static String listing(List<Relation> tables) {
    return tables.stream()
        .map(one -> "ONLY " + SqlSession.quote(one.name()))
        .collect(Collectors.joining(", "));
  }

  boolean lists(Relation relation) {
    return members.containsKey(relation.oid());
  }

  /** Returns whether it has the table, or else each of the table's leaves. */
  boolean covers(PgTable table) {
    return entry(table.relation()).isPresent()
        || (!table.leaves().isEmpty()
            && table.leaves().stream().allMatch(leaf -> entry(leaf).isPresent()));
  }

  /** Returns the versions of the catalog rows that put a relation in it, if any do. */
  Optional<String> entry(Relation relation) {
    return Optional.ofNullable(members.get(relation.oid()))
        .or(() -> Optional.ofNullable(allTables ? "all" : schemas.get(relation.namespace())))
        .map(entry -> version + "/" + entry);
  }

  /**
   * Creates our own publication, with no tables. It must be older than all of the log that is read
   * with it.
   */
  public static void createIfMissing(SourceServer server, SqlSession session) throws SQLException {
    PgPublication publication = read(server, session);
    if (publication.own() && !publication.exists()) {
      session.execute("BEGIN");
      session.execute(publication.creation(publication.name(), ALL_CHANGES, List.of()));
      new PublicationTrigger(server).installIfAllowed(session);
      session.commit();
    }
  }

  /**
   * Returns this publication of inserts, and first creates it if it is ours, missing and needed.
   */
  public PgPublication createInsertsIfMissing(SourceServer server, SqlSession session)
      throws SQLException {
    if (!own || exists() || server.appendOnly().isEmpty()) {
      return this;
    }
    session.execute(creation(name, INSERTS, List.of()));
    return readInserts(server, session);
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

  /** Adds those of the relations that are missing. */
  public void add(SqlSession session, List<Relation> relations) throws SQLException {
    for (Relation relation : relations) {
      if (!lists(relation)) {
        session.execute(alter() + " ADD TABLE ONLY " + SqlSession.quote(relation.name()));
      }
    }
  }

  /**
   * Adds a new partition of a table that is listed by its leaves. Returns false if it has rows, has
   * lost its replica identity again, or is locked or gone.
   */
  public boolean addIfEmpty(SqlSession session, Relation leaf) throws SQLException {
    try {
      session.execute(
          "BEGIN; SET LOCAL lock_timeout = '500ms'; LOCK ONLY %s IN SHARE MODE"
              .formatted(SqlSession.quote(leaf.name())));
      boolean fit =
          !session
              .query(
                  "SELECT FROM pg_class WHERE oid = %d AND oid = %s::regclass AND relreplident = 'f' AND pg_relation_size(oid) = 0"
                      .formatted(leaf.oid(), SqlSession.literal(SqlSession.quote(leaf.name()))))
              .isEmpty();
      if (fit) {
        add(session, List.of(leaf));
      }
      session.commit();
      return fit;
    } catch (SQLException e) {
      // A copy that is starting may have added it meanwhile.
      if (!String.valueOf(e.getSQLState())
          .matches(SqlSession.LOCK_TIMEOUT + "|42P01|3F000|42710")) {
        throw e;
      }
      session.execute("ROLLBACK");
      return false;
    }
  }

  /** Removes a table from the publication. Returns false if a lock is in the way. */
  public boolean remove(SqlSession session, long member) throws SQLException {
    try {
      // The server spells the table's name, which may have a character that UTF-8 lacks.
      String block =
          "BEGIN EXECUTE %s || %d::regclass; END"
              .formatted(SqlSession.literal(alter() + " DROP TABLE ONLY "), member);
      session.execute(
          "BEGIN; SET LOCAL lock_timeout = '1500ms'; DO %s; COMMIT"
              .formatted(SqlSession.literal(block)));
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
