package io.combline.extractor.postgres.schema;

import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.Optional;

/**
 * An event trigger that takes a table out of the publication in the very statement that takes its
 * replica identity away. The server would otherwise refuse the table's UPDATE and DELETE.
 */
public record PublicationTrigger(SourceServer server) {
  private static final String FUNCTION =
      """
      CREATE FUNCTION %s.unpublish() RETURNS event_trigger
      LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp SET jit = off AS $guard$
      DECLARE
        member regclass;
      BEGIN
        FOR member IN
          WITH RECURSIVE tree(root, part) AS (
            SELECT prrelid, prrelid FROM pg_publication_rel JOIN pg_publication p ON p.oid = prpubid WHERE pubname = %2$s
            UNION ALL
            SELECT root, inhrelid FROM tree JOIN pg_inherits ON inhparent = part
              JOIN pg_class c ON c.oid = inhrelid AND relispartition)
          SELECT DISTINCT root FROM tree JOIN pg_class c ON c.oid = part AND relkind = 'r'
          WHERE CASE relreplident
            WHEN 'f' THEN EXISTS (SELECT FROM pg_attribute WHERE attrelid = part AND attgenerated = 'v' AND NOT attisdropped)
            ELSE NOT EXISTS (SELECT FROM pg_index WHERE indrelid = part AND indisvalid AND indimmediate
              AND CASE relreplident WHEN 'd' THEN indisprimary WHEN 'i' THEN indisreplident END) END
        LOOP
          EXECUTE format('ALTER PUBLICATION %%I DROP TABLE ONLY %%s', %2$s, member);
        END LOOP;
      EXCEPTION WHEN OTHERS THEN
        RAISE WARNING 'Combline cannot keep its publication safe: %%', SQLERRM;
      END $guard$;
      """;

  /** Returns the name of the trigger, which is also that of the schema that holds its function. */
  public String name() {
    return server.slot() + "_guard";
  }

  /** Returns the statements that install the trigger. Only a superuser may run them. */
  public String statements() {
    String name = SqlSession.quote(name());
    return "CREATE SCHEMA "
        + name
        + ";\n"
        + FUNCTION.formatted(name, SqlSession.literal(server.publication()))
        + """
          CREATE EVENT TRIGGER %s ON ddl_command_end
            WHEN TAG IN ('ALTER TABLE', 'DROP INDEX', 'DROP TYPE', 'DROP DOMAIN', 'DROP COLLATION',
              'DROP FUNCTION', 'DROP EXTENSION', 'DROP SCHEMA', 'DROP OWNED')
            EXECUTE FUNCTION %1$s.unpublish();
          ALTER EVENT TRIGGER %1$s ENABLE ALWAYS;"""
            .formatted(name);
  }

  public boolean exists(SqlSession session) throws SQLException {
    return !session
        .query(
            "SELECT FROM pg_event_trigger WHERE evtenabled <> 'D' AND evtname = "
                + SqlSession.literal(name()))
        .isEmpty();
  }

  public static boolean mayManage(SqlSession session) throws SQLException {
    return session.value("current_setting('is_superuser')").equals("on");
  }

  /** Installs the trigger unless a schema of its name exists, which may be someone else's. */
  void installIfAllowed(SqlSession session) throws SQLException {
    if (mayManage(session)
        && session.value("to_regnamespace(" + SqlSession.literal(name()) + ")").isEmpty()) {
      session.execute(statements());
    }
  }

  /**
   * A trigger that we may not drop is left behind. It does nothing once the publication is gone.
   * The result then tells the user how to drop it.
   */
  public Optional<String> dropIfAllowed(SqlSession session) throws SQLException {
    if (!exists(session)) {
      return Optional.empty();
    }
    String drop =
        "DROP EVENT TRIGGER %s; DROP FUNCTION %1$s.unpublish(); DROP SCHEMA %1$s;"
            .formatted(SqlSession.quote(name()));
    if (mayManage(session)) {
      session.execute(drop);
      return Optional.empty();
    }
    return Optional.of(
        "The event trigger " + name() + " stays, and does nothing. Its owner can run: " + drop);
  }
}
