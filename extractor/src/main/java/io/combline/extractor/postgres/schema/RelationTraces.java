package io.combline.extractor.postgres.schema;

import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What the catalog keeps of the two statements by which a relation can leave a publication that
 * does not list it by name, and come back unseen.
 *
 * @param placement changes with each SET SCHEMA, and with nothing else
 * @param persistence changes with each SET UNLOGGED, but not with VACUUM FULL, CLUSTER or TRUNCATE.
 *     It is "" if the relation has nothing that tells those apart
 * @param tablespace changes with its tablespace. From version 15 it also changes whenever the
 *     server's statistics count a new tablespace, which the relation may have visited
 * @param truncated whether its present file comes from a TRUNCATE, unless its tablespace has
 *     changed. It then does not matter what the log lacks of its earlier rows
 */
public record RelationTraces(
    String placement, String persistence, String tablespace, boolean truncated) {
  /**
   * SET UNLOGGED replaces the TOAST table, where VACUUM FULL only gives it a new file. From version
   * 15 it also gives a new file to each sequence that the table owns.
   *
   * <p>TRUNCATE numbers the new files of a table and of its index one after the other. A rewrite
   * gives the numbers in between to the row type of its working table. But SET TABLESPACE of both
   * numbers them as TRUNCATE does. So this proves nothing on a server where they could have been
   * moved away and back.
   */
  private static final String ALL =
      """
      SELECT c.oid, reltablespace || '.' || CASE WHEN current_setting('server_version_num')::int >= 150000
          THEN pg_stat_get_tuples_inserted('pg_tablespace'::regclass) ELSE 0 END AS tablespace,
        (SELECT min(d.xmin::text) FROM pg_depend d WHERE classid = 'pg_class'::regclass AND objid = c.oid
          AND refclassid = 'pg_namespace'::regclass) AS placement,
        coalesce(nullif(reltoastrelid, 0)::text,
          (SELECT min(s.relfilenode || '.' || d.xmin) FROM pg_depend d JOIN pg_class s ON s.oid = objid AND s.relkind = 'S'
            WHERE classid = 'pg_class'::regclass AND refclassid = classid AND refobjid = c.oid AND deptype IN ('a', 'i')
              AND current_setting('server_version_num')::int >= 150000)) AS persistence,
        EXISTS (SELECT FROM pg_index JOIN pg_class i ON i.oid = indexrelid
          WHERE indrelid = c.oid AND i.relfilenode::bigint = c.relfilenode::bigint + 1 AND i.xmin = c.xmin)
          AND NOT EXISTS (SELECT FROM pg_tablespace WHERE spcname !~ '^pg_') AS truncated
      FROM pg_class c WHERE c.oid = ANY (%s)
      """;

  static Map<Long, RelationTraces> read(SqlSession session, Collection<Long> relations)
      throws SQLException {
    return relations.isEmpty()
        ? Map.of()
        : session.query(ALL.formatted(SqlSession.oids(relations))).stream()
            .collect(
                Collectors.toMap(
                    row -> row.number("oid"),
                    row ->
                        new RelationTraces(
                            row.text("placement"),
                            row.text("persistence"),
                            row.text("tablespace"),
                            row.is("truncated"))));
  }
}
