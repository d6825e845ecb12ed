package io.combline.extractor.mysql.follow;

import io.combline.core.cascade.Collation;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.partition.MisplacedRows;
import io.combline.extractor.mysql.position.BinlogPosition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/** Answers the few questions that the log cannot, from the server's catalog. */
public interface Lookups {
  /**
   * The views and triggers of one schema, through which a statement may do more than its text
   * shows.
   *
   * @param triggered the tables that have triggers
   * @param triggersVisible whether the user may see all of the schema's triggers
   * @param asOf the end of the log when they were read
   */
  record Indirections(
      Set<TableName> views,
      Set<TableName> triggered,
      boolean triggersVisible,
      BinlogPosition asOf) {}

  /**
   * Some tables as the catalog shows them, without their unique keys.
   *
   * @param tables lacks those that do not exist or cannot be read
   * @param asOf the end of the log after they were read
   */
  record Described(Map<TableName, TableSchema> tables, BinlogPosition asOf) {}

  Described describe(Set<TableName> tables);

  /** Returns the name of the collation that the log calls by this number. */
  Optional<String> collationName(int id);

  /**
   * Returns a table's foreign keys. The list is empty if the table does not exist, and is absent if
   * the table cannot be read.
   */
  Optional<List<ForeignKey>> foreignKeys(TableName table);

  /** Returns a table's engine in lower case, or "" if the table no longer exists. */
  String engine(TableName table);

  /** The result is empty if the server has no collation of that name. */
  Optional<Collation> collation(String name);

  Evaluator evaluator();

  /** Whether InnoDB orders foreign keys by their schemas and names. */
  boolean ordersKeysByName();

  /** See {@link io.combline.extractor.mysql.schema.SourceCatalog#rowEnd}. */
  Optional<String> rowEnd(TableName table);

  Indirections indirections(String schema);

  /** Describes those of the selected tables that are wanted and have partitions. */
  Described describePartitioned(Predicate<TableName> wanted);

  ZoneConverter zones();

  /** Returns the partitions that earlier statements may have left wrong rows in. */
  MisplacedRows misplacedRows();

  /** Returns the foreign keys that earlier statements may have put out of action. */
  BrokenKeys brokenKeys();
}
