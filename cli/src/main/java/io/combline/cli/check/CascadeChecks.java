package io.combline.cli.check;

import io.combline.cli.check.Prerequisites.CheckResult;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.ColumnType;
import io.combline.core.model.Finding;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.FormerNames;
import io.combline.core.model.SnapshotQuery;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableFileSet;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.engine.privacy.PrivateColumns;
import io.combline.extractor.mysql.follow.VirtualColumn;
import io.combline.extractor.mysql.schema.ForeignKeys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Names the tables whose copies cannot follow a cascade, because storage lacks its columns or rows.
 * The source's own check names those that the source is the cause for.
 */
final class CascadeChecks {
  private static final Logger LOG = LoggerFactory.getLogger(CascadeChecks.class);

  private CascadeChecks() {}

  static CheckResult withWarnings(Services services, CheckResult result) {
    if (result.fault().isPresent()) {
      return result;
    }
    Source source = services.source(result.name());
    PrivateColumns rules = services.config().rules(result.name()).privateColumns();
    try {
      Map<TableName, String> hidden =
          rules.rules().isEmpty() ? Map.of() : privateKeys(storedSchemas(source, rules));
      Map<TableName, String> deleted =
          services.state(result.name()).map(state -> deletedRows(source, state)).orElse(Map.of());
      return result
          .plus(
              warning(
                  hidden, "Store those columns, or let the application change the rows itself."))
          .plus(warning(deleted, "That happens once. To choose the time, run `combline recopy`."));
    } catch (ComblineException e) {
      LOG.debug("Another check reports a table or a storage that cannot be read", e);
      return result;
    }
  }

  private static List<Finding> warning(Map<TableName, String> obstacles, String fix) {
    return obstacles.isEmpty() ? List.of() : List.of(Finding.cascadesCopyAgain(obstacles, fix));
  }

  /** The tables without a rule matter only as the children of one that a cascade can reach. */
  private static Map<TableName, TableSchema> storedSchemas(Source source, PrivateColumns rules) {
    Map<TableName, TableSchema> schemas = new HashMap<>();
    Map<Boolean, List<TableName>> byRule =
        source.tables().stream()
            .map(Source.Estimate::table)
            .filter(table -> !table.schema().equals(SnapshotQuery.SCHEMA))
            .collect(Collectors.partitioningBy(table -> rules.applyTo(FormerNames.of(table))));
    for (TableName table : byRule.getOrDefault(true, List.of())) {
      source
          .describe(table)
          .flatMap(declared -> stored(declared, rules))
          .ifPresent(schema -> schemas.put(table, schema));
    }
    if (schemas.values().stream().anyMatch(schema -> !cascadingKeys(schema).isEmpty())) {
      for (TableName table : byRule.getOrDefault(false, List.of())) {
        source.describe(table).ifPresent(schema -> schemas.put(table, schema));
      }
    }
    return schemas;
  }

  /** The result is empty if the rules do not fit the table, which its status reports. */
  private static Optional<TableSchema> stored(TableSchema declared, PrivateColumns rules) {
    try {
      return Optional.of(
          rules.hide(
              declared, rules.trace(FormerNames.of(declared.name()), Optional.empty(), declared)));
    } catch (ComblineException e) {
      return Optional.empty();
    }
  }

  private static Map<TableName, String> privateKeys(Map<TableName, TableSchema> schemas) {
    Map<TableName, String> obstacles = new TreeMap<>();
    for (TableSchema child : schemas.values()) {
      for (ForeignKey key : cascadingKeys(child)) {
        // The log has a parent's own values, unless a cascade has changed that parent too.
        Stream<String> inParent =
            Stream.ofNullable(schemas.get(key.parent()))
                .filter(parent -> !cascadingKeys(parent).isEmpty())
                .flatMap(parent -> referenced(parent, key).flatMap(one -> obstacle(parent, one)));
        Stream.of(
                key.columns().stream().flatMap(id -> obstacle(child, child.inSource().column(id))),
                inParent,
                privateInputs(child, key))
            .flatMap(some -> some)
            .findFirst()
            .ifPresent(obstacle -> obstacles.putIfAbsent(child.name(), obstacle));
      }
    }
    return obstacles;
  }

  private static Stream<String> privateInputs(TableSchema stored, ForeignKey key) {
    return VirtualColumn.over(stored.inSource(), key.columns()).stream()
        .filter(virtual -> ForeignKeys.maySet(key) && stored.has(virtual.column().id()))
        .flatMap(virtual -> virtual.inputs().stream())
        .filter(input -> !stored.has(input.id()) || stored.column(input.id()).hashKey().isPresent())
        .map(
            input ->
                stored.name().table()
                    + "."
                    + input.name()
                    + " is a virtual column's private input");
  }

  private static Stream<Column> referenced(TableSchema parent, ForeignKey key) {
    return parent.inSource().columns().stream()
        .filter(column -> key.parentColumns().stream().anyMatch(column.name()::equalsIgnoreCase));
  }

  private static Stream<String> obstacle(TableSchema stored, Column declared) {
    String column = stored.name().table() + "." + declared.name();
    if (!stored.has(declared.id())) {
      return Stream.of(column + " is excluded");
    }
    boolean hashedText =
        declared.type().kind() == ColumnType.Kind.STRING
            && stored.column(declared.id()).hashKey().isPresent();
    return hashedText ? Stream.of(column + " is hashed text") : Stream.empty();
  }

  private static Map<TableName, String> deletedRows(Source source, SourceState state) {
    Map<TableName, String> obstacles = new TreeMap<>();
    for (Table table : state.sourceTables()) {
      table
          .following()
          .filter(files -> lacksRows(state, files) && files.schema().unlogged().isEmpty())
          .flatMap(files -> source.describe(table.name()))
          .filter(now -> !now.cascadingKeys().isEmpty())
          .ifPresent(now -> obstacles.put(table.name(), "storage no longer has its rows"));
    }
    return obstacles;
  }

  /** Until it is upgraded, a state of format 1 names no server and does not mark such files. */
  private static boolean lacksRows(SourceState state, TableFileSet files) {
    return files.lacksRows() || (state.server() == null && files.lacksRowsInFormat1(state.views()));
  }

  private static List<ForeignKey> cascadingKeys(TableSchema table) {
    return table.inSource().cascadingKeys();
  }
}
