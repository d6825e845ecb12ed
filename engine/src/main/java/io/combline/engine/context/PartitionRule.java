package io.combline.engine.context;

import io.combline.core.model.Column;
import io.combline.core.model.Partitioning;
import io.combline.core.model.TablePattern;
import io.combline.core.model.TableSchema;
import java.util.Optional;

/** One entry under {@code partition} in the config. */
public record PartitionRule(TablePattern tables, String column, Partitioning.Period period) {
  /** Returns the stored column that the rule names, whatever its type. */
  public Optional<Column> columnIn(TableSchema schema) {
    return schema.columns().stream()
        .filter(one -> one.name().equals(column))
        .findFirst()
        .or(
            () ->
                schema.columns().stream()
                    .filter(one -> one.name().equalsIgnoreCase(column))
                    .findFirst());
  }
}
