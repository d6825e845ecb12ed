package io.combline.cli.check;

import io.combline.cli.check.Prerequisites.CheckResult;
import io.combline.cli.config.ConfigTemplate;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.Finding;
import io.combline.core.model.FormerNames;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.engine.context.LayoutRules;
import io.combline.engine.context.PartitionRule;
import io.combline.engine.privacy.PrivateColumns;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tests a source's rules under {@code partition}, and suggests some for its large tables. */
final class PartitionChecks {
  private static final Logger LOG = LoggerFactory.getLogger(PartitionChecks.class);
  private static final long LARGE_ROWS = 1_000_000;
  private static final long LARGE_BYTES = 1L << 30;
  private static final int MOST_SUGGESTIONS = 10;
  private static final Pattern SET_ONCE = Pattern.compile("(?i)creat|insert");
  private static final Pattern CHANGING = Pattern.compile("(?i)updat|modif|chang|delet|last");

  private final Source source;
  private final LayoutRules layouts;
  private final PrivateColumns privateColumns;

  PartitionChecks(Services services, String name) {
    this.source = services.source(name);
    this.layouts = services.config().rules(name).layouts();
    this.privateColumns = services.config().rules(name).privateColumns();
  }

  /**
   * Returns a warning for each rule that cannot be followed. It throws if a rule names a private
   * column, and before the first copy for any wrong column. Later that is only a warning, since DDL
   * may be the cause, and must not stop the other tables.
   *
   * @param copied the tables in storage
   */
  List<Finding> checkRules(PatternChecks patterns, List<Table> copied) {
    Map<TableName, Table> stored = new HashMap<>();
    copied.stream().filter(Table::current).forEach(table -> stored.put(table.name(), table));
    List<Finding> warnings = new ArrayList<>();
    for (PartitionRule rule : layouts.partitions()) {
      List<TableName> tables = patterns.selected().stream().filter(rule.tables()::matches).toList();
      if (tables.isEmpty()) {
        warnings.add(PatternChecks.warning(rule.tables(), "partition", patterns.visible()));
        continue;
      }
      List<TableSchema> schemas =
          tables.stream()
              .filter(table -> layouts.ruleFor(table).equals(Optional.of(rule)))
              .flatMap(table -> schemaOf(table, rule, stored.get(table)).stream())
              .toList();
      for (TableSchema schema : schemas) {
        problem(rule, schema, stored.get(schema.name()), copied.isEmpty()).ifPresent(warnings::add);
      }
      if (!rule.tables().namesOneTable()
          && !schemas.isEmpty()
          && schemas.stream().allMatch(one -> rule.columnIn(one).isEmpty())) {
        warnings.add(
            Finding.warning(
                "No table that %s matches under partition has a column %s."
                    .formatted(rule.tables(), rule.column()),
                "Correct the column's name, or take the pattern out of the config."));
      }
    }
    return warnings;
  }

  /** The source is asked only if the stored table does not fit the rule. */
  private Optional<TableSchema> schemaOf(
      TableName name, PartitionRule rule, @Nullable Table stored) {
    return Optional.ofNullable(stored)
        .map(table -> table.requireServed().schema().inSource())
        .filter(schema -> rule.problemWith(schema, Optional.empty()).isEmpty())
        .or(() -> source.describe(name));
  }

  private Optional<Finding> problem(
      PartitionRule rule, TableSchema declared, @Nullable Table stored, boolean firstStart) {
    boolean hidden =
        rule.columnIn(declared).filter(column -> isPrivate(column, declared)).isPresent();
    Optional<Finding> problem;
    if (hidden) {
      problem = Optional.of(rule.notPartitioned(declared, "is hashed or left out under columns"));
    } else if (stored != null && rule.columnIn(declared).isEmpty()) {
      problem = layouts.problemWith(stored.requireServed());
    } else {
      problem = rule.problemWith(declared, Optional.empty());
    }
    if (problem.isPresent() && rule.tables().namesOneTable() && (hidden || firstStart)) {
      throw ComblineException.user(problem.get().text() + "\n" + problem.get().fix());
    }
    return problem;
  }

  private boolean isPrivate(Column column, TableSchema declared) {
    return privateColumns.hides(
        column.name(),
        privateColumns.trace(FormerNames.of(declared.name()), Optional.empty(), declared));
  }

  /** Adds a suggestion for each of the largest tables that have a time but no rule. */
  static CheckResult withSuggestions(Services services, CheckResult result) {
    if (result.fault().isPresent() || !services.config().hasHive()) {
      return result;
    }
    try {
      return result.plus(new PartitionChecks(services, result.name()).suggestions());
    } catch (ComblineException e) {
      LOG.debug("Another check reports a table that cannot be read", e);
      return result;
    }
  }

  private List<Finding> suggestions() {
    return source.tables().stream()
        .filter(table -> table.rows() >= LARGE_ROWS || table.bytes() >= LARGE_BYTES)
        .filter(table -> layouts.ruleFor(table.table()).isEmpty())
        .sorted(Comparator.comparingLong(Source.Estimate::bytes).reversed())
        .limit(MOST_SUGGESTIONS)
        .flatMap(table -> source.describe(table.table()).flatMap(this::suggestion).stream())
        .toList();
  }

  /** The best column never changes in a row, since the row would move to another partition. */
  private Optional<Finding> suggestion(TableSchema table) {
    return table.columns().stream()
        .filter(column -> column.type().isTime() && !isPrivate(column, table))
        .min(
            Comparator.comparing((Column column) -> !SET_ONCE.matcher(column.name()).find())
                .thenComparing(column -> CHANGING.matcher(column.name()).find())
                .thenComparing(Column::nullable))
        .map(
            column ->
                new Finding(
                    Finding.Level.OK,
                    "%s is large. With partitions, a query of a few months would read only those."
                        .formatted(table.name()),
                    "To get them, add to the source: partition: {%s: {column: %s, by: month}}"
                        .formatted(inYaml(table.name().toString()), inYaml(column.name()))));
  }

  private static String inYaml(String name) {
    return name.matches("\\w[\\w.]*") ? name : ConfigTemplate.quoted(name);
  }
}
