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
   * @param generated s if it is a stored generated one, v if virtual, else empty
   * @param excluded whether the config leaves it out, should the server not publish it
   * @param missing what rows from before it was added show, in the server's text
   * @param missingKnown false if that could not be read, or differs between partitions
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
   * @param id that of its constraint if it has one, which outlasts a REINDEX
   */
  record Index(
      String id,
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

  /** The relations that hold its rows. */
  public List<Relation> leaves() {
    return partitioned()
        ? descendants.stream().filter(part -> !part.partitioned()).toList()
        : List.of(relation);
  }

  /**
   * How a statement names its rows. Tables that inherit it and have their own views are left out.
   */
  public String rowsOf() {
    boolean whole = partitioned() || (externalRows.isPresent() && refusal().isEmpty());
    return (whole ? "" : "ONLY ") + SqlSession.quote(name());
  }

  /** Why it must not be copied at all, if so. */
  public Optional<ExternalRows> refusal() {
    return externalRows.filter(ExternalRows::refused);
  }

  /** How its sums of money print; empty if it has none. */
  String moneyFormat() {
    return attributes.stream()
        .map(one -> one.type().moneyFormat())
        .filter(format -> !format.isEmpty())
        .findFirst()
        .orElse("");
  }

  /** Whether its rows may change without the server's statistics showing it. */
  public boolean uncounted() {
    return externalRows.filter(ExternalRows::remote).isPresent()
        || !leaves().stream().allMatch(Relation::inHeap);
  }

  /** Changes with each rewrite and TRUNCATE. */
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
   * The index that identifies a row in the log. Hive does not compare floats as the server does.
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

  /** The leaves whose updates and deletes the log cannot tie to a row. */
  List<Relation> withoutIdentity() {
    String usable = key().isEmpty() ? "f" : partitioned() ? "fd" : "fdi";
    return leaves().stream().filter(leaf -> !usable.contains(leaf.identity())).toList();
  }

  /** Without a key, a new partition has no replica identity, and must not be published unasked. */
  public List<Relation> toPublish() {
    return partitioned() && key().isEmpty() ? leaves() : List.of(relation);
  }
}
