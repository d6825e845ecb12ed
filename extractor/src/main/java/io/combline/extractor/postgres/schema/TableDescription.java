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
 * A table together with the publication. It says whether the table can follow the log, and gives
 * the schema of its copy.
 */
public record TableDescription(PgTable table, PgPublication publication, int serverVersion) {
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

  /** Returns whether all of the table's changes are in the log that we read. */
  public boolean live() {
    return obstacle().isEmpty() && publication.proof(table).isPresent();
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
    if (!table.withoutIdentity().isEmpty()) {
      return obstacle(
          "it has no usable replica identity",
          alterEach(
              table.withoutIdentity(),
              "REPLICA IDENTITY " + (table.key().isEmpty() ? "FULL" : "DEFAULT")));
    }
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
    if (!publication.allChanges()) {
      return obstacle(
          named + " leaves out some kinds of change",
          alter + " SET (publish = 'insert, update, delete, truncate');");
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
    if (publication.proof(table).isPresent()) {
      return Optional.empty();
    }
    if (table.toPublish().isEmpty()) {
      return obstacle("it has neither a key nor a partition", "");
    }
    String add =
        table.toPublish().stream()
            .map(one -> "ONLY " + SqlSession.quote(one.name()))
            .collect(Collectors.joining(", ", alter + " ADD TABLE ", ";"));
    if (!publication.own()) {
      return obstacle(named + " lacks it", add);
    }
    return table.relation().owned() && table.toPublish().stream().allMatch(Relation::owned)
        ? Optional.empty()
        : Optional.of(NOT_OURS);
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
