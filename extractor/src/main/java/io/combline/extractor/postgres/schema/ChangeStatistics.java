package io.combline.extractor.postgres.schema;

import io.combline.core.model.TableSchema;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * The server's counts of updated and deleted rows. The log has neither for an append-only table, so
 * its copy is right only while the counts are those that were stored with it.
 *
 * @param since changes whenever counts may have been lost
 * @param off why the server may not be counting, if there is a reason
 * @param changed the number of updated and deleted rows, for each relation that has any
 */
public record ChangeStatistics(
    String since, Optional<TableDescription.Obstacle> off, Map<Long, Long> changed) {
  private static final String SINCE = "statisticsSince";
  private static final String CHANGED = "statisticsChanged";
  private static final int SHARED_MEMORY_VERSION = 15;

  /**
   * A reset of any table's counts sets the database's time. A crash loses all counts, and sets the
   * times of the cluster's own statistics. A promoted standby has counted nothing of its primary's.
   *
   * <p>The settings of roles and databases come from the catalog, since our own session keeps those
   * that it began with.
   */
  private static final String STATE =
      """
      SELECT concat_ws('/', extract(epoch FROM pg_stat_get_db_stat_reset_time(d.oid)),
          extract(epoch FROM least(pg_stat_get_bgwriter_stat_reset_time(), (SELECT stats_reset FROM pg_stat_archiver))),
          left(pg_walfile_name(pg_current_wal_lsn()), 8)) AS since,
        (SELECT setting = 'off' AND source !~ 'user|database|global' FROM pg_settings WHERE name = 'track_counts') AS off,
        (SELECT string_agg(
            'ALTER ROLE ' || CASE setrole WHEN 0 THEN 'ALL' ELSE setrole::regrole::text END
              || CASE setdatabase WHEN 0 THEN '' ELSE ' IN DATABASE ' || quote_ident(datname) END
              || ' RESET track_counts;', chr(10) ORDER BY setrole, setdatabase)
          FROM pg_db_role_setting, unnest(setconfig) item
          WHERE setdatabase IN (0, d.oid) AND item ~* '^track_counts=(of|f|n|0)') AS resets
      FROM pg_database d WHERE datname = current_database()
      """;

  private static final String COUNTS =
      """
      SELECT id, rows FROM unnest(%s) id, LATERAL (SELECT pg_stat_get_tuples_updated(id) + pg_stat_get_tuples_deleted(id)) counted(rows)
      WHERE rows <> 0
      """;

  /**
   * Returns how long after a session has ended a read is sure to show its counts. Version 14
   * answers from a file that may be half a second old.
   */
  public static Duration delay(SqlSession session) {
    return Duration.ofMillis(session.version() < SHARED_MEMORY_VERSION ? 650 : 150);
  }

  static ChangeStatistics read(SqlSession session, Collection<Long> relations) throws SQLException {
    // With the time read first, a reset between the two queries shows at the next comparison.
    SqlSession.Row state = session.row(STATE);
    Map<Long, Long> changed = new HashMap<>();
    session
        .query(COUNTS.formatted(SqlSession.oids(relations)))
        .forEach(row -> changed.put(row.number("id"), row.number("rows")));
    return new ChangeStatistics(state.text("since"), off(state), changed);
  }

  private static Optional<TableDescription.Obstacle> off(SqlSession.Row state) {
    String fix =
        state.is("off")
            ? "ALTER SYSTEM SET track_counts = on; SELECT pg_reload_conf();"
            : state.text("resets");
    return fix.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new TableDescription.Obstacle(
                "track_counts is off, so an update or delete of this append-only table would go unnoticed",
                fix));
  }

  Map<String, String> toAttributes(PgTable table) {
    return Map.of(
        SINCE,
        since,
        CHANGED,
        table.leaves().stream()
            .filter(leaf -> changed.containsKey(leaf.oid()))
            .map(this::entry)
            .collect(Collectors.joining(" ")));
  }

  private String entry(Relation leaf) {
    return leaf.oid() + ":" + changed.get(leaf.oid());
  }

  /** Returns why rows may have been updated or deleted since a schema was stored, if they may. */
  Optional<String> doubt(TableSchema stored, PgTable table) {
    if (!since.equals(stored.attributes().get(SINCE))) {
      return Optional.of(
          "the server's statistics were reset or lost, and only they would show an update or delete of this append-only table");
    }
    Map<Long, Long> before =
        CatalogFingerprint.split(stored.attributes().getOrDefault(CHANGED, "")).stream()
            .map(entry -> entry.split(":", -1))
            .collect(
                Collectors.toMap(parts -> Long.valueOf(parts[0]), parts -> Long.valueOf(parts[1])));
    return table.leaves().stream()
            .map(Relation::oid)
            .allMatch(leaf -> Objects.equals(changed.get(leaf), before.get(leaf)))
        ? Optional.empty()
        : Optional.of(
            "it is listed under append_only, but the server's statistics show an update or delete");
  }

  /**
   * Returns whether a schema is that of a table of which the log has only inserts and truncates.
   */
  public static boolean isAppendOnly(TableSchema schema) {
    return schema.attributes().containsKey(SINCE);
  }
}
