package io.combline.extractor.postgres.schema;

import io.combline.extractor.postgres.server.SourceServer;
import io.combline.extractor.postgres.server.SqlSession;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Pairs each table with the publication that is to carry its changes. */
record PublicationChoice(SourceServer server, PgPublication main) {
  List<TableDescription> describe(SqlSession session, List<PgTable> tables) throws SQLException {
    List<PgTable> appendOnly = tables.stream().filter(this::isAppendOnly).toList();
    PgPublication inserts =
        appendOnly.isEmpty() ? main : PgPublication.readInserts(server, session);
    Optional<ChangeStatistics> statistics =
        appendOnly.isEmpty()
            ? Optional.empty()
            : Optional.of(
                ChangeStatistics.read(
                    session,
                    appendOnly.stream()
                        .flatMap(table -> table.leaves().stream())
                        .map(Relation::oid)
                        .toList()));
    Map<Long, RelationTraces> traces =
        RelationTraces.read(
            session,
            tables.stream()
                .flatMap(table -> unlisted(table, carrier(table, inserts)))
                .map(Relation::oid)
                .toList());
    return tables.stream()
        .map(
            table ->
                new TableDescription(
                    table,
                    carrier(table, inserts),
                    session.version(),
                    traces,
                    statistics.filter(unused -> isAppendOnly(table))))
        .toList();
  }

  /**
   * A table with a replica identity has all its changes read, whatever the config says. A
   * partitioned table that has neither a key nor a partition will get partitions without one.
   */
  private boolean isAppendOnly(PgTable table) {
    return server.appendOnly().stream().anyMatch(pattern -> pattern.matches(table.name()))
        && (!table.withoutIdentity().isEmpty() || table.toPublish().isEmpty());
  }

  /** An append-only table needs no second publication if a given one has its inserts already. */
  private PgPublication carrier(PgTable table, PgPublication inserts) {
    return !isAppendOnly(table)
            || (!main.own()
                && main.covers(table)
                && List.of(PgPublication.ALL_CHANGES, PgPublication.INSERTS)
                    .contains(main.publish()))
        ? main
        : inserts;
  }

  /** Returns the relations of a published table that the publication does not list by name. */
  private static Stream<Relation> unlisted(PgTable table, PgPublication publication) {
    return publication.covers(table)
        ? Stream.concat(Stream.of(table.relation()), table.leaves().stream())
            .filter(relation -> !publication.lists(relation))
        : Stream.empty();
  }
}
