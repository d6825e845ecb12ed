package io.combline.engine.context;

import io.combline.core.model.Column;
import io.combline.core.model.Finding;
import io.combline.core.model.Partitioning;
import io.combline.core.model.SchemaVersion;
import io.combline.core.model.StorageLayout;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Chooses the layout in which a table is to be stored. */
public record LayoutRules(List<PartitionRule> partitions) {
  public static final LayoutRules NONE = new LayoutRules(List.of());

  /**
   * Returns the version into which a table is copied. A chunk has rows of any period, so the table
   * is partitioned only afterwards, by a merge.
   */
  public SchemaVersion firstVersion(int number, TableSchema schema) {
    return NONE.createdVersion(number, schema);
  }

  /** Returns the first version of a table that the log creates. */
  public SchemaVersion createdVersion(int number, TableSchema schema) {
    return new SchemaVersion(number, schema, layout(schema, StorageLayout.PLAIN));
  }

  /**
   * Returns the layout for a stored schema.
   *
   * @param present the layout that the table has, with the same column ids
   */
  public StorageLayout layout(TableSchema schema, StorageLayout present) {
    return new StorageLayout(partitioning(schema, present.partitioning()).orElse(null));
  }

  /** Returns the first rule that matches a table. */
  public Optional<PartitionRule> ruleFor(TableName table) {
    return partitions.stream().filter(rule -> rule.tables().matches(table)).findFirst();
  }

  /** Says why a stored table is not partitioned as its rule asks, if it is not. */
  public Optional<Finding> problemWith(TableFileSet fileSet) {
    return ruleFor(fileSet.schema().name())
        .flatMap(rule -> rule.problemWith(fileSet.schema(), fileSet.partitioning()));
  }

  /** A table whose column was renamed keeps its partitions, though the rule has the old name. */
  private Optional<Partitioning> partitioning(TableSchema schema, @Nullable Partitioning present) {
    Optional<Column> presentColumn =
        Optional.ofNullable(present)
            .map(Partitioning::columnId)
            .filter(schema::has)
            .map(schema::column);
    return ruleFor(schema.name())
        .flatMap(
            rule ->
                rule.columnIn(schema)
                    .or(() -> presentColumn)
                    .filter(column -> column.type().isTime())
                    .map(column -> new Partitioning(column.id(), rule.unit())));
  }
}
