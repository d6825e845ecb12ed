package io.combline.extractor.mysql.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.follow.FollowedTables;
import io.combline.extractor.mysql.schema.ForeignKeys;
import io.combline.extractor.mysql.schema.TableDraft;
import io.combline.extractor.mysql.schema.TableTraits;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Updates the foreign keys of followed tables after DDL of their parent, which may be unselected.
 */
final class ChildTables {
  private final FollowedTables tables;

  ChildTables(FollowedTables tables) {
    this.tables = tables;
  }

  /** Returns false for a table whose engine cannot be a parent. Keys do not follow its renames. */
  boolean mayBeParent(TableName table) {
    return tables
        .schema(table)
        .map(TableTraits::of)
        .map(traits -> ForeignKeys.mayBeKeptBy(traits.engine()))
        .orElse(true);
  }

  void parentRenamed(TableName from, TableName to) {
    edit(from, (child, key) -> key.withParent(to, key.parentColumns()));
  }

  /**
   * @param names maps the parent's old column names to the new ones
   */
  void columnsRenamed(TableName parent, Map<String, String> names) {
    edit(
        parent,
        (child, key) ->
            key.withParent(
                parent,
                key.parentColumns().stream().map(name -> names.getOrDefault(name, name)).toList()));
  }

  /**
   * Handles a parent that is new or may have lost an index. With {@code foreign_key_checks} off,
   * keys outlive both, and the server ignores those that the parent no longer suits.
   */
  void parentReplaced(TableName parent) {
    childrenOf(parent, key -> true).forEach(tables::doubtKeys);
    edit(parent, (child, key) -> suits(child, key) ? key : ForeignKeys.inDoubt(key));
  }

  /** Handles a parent that may or may not have been replaced. */
  void parentMayBeReplaced(TableName parent) {
    childrenOf(parent, key -> true).forEach(tables::confirmKeys);
  }

  /** Handles any change of a parent, which may make the server carry out a key that it ignored. */
  void parentAltered(TableName parent) {
    childrenOf(parent, key -> ForeignKeys.isUnknown(key) && !key.columns().isEmpty())
        .forEach(tables::doubtKeys);
  }

  /** Puts in doubt a table's own keys, and those that refer to it. */
  void doubtAllOf(TableName table) {
    tables
        .schema(table)
        .ifPresent(
            own ->
                replace(
                    own,
                    own.foreignKeys().stream()
                        .map(key -> ForeignKeys.inDoubt(key).withName(""))
                        .toList()));
    edit(table, (child, key) -> ForeignKeys.inDoubt(key));
  }

  private boolean suits(TableSchema child, ForeignKey key) {
    TableSchema parent = tables.schema(key.parent()).orElse(null);
    if (parent == null) {
      return false;
    }
    return mayBeParent(key.parent())
        && ForeignKeys.typesFit(key, child.columns(), parent.columns())
        && parent.uniqueKeys().stream()
            .map(unique -> parent.column(unique.columns().get(0)))
            .map(Column::name)
            .anyMatch(key.parentColumns().get(0)::equalsIgnoreCase);
  }

  private Stream<TableName> childrenOf(TableName parent, Predicate<ForeignKey> which) {
    return tables.all().stream()
        .filter(
            child ->
                child.cascadingKeys().stream()
                    .filter(which)
                    .anyMatch(key -> key.parent().equals(parent)))
        .map(TableSchema::name);
  }

  private void edit(TableName parent, BiFunction<TableSchema, ForeignKey, ForeignKey> edit) {
    for (TableSchema child : tables.all()) {
      replace(
          child,
          child.foreignKeys().stream()
              .map(key -> key.parent().equals(parent) ? edit.apply(child, key) : key)
              .toList());
    }
  }

  private void replace(TableSchema child, List<ForeignKey> keys) {
    if (!keys.equals(child.foreignKeys())) {
      tables.altered(child.name(), new TableDraft(child).withForeignKeys(keys));
    }
  }
}
