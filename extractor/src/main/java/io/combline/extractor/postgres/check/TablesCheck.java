package io.combline.extractor.postgres.check;

import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.TableName;
import io.combline.extractor.postgres.schema.CatalogFingerprint;
import io.combline.extractor.postgres.schema.ExternalRows;
import io.combline.extractor.postgres.schema.TableDescription;
import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Tests the selected tables. One table's problem stops no other table, so it is only a warning.
 *
 * @param user our user's name, quoted for SQL
 */
record TablesCheck(SourceServer server, SqlSession session, String user) {
  private static final int NAMES_SHOWN = 5;
  private static final String TO_MAKE_LIVE = "To make it live:";

  private static final String LOCKED =
      """
      SELECT relation FROM pg_locks WHERE locktype = 'relation' AND mode = 'AccessExclusiveLock' AND granted
        AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      """;

  List<Finding> run(List<TableDescription> tables, PublicationAdvice advice) throws SQLException {
    if (tables.isEmpty()) {
      throw ComblineException.user(
          "No table of %s matches its filter.\nWrite tables like [\"public.*\"], in the letter case that the catalog has."
              .formatted(server.name()));
    }
    List<Finding> findings = new ArrayList<>();
    findings.add(
        Finding.ok(
            "%,d tables are selected, with about %,d MiB."
                .formatted(
                    tables.size(),
                    tables.stream().mapToLong(one -> one.table().bytes()).sum() >> 20)));
    findings.add(readable(names(tables, one -> !one.table().relation().readable())));
    Set<Long> locks =
        session.query(LOCKED).stream()
            .map(row -> row.number("relation"))
            .collect(Collectors.toSet());
    List<TableName> locked =
        names(
            tables,
            one -> CatalogFingerprint.of(one).relations().stream().anyMatch(locks::contains));
    if (!locked.isEmpty()) {
      findings.add(
          Finding.warning(
              "Another session has locked " + some(locked) + ", so no copy can read there.",
              "To see which session it is: SELECT pid, relation::regclass FROM pg_locks WHERE mode = 'AccessExclusiveLock' AND granted;"));
    }
    for (TableDescription table : tables) {
      Optional<ExternalRows> refusal = table.table().refusal();
      if (refusal.isPresent()) {
        findings.add(
            Finding.warning(
                "%s is not copied, since %s.".formatted(table.table().name(), refusal.get().why()),
                refusal.get().fix()));
        continue;
      }
      table
          .obstacle()
          .filter(obstacle -> !obstacle.equals(TableDescription.NOT_OURS))
          .ifPresent(
              obstacle ->
                  findings.add(
                      bySnapshots(List.of(table.table().name()), obstacle, introduction(table))));
    }
    List<TableName> appendOnly = names(tables, one -> one.appendOnly() && one.obstacle().isEmpty());
    if (!appendOnly.isEmpty()) {
      findings.add(
          Finding.ok(
              "Only the inserts and truncates of %s are read from the log. An update or delete there costs a new copy."
                  .formatted(some(appendOnly))));
    }
    List<TableName> others =
        names(tables, one -> one.obstacle().filter(TableDescription.NOT_OURS::equals).isPresent());
    if (!others.isEmpty()) {
      findings.add(
          bySnapshots(
              others,
              new TableDescription.Obstacle(
                  TableDescription.NOT_OURS.why(), advice.forOthersTables()),
              TO_MAKE_LIVE));
    }
    return findings;
  }

  /** Returns the line that comes before the fix of a table's obstacle. */
  private static String introduction(TableDescription table) {
    return table.lacksOnlyIdentity()
        ? "To make it live, add \"%s\" to append_only in the config if its rows are only ever inserted. Otherwise run:"
            .formatted(table.table().name())
        : TO_MAKE_LIVE;
  }

  private static Finding bySnapshots(
      List<TableName> tables, TableDescription.Obstacle obstacle, String introduction) {
    return Finding.warning(
        "%s%s is kept by snapshots, since %s."
            .formatted(tables.size() > 1 ? "Each of " : "", some(tables), obstacle.why()),
        obstacle.fix().isEmpty() ? "" : introduction + "\n" + obstacle.fix());
  }

  private Finding readable(List<TableName> unreadable) {
    if (unreadable.isEmpty()) {
      return Finding.ok("The user may read them.");
    }
    return Finding.warning(
        "The user may not read all rows of " + some(unreadable) + ", so no copy can be made there.",
        unreadable.stream()
                .map(name -> SqlSession.quote(name.schema()))
                .distinct()
                .map(
                    schema ->
                        "GRANT USAGE ON SCHEMA %s TO %s; GRANT SELECT ON ALL TABLES IN SCHEMA %1$s TO %2$s;\n"
                            .formatted(schema, user))
                .collect(Collectors.joining())
            + "If a table has row security: ALTER ROLE "
            + user
            + " BYPASSRLS;");
  }

  private static List<TableName> names(
      List<TableDescription> tables, Predicate<TableDescription> wanted) {
    return tables.stream().filter(wanted).map(one -> one.table().name()).toList();
  }

  private static String some(List<TableName> names) {
    return names.stream()
            .limit(NAMES_SHOWN)
            .map(TableName::toString)
            .collect(Collectors.joining(", "))
        + (names.size() > NAMES_SHOWN ? " and more" : "");
  }
}
