package io.combline.extractor.postgres;

import io.combline.core.TableFilter;
import io.combline.core.TableName;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Where a table keeps rows whose changes the log does not give under the table's own id.
 *
 * @param unique whether its unique keys hold across all of its rows
 * @param remote whether some of them may be on other servers
 */
record Elsewhere(String why, String fix, boolean unique, boolean remote) {
  private static final String EXTENSIONS =
      """
      SELECT relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE (nspname, relname) IN (('_timescaledb_catalog', 'hypertable'), ('pg_catalog', 'pg_dist_partition'))
        AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
      """;

  private static final String HYPERTABLES =
      """
      WITH hyper AS (SELECT c.oid FROM _timescaledb_catalog.hypertable
        JOIN pg_namespace n ON nspname = schema_name JOIN pg_class c ON relnamespace = n.oid AND relname = table_name)
      SELECT oid FROM hyper UNION ALL SELECT inhrelid FROM pg_inherits JOIN hyper ON oid = inhparent
      """;

  private static final String CHILDREN =
      """
      SELECT inhparent, nspname, relname, relkind
      FROM pg_inherits JOIN pg_class c ON c.oid = inhrelid JOIN pg_namespace n ON n.oid = relnamespace
      WHERE inhparent = ANY (%s) AND NOT relispartition AND relpersistence <> 't' ORDER BY relkind, c.oid
      """;

  /**
   * By id, those of the tables that have such rows.
   *
   * @param tables an array of ids, in SQL
   */
  static Map<Long, Elsewhere> find(Session session, TableFilter filter, String tables)
      throws SQLException {
    Map<Long, Elsewhere> found = new HashMap<>();
    for (Session.Row extension : session.query(EXTENSIONS)) {
      boolean timescale = extension.text("relname").equals("hypertable");
      Elsewhere place =
          timescale
              ? new Elsewhere("TimescaleDB keeps its rows in chunks", "", true, false)
              : new Elsewhere("Citus keeps its rows in shards", "", true, true);
      List<Session.Row> rows =
          session.query(
              timescale ? HYPERTABLES : "SELECT logicalrelid::oid AS oid FROM pg_dist_partition");
      rows.forEach(row -> found.put(row.number("oid"), place));
    }
    for (Session.Row row : session.query(CHILDREN.formatted(tables))) {
      TableName child = new TableName(row.text("nspname"), row.text("relname"));
      boolean foreign = row.text("relkind").equals("f");
      if (foreign || !filter.selects(child)) {
        found.putIfAbsent(
            row.number("inhparent"),
            new Elsewhere(
                "some of its rows are in %s, which inherits it and is %s"
                    .formatted(child, foreign ? "a foreign table" : "not selected"),
                foreign ? "" : "Select every table that inherits it. Each then has its own view.",
                false,
                foreign));
      }
    }
    return found;
  }
}
