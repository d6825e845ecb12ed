package io.combline.engine.context;

import io.combline.core.model.Column;
import io.combline.core.model.Finding;
import io.combline.core.model.Partitioning;
import io.combline.core.model.TablePattern;
import io.combline.core.model.TableSchema;
import java.util.Optional;
import java.util.stream.Collectors;

/** One entry under {@code partition} in the config. */
public record PartitionRule(TablePattern tables, String column, Partitioning.Unit unit) {
  /**
   * Says why a table is not partitioned by the column that the rule names, if it is not. A rule for
   * many tables passes over those that lack the column.
   *
   * @param present the table's partitioning, if it has one
   */
  public Optional<Finding> problemWith(TableSchema schema, Optional<Partitioning> present) {
    Optional<Column> named = columnIn(schema.inSource());
    if (named.isPresent()) {
      return named
          .filter(one -> !one.type().isTime())
          .map(
              one ->
                  notPartitioned(
                      schema, "is a " + one.sourceType() + ", and not a date or timestamp"));
    }
    return present
        .map(by -> schema.column(by.columnId()).name())
        .map(
            name ->
                Finding.warning(
                    "%s has no column %s, and stays partitioned by %s."
                        .formatted(schema.name(), column, name),
                    "If the column was renamed, write `column: %s` under partition. Otherwise a new copy of the table loses its partitions."
                        .formatted(name)))
        .or(
            () ->
                tables.namesOneTable()
                    ? Optional.of(notPartitioned(schema, "does not exist"))
                    : Optional.empty());
  }

  /**
   * @param cause a phrase that says what is wrong with the rule's column
   */
  public Finding notPartitioned(TableSchema schema, String cause) {
    String times =
        schema.columns().stream()
            .filter(one -> one.type().isTime() && !one.name().equalsIgnoreCase(column))
            .map(Column::name)
            .collect(Collectors.joining(", "));
    return Finding.warning(
        "Cannot partition %s: its column %s %s.".formatted(schema.name(), column, cause),
        times.isEmpty()
            ? "Take the table out of partition in the config."
            : "Under partition in the config, name one of its times (%s), or take the table out."
                .formatted(times));
  }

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
