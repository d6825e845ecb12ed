package io.combline.extractor.postgres.schema;

import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.postgres.server.TextConverter;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A table that inherits another, at any level. Partitions do not count.
 *
 * @param child whether it inherits that table directly
 * @param selectable whether a filter could select it as a table of its own
 */
record Descendant(
    TableName name,
    boolean child,
    boolean foreign,
    boolean selectable,
    boolean selected,
    boolean excluded) {
  private static final String ALL =
      """
      WITH RECURSIVE tree(root, id, child) AS (
        SELECT inhparent, inhrelid, true FROM pg_inherits WHERE inhparent = ANY (%s)
        UNION SELECT root, inhrelid, false FROM tree JOIN pg_inherits ON inhparent = id)
      SELECT root, child, %s, relkind, %s AS users
      FROM tree JOIN pg_class c ON c.oid = id JOIN pg_namespace n ON n.oid = relnamespace
      WHERE NOT relispartition AND relpersistence <> 't' ORDER BY relkind, c.oid
      """;

  /**
   * Returns the descendants of the tables that have any, by the ancestor's id. Foreign tables come
   * first.
   *
   * @param tables an SQL array of table ids
   */
  static Map<Long, List<Descendant>> byAncestor(
      SqlSession session, TextConverter text, TableFilter filter, String tables)
      throws SQLException {
    return session.query(ALL.formatted(tables, Relation.NAME, Relation.IN_USERS_SCHEMA)).stream()
        .collect(
            Collectors.groupingBy(
                row -> row.number("root"),
                Collectors.mapping(row -> of(row, text, filter), Collectors.toList())));
  }

  private static Descendant of(SqlSession.Row row, TextConverter text, TableFilter filter) {
    TableName name = Relation.nameIn(row, text);
    boolean foreign = row.text("relkind").equals("f");
    boolean selectable = row.is("users") && !foreign;
    return new Descendant(
        name,
        row.is("child"),
        foreign,
        selectable,
        selectable && filter.selects(name),
        // Excluding TimescaleDB's schemas says nothing about a hypertable's rows.
        row.is("users") && filter.excludes(name));
  }
}
