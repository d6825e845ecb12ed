package io.combline.cli.check;

import static java.util.stream.Collectors.joining;

import io.combline.cli.check.Prerequisites.CheckResult;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.ComblineException.Fault;
import io.combline.core.model.Finding;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.Table;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TableName;
import io.combline.core.model.TablePattern;
import io.combline.core.spi.Source;
import io.combline.engine.privacy.ColumnRule;
import io.combline.engine.privacy.PrivateColumns;
import io.combline.extractor.Sources;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tests a source's table patterns. It warns of each that matches no table, and suggests the nearest
 * table's name.
 */
final class PatternChecks {
  private static final Logger LOG = LoggerFactory.getLogger(PatternChecks.class);
  private static final String FIX =
      "Spell it as the source does, letter case included, or take it out of the config.";

  /** Every kind of source begins its error with these words when the filter selects no table. */
  private static final String NOTHING_SELECTED = "No table of ";

  private static final Pattern DATABASE_IN_URL = Pattern.compile("//[^/?]*/([^?]+)");
  private static final Pattern TABLE_AND_COLUMN = Pattern.compile("([^.]+\\..+)\\.[^.]+");

  private final Source source;
  private final SourceSettings settings;
  private @Nullable List<TableName> selected;
  private @Nullable List<TableName> visible;

  PatternChecks(Services services, String name) {
    this.source = services.source(name);
    this.settings = services.config().source(name);
  }

  /**
   * Returns the findings of the source's own check, and a warning for each pattern under {@code
   * tables} or {@code append_only} that matches nothing.
   */
  List<Finding> checkSource() {
    List<Finding> own;
    try {
      own = source.check();
    } catch (ComblineException e) {
      throw e.getMessage().startsWith(NOTHING_SELECTED) ? withWarnings(e, includeWarnings()) : e;
    }
    // A source that passes has selected some table, so a single pattern must have matched.
    boolean passed = own.stream().noneMatch(one -> one.level() == Finding.Level.FAILED);
    if (passed && settings.filter().include().size() <= 1 && settings.appendOnly().isEmpty()) {
      return own;
    }
    try {
      return Stream.of(own, includeWarnings(), appendOnlyWarnings()).flatMap(List::stream).toList();
    } catch (ComblineException e) {
      LOG.debug("Cannot list the tables of a source that may have failed its check", e);
      return own;
    }
  }

  private List<Finding> appendOnlyWarnings() {
    return settings.appendOnly().stream()
        .filter(pattern -> selected().stream().noneMatch(pattern::matches))
        .map(pattern -> warning(pattern, "append_only", visible()))
        .toList();
  }

  private List<Finding> includeWarnings() {
    return includePatterns().stream()
        .filter(pattern -> !matches(pattern, selected(), this::ignoresCaseOf))
        .filter(pattern -> visible().stream().noneMatch(pattern::matches))
        .map(pattern -> warning(pattern, "tables", visible()))
        .toList();
  }

  /**
   * Returns the patterns under {@code tables}. If there is no filter and still no table is
   * selected, the URL must name a missing database, so that name is treated as the pattern.
   */
  private List<TablePattern> includePatterns() {
    TableFilter filter = settings.filter();
    if (!filter.include().isEmpty() || !filter.exclude().isEmpty() || !selected().isEmpty()) {
      return filter.include();
    }
    return visible().isEmpty()
        ? List.of()
        : DATABASE_IN_URL
            .matcher(settings.url())
            .results()
            .limit(1)
            .map(found -> TablePattern.allOf(found.group(1)))
            .toList();
  }

  /**
   * Adds a warning for each pattern under {@code exclude} that matches nothing. To do so, it lists
   * every table of the source.
   */
  static CheckResult withExclusions(Services services, CheckResult source) {
    if (source.fault().isPresent()) {
      return source;
    }
    return source.plus(new PatternChecks(services, source.name()).excludeWarnings());
  }

  /** Returns a warning for each of a target's patterns that matches no table of any source. */
  static List<Finding> ofTarget(Services services, TableFilter filter) {
    if (filter.equals(TableFilter.ALL)) {
      return List.of();
    }
    List<TableName> tables =
        services.sourceNames().stream()
            .flatMap(name -> names(services.source(name)).stream())
            .toList();
    BiFunction<String, List<TablePattern>, Stream<Finding>> warnings =
        (key, patterns) ->
            patterns.stream()
                .filter(pattern -> tables.stream().noneMatch(pattern::matches))
                .map(pattern -> warning(pattern, key, tables));
    return Stream.concat(
            warnings.apply("tables", filter.include()), warnings.apply("exclude", filter.exclude()))
        .toList();
  }

  private List<Finding> excludeWarnings() {
    return settings.filter().exclude().stream()
        .filter(pattern -> !matches(pattern, visible(), table -> !source.selects(table)))
        .filter(pattern -> !namesColumn(pattern))
        .map(pattern -> warning(pattern, "exclude", visible()))
        .toList();
  }

  /** On PostgreSQL, {@code exclude} also takes {@code schema.table.column}. */
  private boolean namesColumn(TablePattern pattern) {
    Matcher parts = TABLE_AND_COLUMN.matcher(pattern.toString());
    return parts.matches()
        && selected().stream().anyMatch(TablePattern.parse(parts.group(1))::matches);
  }

  /**
   * Checks the rules for private columns, and warns of each that applies to no table.
   *
   * @param copied the tables in storage, which keep their rules through a rename
   */
  List<Finding> checkColumns(PrivateColumns rules, List<Table> copied) {
    List<TableName> names =
        Stream.concat(
                selected().stream(),
                copied.stream()
                    .filter(table -> selected().contains(table.name()))
                    .flatMap(table -> PrivateColumns.formerNamesOf(table).tables().stream()))
            .toList();
    List<Finding> warnings =
        rules.rules().stream()
            .map(ColumnRule::tables)
            .filter(pattern -> names.stream().noneMatch(pattern::matches))
            .map(pattern -> warning(pattern, "columns", visible()))
            .toList();
    try {
      rules.check(source, copied);
    } catch (ComblineException e) {
      throw withWarnings(e, warnings);
    }
    return warnings;
  }

  /**
   * Returns the warning for a pattern that matches no selected table.
   *
   * @param key the config key under which the pattern is written
   * @param tables all the tables that the user can see
   */
  static Finding warning(TablePattern pattern, String key, Collection<TableName> tables) {
    String subject = "The pattern %s under %s".formatted(pattern, key);
    return NearestName.to(pattern.toString(), tables)
        .map(
            nearest ->
                pattern.matches(nearest)
                    ? Finding.warning(
                        "%s matches only tables that are not selected, such as %s."
                            .formatted(subject, nearest),
                        "Select the table, or take the pattern out of the config.")
                    : Finding.warning(
                        "%s matches no table. The nearest is %s.".formatted(subject, nearest), FIX))
        .orElseGet(() -> Finding.warning(subject + " matches no table.", FIX));
  }

  /** Inserts the warnings between an error's cause and its fix. */
  private static ComblineException withWarnings(ComblineException error, List<Finding> warnings) {
    if (warnings.isEmpty() || error.fault() != Fault.USER) {
      return error;
    }
    return ComblineException.user(
        error.summary()
            + warnings.stream().map(Finding::text).collect(joining("\n", "\n", ""))
            + error.getMessage().substring(error.summary().length()));
  }

  /**
   * Whether a pattern matches any of the tables.
   *
   * @param inAnyCase whether a pattern in another letter case has the same effect on a table
   */
  private static boolean matches(
      TablePattern pattern, List<TableName> tables, Predicate<TableName> inAnyCase) {
    TablePattern upper = TablePattern.parse(pattern.toString().toUpperCase(Locale.ROOT));
    return tables.stream()
        .anyMatch(
            table ->
                pattern.matches(table) || (upper.matches(upper(table)) && inAnyCase.test(table)));
  }

  /** MySQL ignores letter case if {@code lower_case_table_names} is set. */
  private boolean ignoresCaseOf(TableName table) {
    return !upper(table).equals(table) && source.selects(upper(table));
  }

  private static TableName upper(TableName table) {
    return new TableName(
        table.schema().toUpperCase(Locale.ROOT), table.table().toUpperCase(Locale.ROOT));
  }

  List<TableName> selected() {
    if (selected == null) {
      selected = names(source);
    }
    return selected;
  }

  /** Returns every table that the source's user can see, whatever the filter says. */
  List<TableName> visible() {
    if (visible == null) {
      visible =
          settings.queriesOnly()
              ? selected()
              : Stream.concat(selected().stream(), unfiltered().stream()).distinct().toList();
    }
    return visible;
  }

  private List<TableName> unfiltered() {
    TableFilter all = TableFilter.of(List.of("*.*"), List.of());
    try (Source unfiltered =
        Sources.open(
            new SourceSettings(
                settings.name(),
                settings.url(),
                settings.user(),
                settings.password().value(),
                all))) {
      return names(unfiltered);
    }
  }

  private static List<TableName> names(Source source) {
    return source.tables().stream().map(Source.Estimate::table).toList();
  }
}
