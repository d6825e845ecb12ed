package io.combline.extractor.postgres.schema;

import io.combline.core.model.TableFilter;
import io.combline.extractor.postgres.server.SqlSession;
import io.combline.extractor.postgres.server.TextConverter;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Says that a table has rows outside its own storage, as in TimescaleDB's chunks or in a table that
 * inherits it. The log does not give their changes under the table's id.
 *
 * @param unique whether the table's unique keys hold across all of its rows
 * @param remote whether some of the rows may be on other servers
 * @param refused whether they cannot be read, or reading them would get round the config's rules
 *     for another table
 */
public record ExternalRows(
    String why, String fix, boolean unique, boolean remote, boolean refused) {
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

  /**
   * Returns the tables that have such rows, by their ids.
   *
   * @param tables an SQL array of table ids
   */
  static Map<Long, ExternalRows> find(
      SqlSession session, TextConverter text, TableFilter filter, String tables)
      throws SQLException {
    Map<Long, ExternalRows> found = new HashMap<>();
    for (SqlSession.Row extension : session.query(EXTENSIONS)) {
      boolean timescale = extension.text("relname").equals("hypertable");
      ExternalRows external =
          timescale
              ? new ExternalRows("TimescaleDB keeps its rows in chunks", "", true, false, false)
              : new ExternalRows("Citus keeps its rows in shards", "", true, true, false);
      List<SqlSession.Row> rows =
          session.query(
              timescale ? HYPERTABLES : "SELECT logicalrelid::oid AS oid FROM pg_dist_partition");
      rows.forEach(row -> found.put(row.number("oid"), external));
    }
    Descendant.byAncestor(session, text, filter, tables)
        .forEach(
            (id, descendants) ->
                inherited(descendants).ifPresent(external -> found.putIfAbsent(id, external)));
    return found;
  }

  /**
   * A table whose children are all selected has only its own rows. Any other parent is read
   * together with all its descendants.
   */
  private static Optional<ExternalRows> inherited(List<Descendant> all) {
    Optional<Descendant> unselected = first(all, one -> one.child() && !one.selected());
    if (unselected.isEmpty()) {
      return Optional.empty();
    }
    Optional<Descendant> excluded = first(all, Descendant::excluded);
    if (excluded.isPresent()) {
      return refusal(
          "its view would have the rows of %s, which inherits it and is excluded"
              .formatted(excluded.get().name()),
          "Exclude this table too, or select every table that inherits it.");
    }
    boolean remote = all.stream().anyMatch(Descendant::foreign);
    Optional<Descendant> selected = first(all, Descendant::selected);
    if (selected.isPresent()) {
      return refusal(
          "it is inherited by %s, which is selected, and by %s, which is not"
              .formatted(selected.get().name(), unselected.get().name()),
          remote
              ? "Exclude this table, or leave all that inherit it out of `tables`."
              : "Exclude this table, or select every table that inherits it.");
    }
    Descendant child = unselected.get();
    return Optional.of(
        new ExternalRows(
            "some of its rows are in %s, which inherits it and is %s"
                .formatted(child.name(), child.foreign() ? "a foreign table" : "not selected"),
            child.selectable()
                ? "Select every table that inherits it. Each then has its own view."
                : "",
            false,
            remote,
            false));
  }

  /** Refuses a table that no statement of ours can read, since it would need that name. */
  static Optional<ExternalRows> behindName(String name) {
    return refusal(
        "the name " + name + " has a character that UTF-8 lacks",
        "Rename it in the source, or exclude this table.");
  }

  private static Optional<Descendant> first(List<Descendant> all, Predicate<Descendant> wanted) {
    return all.stream().filter(wanted).findFirst();
  }

  private static Optional<ExternalRows> refusal(String why, String fix) {
    return Optional.of(new ExternalRows(why, fix, false, false, true));
  }
}
