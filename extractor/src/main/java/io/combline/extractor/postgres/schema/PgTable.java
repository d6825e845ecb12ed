package io.combline.extractor.postgres.schema;

import io.combline.core.model.TableName;
import io.combline.extractor.postgres.server.SqlSession;
import java.util.List;
import java.util.Optional;

/**
 * A selected table, with its partitions if it has any.
 *
 * @param descendants its partitions at every level
 */
public record PgTable(
    Relation relation,
    List<Relation> descendants,
    List<Attribute> attributes,
    List<Index> indexes,
    Optional<ExternalRows> externalRows) {
  /**
   * A column.
   *
   * @param generated is "s" for a stored generated column, "v" for a virtual one, and otherwise ""
   * @param excluded whether the config leaves it out if the server does not publish it
   * @param missing the value that rows from before it was added show, in the server's text
   * @param missingKnown is false if that value could not be read, or differs between partitions
   */
  public record Attribute(
      int number,
      String name,
      String xmin,
      long typeOid,
      String declared,
      PgType type,
      boolean nullable,
      String comment,
      String generated,
      boolean excluded,
      Optional<String> missing,
      boolean missingKnown) {}

  /**
   * A unique index over plain columns.
   *
   * @param id the id of its constraint if it has one, since that outlasts a REINDEX
   * @param file its file number, which stays when a wider column gives its constraint a new id. It
   *     is "0" if the table is partitioned
   */
  public record Index(
      String id,
      String file,
      String name,
      boolean primary,
      boolean identity,
      boolean immediate,
      List<Integer> columns) {}

  public TableName name() {
    return relation.name();
  }

  public boolean partitioned() {
    return relation.partitioned();
  }

  /** Returns the relations that hold the table's rows. */
  public List<Relation> leaves() {
    return partitioned()
        ? descendants.stream().filter(part -> !part.partitioned()).toList()
        : List.of(relation);
  }

  /**
   * Returns how a FROM clause names the table's rows. Tables that inherit it and are copied
   * separately are left out.
   */
  public String rowsOf() {
    boolean whole = partitioned() || (externalRows.isPresent() && refusal().isEmpty());
    return (whole ? "" : "ONLY ") + SqlSession.quote(name());
  }

  /** Returns why the table must not be copied at all, if there is a reason. */
  public Optional<ExternalRows> refusal() {
    return externalRows.filter(ExternalRows::refused);
  }

  /** Returns how the server prints the table's money values, or "" if it has none. */
  String moneyFormat() {
    return attributes.stream()
        .map(one -> one.type().moneyFormat())
        .filter(format -> !format.isEmpty())
        .findFirst()
        .orElse("");
  }

  /** Returns whether the rows may change without the server's statistics showing it. */
  public boolean uncounted() {
    return externalRows.filter(ExternalRows::remote).isPresent()
        || !leaves().stream().allMatch(Relation::inHeap);
  }

  /** Returns a digest of the table's file numbers, which changes with each rewrite and TRUNCATE. */
  public String files() {
    return SourceCatalog.digest(leaves().stream().map(Relation::file).toList());
  }

  public long rows() {
    return leaves().stream().mapToLong(Relation::rows).sum();
  }

  public long bytes() {
    return leaves().stream().mapToLong(Relation::bytes).sum();
  }

  /**
   * Returns the index that identifies a row in the log. An index on a float is not used, since Hive
   * does not compare floats as the server does.
   */
  public Optional<Index> key() {
    boolean byIndex = !partitioned() && relation.identity().equals("i");
    return indexes.stream()
        .filter(index -> index.immediate() && (byIndex ? index.identity() : index.primary()))
        .filter(
            index ->
                attributes.stream()
                    .noneMatch(
                        one -> index.columns().contains(one.number()) && one.type().isFloat()))
        .findFirst();
  }

  /** Returns the leaves whose updates and deletes the log cannot tie to a row. */
  List<Relation> withoutIdentity() {
    String usable = key().isEmpty() ? "f" : partitioned() ? "fd" : "fdi";
    return leaves().stream().filter(leaf -> !usable.contains(leaf.identity())).toList();
  }

  /**
   * Returns the relations to list in the publication. A partitioned table without a key is listed
   * by its leaves. A new partition has no replica identity, so publishing it through its parent
   * would make its writes fail.
   */
  public List<Relation> toPublish() {
    return partitioned() && key().isEmpty() ? leaves() : List.of(relation);
  }
}
