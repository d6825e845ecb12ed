package io.combline.extractor.postgres.schema;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.core.model.UniqueKey;
import io.combline.extractor.postgres.server.SqlSession;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table together with the publication that is to carry its changes. It says whether the table can
 * follow the log, and gives the schema of its copy.
 *
 * @param traces has those of the table's relations that the publication does not list by name
 * @param statistics is present only if the table is {@link #appendOnly}
 */
public record TableDescription(
    PgTable table,
    PgPublication publication,
    int serverVersion,
    Map<Long, RelationTraces> traces,
    Optional<ChangeStatistics> statistics) {
  /**
   * The reason why a table cannot follow the log.
   *
   * @param fix is "" if nothing would help
   */
  public record Obstacle(String why, String fix) {}

  /**
   * This obstacle has no fix of its own, since {@code PublicationAdvice} writes one for all such
   * tables.
   */
  public static final Obstacle NOT_OURS = new Obstacle("only its owner may publish it", "");

  /**
   * Returns whether only the table's inserts and truncates are taken from the log. That is so if
   * the config lists it under {@code append_only}, and it has no replica identity.
   */
  public boolean appendOnly() {
    return statistics.isPresent();
  }

  /**
   * Returns whether listing the table under {@code append_only} would remove all that is in its
   * way.
   */
  public boolean lacksOnlyIdentity() {
    return !appendOnly()
        && storageObstacle().isEmpty()
        && !table.withoutIdentity().isEmpty()
        && columnObstacle().isEmpty();
  }

  /** Returns this description with the statistics that another one of the same table has. */
  public TableDescription withStatisticsOf(TableDescription other) {
    return new TableDescription(table, publication, serverVersion, traces, other.statistics);
  }

  /**
   * Returns the relations to list in the publication. An append-only table is listed itself, since
   * that harms none of its partitions.
   */
  public List<Relation> toPublish() {
    return appendOnly() ? List.of(table.relation()) : table.toPublish();
  }

  PublicationProof proof() {
    return new PublicationProof(table, publication, traces);
  }

  /** Returns why the log may lack some of the changes since a schema was stored, if it may. */
  public Optional<String> missedChanges(TableSchema stored) {
    if (appendOnly() != ChangeStatistics.isAppendOnly(stored)) {
      return Optional.of("its replica identity changed");
    }
    return proof().doubt(stored).or(() -> statistics.flatMap(now -> now.doubt(stored, table)));
  }

  /** Returns whether all of the table's changes are in the log that we read. */
  public boolean live() {
    return obstacle().isEmpty() && publication.covers(table);
  }

  /**
   * Returns whether the table only has to be added to our publication, which would break none of
   * its writes.
   */
  public boolean awaitsPublishing() {
    return obstacle().isEmpty() && !live();
  }

  public Optional<Obstacle> obstacle() {
    return tableObstacle().or(this::publicationObstacle);
  }

  /** Returns the obstacle that lies in the table itself, whatever the publication lists. */
  public Optional<Obstacle> tableObstacle() {
    return storageObstacle().or(this::identityObstacle).or(this::columnObstacle);
  }

  private Optional<Obstacle> storageObstacle() {
    if (table.externalRows().isPresent()) {
      return table.externalRows().map(rows -> new Obstacle(rows.why(), rows.fix()));
    }
    List<Relation> unlogged = table.leaves().stream().filter(leaf -> !leaf.logged()).toList();
    if (!unlogged.isEmpty()) {
      boolean foreign = unlogged.stream().anyMatch(leaf -> leaf.kind().equals("f"));
      return foreign
          ? obstacle("it has a foreign partition", "")
          : obstacle("it is unlogged", alterEach(unlogged, "SET LOGGED"));
    }
    for (Relation leaf : table.leaves()) {
      if (!leaf.inHeap()) {
        return obstacle("its rows are stored by the access method " + leaf.method(), "");
      }
    }
    return Optional.empty();
  }

  private Optional<Obstacle> identityObstacle() {
    if (statistics.isPresent()) {
      return statistics.get().off();
    }
    if (!table.withoutIdentity().isEmpty()) {
      return obstacle(
          "it has no usable replica identity",
          alterEach(
              table.withoutIdentity(),
              "REPLICA IDENTITY " + (table.key().isEmpty() ? "FULL" : "DEFAULT")));
    }
    return Optional.empty();
  }

  private Optional<Obstacle> columnObstacle() {
    for (PgTable.Attribute column : table.attributes()) {
      if (!published(column) && (!column.excluded() || identifiesRows(column))) {
        return obstacle(
            "the server does not publish its generated column " + column.name(),
            identifiesRows(column)
                ? ""
                : "Add \"%s.%s\" to exclude in the config.".formatted(table.name(), column.name()));
      }
    }
    return Optional.empty();
  }

  private boolean published(PgTable.Attribute column) {
    return column.generated().isEmpty()
        || (column.generated().equals("s") && publication.storedGenerated());
  }

  /**
   * Returns whether a column is part of the replica identity. From version 18, a published table's
   * updates fail if such a column is not published.
   */
  private boolean identifiesRows(PgTable.Attribute column) {
    return table.key().filter(key -> key.columns().contains(column.number())).isPresent()
        || (serverVersion >= PgPublication.GENERATED_VERSION
            && table.leaves().stream().anyMatch(Relation::logsWholeRows));
  }

  private Optional<Obstacle> publicationObstacle() {
    String alter = publication.alter();
    String named = "the publication " + publication.name();
    if (!publishesRightKinds()) {
      return appendOnly()
          ? obstacle(
              named + " has other kinds of change than inserts and truncates",
              alter + " SET (publish = '" + PgPublication.INSERTS + "');")
          : obstacle(
              named + " leaves out some kinds of change",
              alter + " SET (publish = '" + PgPublication.ALL_CHANGES + "');");
    }
    if (table.partitioned() && publication.viaRoot()) {
      return obstacle(
          named + " hides its partitions", alter + " SET (publish_via_partition_root = false);");
    }
    if (Stream.concat(Stream.of(table.relation()), table.descendants().stream())
        .anyMatch(one -> publication.filtered().contains(one.oid()))) {
      return obstacle(
          named + " leaves out some of its rows or columns",
          "List it there without WHERE and without columns.");
    }
    if (publication.excepts(table)) {
      return obstacle(named + " has it in its EXCEPT list", "Take it off that list.");
    }
    if (publication.covers(table)) {
      return Optional.empty();
    }
    if (toPublish().isEmpty()) {
      return obstacle("it has neither a key nor a partition", "");
    }
    if (!publication.own()) {
      String add = alter + " ADD TABLE " + PgPublication.listing(toPublish()) + ";";
      return appendOnly() && !publication.exists()
          ? obstacle(
              named + ", for append-only tables, does not exist",
              publication.creation(publication.name(), PgPublication.INSERTS, List.of())
                  + "\n"
                  + add)
          : obstacle(named + " lacks it", add);
    }
    return table.relation().owned() && toPublish().stream().allMatch(Relation::owned)
        ? Optional.empty()
        : Optional.of(NOT_OURS);
  }

  /**
   * We must never put an append-only table in a publication of all changes, nor advise it. But if
   * someone else has done so, its inserts are there to read.
   */
  private boolean publishesRightKinds() {
    boolean all = publication.publish().equals(PgPublication.ALL_CHANGES);
    return appendOnly()
        ? publication.publish().equals(PgPublication.INSERTS)
            || (all && !publication.own() && publication.covers(table))
        : all;
  }

  private static Optional<Obstacle> obstacle(String why, String fix) {
    return Optional.of(new Obstacle(why, fix));
  }

  private static String alterEach(List<Relation> relations, String change) {
    return relations.stream()
        .map(one -> "ALTER TABLE " + SqlSession.quote(one.name()) + " " + change + ";")
        .collect(Collectors.joining("\n"));
  }

  /** A column's id is its number in the catalog, which is never given to another. */
  public TableSchema schema() {
    List<Column> columns =
        table.attributes().stream()
            .filter(one -> published(one) || !one.excluded() || identifiesRows(one))
            .map(TableDescription::column)
            .toList();
    Set<Integer> ids = columns.stream().map(Column::id).collect(Collectors.toSet());
    Map<String, String> attributes = new HashMap<>(CatalogFingerprint.of(this).toAttributes());
    obstacle().ifPresent(found -> attributes.put(TableSchema.UNLOGGED, found.why()));
    String leafFiles = proof().leafFiles();
    if (!leafFiles.isEmpty()) {
      attributes.put(PublicationProof.LEAF_FILES, leafFiles);
    }
    statistics.ifPresent(counts -> attributes.putAll(counts.toAttributes(table)));
    return new TableSchema(
        table.name(),
        table.relation().comment(),
        columns,
        table.key().map(PgTable.Index::columns).orElse(List.of()),
        table.indexes().stream()
            .filter(index -> ids.containsAll(index.columns()))
            .map(index -> new UniqueKey(index.name(), index.primary(), index.columns()))
            .toList(),
        // No foreign keys are needed, since PostgreSQL logs the changes that a cascade makes.
        List.of(),
        table.relation().lastColumn(),
        false,
        attributes);
  }

  private static Column column(PgTable.Attribute attribute) {
    return new Column(
        attribute.number(),
        attribute.name(),
        attribute.declared(),
        attribute.type().inHive(),
        attribute.nullable(),
        attribute.comment(),
        null,
        Map.of(
            CatalogFingerprint.TYPE,
            Long.toString(attribute.typeOid()),
            CatalogFingerprint.DEFINITION,
            attribute.type().definition()));
  }
}
