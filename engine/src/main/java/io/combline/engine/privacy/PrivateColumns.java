package io.combline.engine.privacy;

import static java.util.stream.Collectors.toSet;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.FormerNames;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.core.spi.Source;
import io.combline.core.spi.TableReader;
import io.combline.core.spi.TypedRows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One source's rules for private columns. Every row passes through them before it is stored or
 * compared. A rule applies by any name that a table or column has had, so that no rename reveals a
 * column.
 */
public record PrivateColumns(List<ColumnRule> rules, Optional<HashKey> key) {

  private static final Logger LOG = LoggerFactory.getLogger(PrivateColumns.class);

  private List<ColumnRule> rulesOf(FormerNames formerNames) {
    return rules.stream().filter(rule -> rule.appliesTo(formerNames)).toList();
  }

  public boolean applyTo(FormerNames formerNames) {
    return !rulesOf(formerNames).isEmpty();
  }

  /** Whether the rules exclude or hash one of the columns that a table was last seen with. */
  public boolean hides(String column, FormerNames formerNames) {
    List<String> names = formerNames.columns().get(column);
    return names != null
        && rulesOf(formerNames).stream()
            .anyMatch(rule -> rule.excludes(names, formerNames) || rule.hashes(names));
  }

  /**
   * Returns a table's former names after it has got a new schema.
   *
   * @param before its previous schema, if that has the same column ids. Without it, any new column
   *     may be a renamed private one that has disappeared
   */
  public FormerNames trace(FormerNames old, Optional<TableSchema> before, TableSchema after) {
    FormerNames named = old.and(FormerNames.of(after.name()));
    List<String> vanished = before.isPresent() ? List.of() : vanished(named, after);
    Map<String, List<String>> columns = new HashMap<>();
    for (Column column : after.columns()) {
      Optional<String> earlier =
          before.isEmpty()
              ? Optional.of(column.name()).filter(old.columns()::containsKey)
              : before
                  .filter(schema -> schema.has(column.id()))
                  .map(schema -> schema.column(column.id()).name());
      Set<String> names = new LinkedHashSet<>();
      earlier.ifPresent(
          name -> names.addAll(old.columns().getOrDefault(name, List.of(lower(name)))));
      names.add(lower(column.name()));
      if (earlier.isEmpty() && names.addAll(vanished)) {
        LOG.warn(
            "{} has gained the column {} and lost the private column {}. That may be a rename, so the new column is private too.",
            after.name(),
            column.name(),
            String.join(", ", vanished));
      }
      columns.put(column.name(), List.copyOf(names));
    }
    Set<String> dropped = new HashSet<>(old.dropped());
    Set<String> present = columns.values().stream().flatMap(List::stream).collect(toSet());
    old.columnNames().stream().filter(name -> !present.contains(name)).forEach(dropped::add);
    // A dropped column counts as gone even if another column has taken its name.
    before.stream()
        .flatMap(schema -> schema.columns().stream())
        .filter(column -> !after.has(column.id()))
        .forEach(column -> dropped.add(lower(column.name())));
    return new FormerNames(named.tables(), columns, dropped, false);
  }

  /** Whether a rule hides this column by name, so that a column which replaces it is hidden too. */
  public boolean passesOn(String column, FormerNames formerNames) {
    List<String> names = formerNames.columns().getOrDefault(column, List.of());
    return rulesOf(formerNames).stream().flatMap(ColumnRule::hidden).anyMatch(names::contains);
  }

  private List<String> vanished(FormerNames formerNames, TableSchema now) {
    Map<String, List<String>> gone = new TreeMap<>(formerNames.columns());
    now.columns().forEach(column -> gone.remove(column.name()));
    Set<String> hidden = rulesOf(formerNames).stream().flatMap(ColumnRule::hidden).collect(toSet());
    return gone.values().stream().flatMap(List::stream).filter(hidden::contains).toList();
  }

  /**
   * Returns the schema that is stored. Throws if the rules leave out a key column or all columns.
   *
   * @param formerNames the result of {@link #trace} for that schema
   */
  public TableSchema hide(TableSchema declared, FormerNames formerNames) {
    List<ColumnRule> own = rulesOf(formerNames);
    own.stream()
        .filter(rule -> rule.tables().namesOneTable())
        .forEach(rule -> requireColumns(rule, rule.hidden(), formerNames.columnNames()));
    List<Column> kept = new ArrayList<>();
    for (Column column : declared.columns()) {
      List<String> names = Objects.requireNonNull(formerNames.columns().get(column.name()));
      if (own.stream().noneMatch(rule -> rule.excludes(names, formerNames))) {
        kept.add(
            own.stream().anyMatch(rule -> rule.hashes(names))
                ? column.hashed(
                    key.orElseThrow().fingerprint(), Hasher.fill(key.orElseThrow(), column))
                : column);
      } else if (declared.key().contains(column.id())) {
        throw ComblineException.user(
            "The column %s of %s cannot be left out, since it is part of the key.\nList it under hash or only, or exclude the table."
                .formatted(column.name(), declared.name()));
      }
    }
    if (kept.isEmpty()) {
      throw ComblineException.user(
          "The rules under `columns` exclude every column of %s.\nAllow one, or exclude the table."
              .formatted(declared.name()));
    }
    return kept.equals(declared.columns()) ? declared : declared.masked(kept);
  }

  private static void requireColumns(ColumnRule rule, Stream<String> named, Set<String> known) {
    List<String> unknown = named.filter(name -> !known.contains(name)).toList();
    if (!unknown.isEmpty()) {
      throw ComblineException.user(
          "The rule for %s names %s, but no selected table that it matches has such a column.\nCorrect it under columns in the config, or take it out."
              .formatted(rule.tables(), String.join(", ", unknown)));
    }
  }

  /**
   * Whether the rows that were stored under one schema can be kept under the next. They cannot if a
   * column is no longer left out, or if its values would now hash differently.
   */
  public static boolean carriesOver(TableSchema before, TableSchema after) {
    return after.columns().stream()
        .filter(column -> before.inSource().has(column.id()))
        .allMatch(
            column ->
                before.has(column.id())
                    && before.column(column.id()).hashKey().equals(column.hashKey())
                    && (column.hashKey().isEmpty()
                        || spelledAlike(
                            before.inSource().column(column.id()),
                            after.inSource().column(column.id()))));
  }

  private static boolean spelledAlike(Column one, Column other) {
    return one.type().equals(other.type())
        && (!one.type().mayNeedRaw() || one.sourceType().equals(other.sourceType()));
  }

  /** Wraps a sink so that it gets the source's rows as they are to be stored. */
  public RowSink sink(TableSchema stored, RowSink target) {
    return stored.declared() == null ? target : new MaskingSink(stored, target, key::orElseThrow);
  }

  /** Returns what a hashed column stores for a typed value. */
  public String hash(Object value) {
    return Objects.requireNonNull(
        Hasher.hash(key.orElseThrow(), sink -> TypedRows.pushValue(value, sink)));
  }

  public TableReader reader(Source source, TableSchema stored) {
    TableReader reader = source.chunkReader(stored.inSource());
    return stored.declared() == null ? reader : new MaskingReader(reader, stored, key::orElseThrow);
  }

  /**
   * Throws if a rule names a column that no table has or had. At the first start it also throws if
   * a table cannot be stored under the rules.
   *
   * @param copied the tables in storage
   */
  public void check(Source source, List<Table> copied) {
    Map<TableName, FormerNames> formerNamesByTable = new HashMap<>();
    copied.forEach(table -> formerNamesByTable.put(table.name(), formerNamesOf(table)));
    List<Runnable> trials = new ArrayList<>();
    for (Source.Estimate found : source.tables()) {
      FormerNames old =
          formerNamesByTable.getOrDefault(found.table(), FormerNames.of(found.table()));
      if (applyTo(old)) {
        for (TableSchema now : source.describe(found.table()).stream().toList()) {
          FormerNames fresh = trace(FormerNames.of(now.name()), Optional.empty(), now);
          formerNamesByTable.put(now.name(), old.and(fresh));
          trials.add(() -> hide(now, fresh));
        }
      }
    }
    for (ColumnRule rule : rules) {
      requireColumns(
          rule,
          Stream.concat(rule.hidden(), rule.only().stream()),
          formerNamesByTable.values().stream()
              .filter(rule::appliesTo)
              .flatMap(one -> one.columnNames().stream())
              .collect(toSet()));
    }
    // After the first start, a table that cannot be stored goes stale and does not stop the others.
    if (copied.isEmpty()) {
      trials.forEach(Runnable::run);
    }
  }

  public static FormerNames formerNamesOf(Table table) {
    return Objects.requireNonNullElse(table.formerNames(), FormerNames.of(table.name()));
  }

  private static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}
