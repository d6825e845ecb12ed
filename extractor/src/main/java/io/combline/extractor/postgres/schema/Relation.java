package io.combline.extractor.postgres.schema;

import io.combline.core.model.TableName;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.postgres.server.TextConverter;
import java.sql.SQLException;

/**
 * A table or partition, as pg_class has it.
 *
 * @param kind is "r" for a table, "p" for a partitioned one and "f" for a foreign one
 * @param identity the replica identity: "d" for the primary key, "i" for an index, "f" for the
 *     whole row and "n" for nothing
 * @param method its table access method, or "" if it has no storage
 * @param parent is zero unless it is a partition
 * @param attachment differs each time that it is attached to its parent
 * @param bound its bounds as the server prints them, or "" unless it is a partition
 */
public record Relation(
    long oid,
    TableName name,
    long namespace,
    String xmin,
    String kind,
    String identity,
    boolean logged,
    String method,
    String file,
    int lastColumn,
    long parent,
    String attachment,
    String bound,
    long owner,
    boolean owned,
    boolean readable,
    String comment,
    long rows,
    long bytes) {
  /** No filter selects a table in the system's schemas or in TimescaleDB's. */
  static final String IN_USERS_SCHEMA =
      "nspname !~ '^(pg|_timescaledb)_' AND nspname <> 'information_schema'";

  /** Selects what {@link #nameIn} reads. */
  static final String NAME =
      TextConverter.unconverted("nspname")
          + " AS schema_bytes, "
          + TextConverter.unconverted("relname")
          + " AS name_bytes";

  /**
   * Queries of a table leave out a partition from the first step of DETACH CONCURRENTLY on, so it
   * counts as a table of its own. Bounds name no column, and printing them without their table
   * takes no lock.
   */
  static final String ALL =
      """
      SELECT c.oid, %s, relnamespace, c.xmin, relkind, relreplident, relfilenode, relnatts,
        relpersistence = 'p' AS logged, coalesce(inhparent, 0) AS parent, i.xmin AS attachment,
        %s AS bound,
        coalesce((SELECT amname FROM pg_am m WHERE m.oid = relam), '') AS method, relowner,
        pg_has_role(relowner, 'USAGE') AS owned, %s AS description, greatest(reltuples, 0)::bigint AS tuples,
        has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
          AND NOT row_security_active(c.oid) AS readable,
        (relpages + coalesce((SELECT t.relpages::bigint FROM pg_class t WHERE t.oid = c.reltoastrelid), 0))
          * current_setting('block_size')::bigint AS bytes
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
        LEFT JOIN pg_inherits i ON inhrelid = c.oid AND relispartition AND NOT inhdetachpending
        LEFT JOIN pg_description ON objoid = c.oid AND classoid = 'pg_class'::regclass AND objsubid = 0
      WHERE (relkind IN ('r', 'p') OR (relkind = 'f' AND inhparent IS NOT NULL))
        AND %s
      """
          .formatted(
              NAME,
              TextConverter.unconverted("pg_get_expr(relpartbound, 0)"),
              TextConverter.unconverted("description"),
              IN_USERS_SCHEMA);

  static Relation of(SqlSession.Row row, TextConverter text) {
    return new Relation(
        row.number("oid"),
        nameIn(row, text),
        row.number("relnamespace"),
        row.text("xmin"),
        row.text("relkind"),
        row.text("relreplident"),
        row.is("logged") && !row.text("relkind").equals("f"),
        row.text("method"),
        row.text("relfilenode"),
        (int) row.number("relnatts"),
        row.number("parent"),
        row.text("attachment"),
        text.readable(row, "bound"),
        row.number("relowner"),
        row.is("owned"),
        row.is("readable"),
        text.readable(row, "description"),
        row.number("tuples"),
        row.number("bytes"));
  }

  static TableName nameIn(SqlSession.Row row, TextConverter text) {
    return new TableName(text.name(row, "schema_bytes"), text.name(row, "name_bytes"));
  }

  static boolean nameConverts(SqlSession.Row row, TextConverter text) {
    return text.converts(row, "schema_bytes") && text.converts(row, "name_bytes");
  }

  public boolean partitioned() {
    return kind.equals("p");
  }

  /** An access method other than heap need not write its rows to the log. */
  boolean inHeap() {
    return method.equals("heap");
  }

  boolean logsWholeRows() {
    return identity.equals("f");
  }

  /**
   * Returns false also while the relation is locked, since the other tables' changes must not wait
   * for it.
   */
  public boolean isEmpty(SqlSession session) throws SQLException {
    session.execute("BEGIN; SET LOCAL lock_timeout = '500ms'");
    try {
      return session.value("pg_relation_size(" + oid + ")").equals("0");
    } catch (SQLException e) {
      if (SqlSession.LOCK_TIMEOUT.equals(e.getSQLState())) {
        return false;
      }
      throw e;
    } finally {
      session.execute("ROLLBACK");
    }
  }
}
