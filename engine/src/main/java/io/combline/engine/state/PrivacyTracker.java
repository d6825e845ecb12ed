package io.combline.engine.state;

import io.combline.core.ComblineException;
import io.combline.core.model.Column;
import io.combline.core.model.FormerNames;
import io.combline.core.model.Table;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.RowSink;
import io.combline.engine.privacy.PrivateColumns;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Keeps private columns hidden through renames, swaps and gaps in the log. The config's rules name
 * tables and columns, so each table under a rule carries its {@link FormerNames}. Where it is
 * unknown whether a new table is an old one under another name, the new table inherits the old
 * one's names. Hiding too much can be corrected, but a stored secret cannot be taken back.
 */
public final class PrivacyTracker {
  private static final Pattern SHADOW_NAME = Pattern.compile("(_+)(.+)_[a-z]+", Pattern.DOTALL);

  private final PrivateColumns rules;
  private final PendingCommit pending;

  PrivacyTracker(PrivateColumns rules, PendingCommit pending) {
    this.rules = rules;
    this.pending = pending;
  }

  /**
   * Gives a new table the former names of the table that it replaces. A shadow table, such as
   * {@code _orders_gho}, gets those of the table that it will replace.
   */
  Table created(Table table, TableSchema declared) {
    List<TableName> related = new ArrayList<>(List.of(declared.name()));
    Matcher shadow = SHADOW_NAME.matcher(declared.name().table());
    for (int kept = 0; declared.shadow() && shadow.matches() && kept < shadow.end(1); kept++) {
      related.add(new TableName(declared.name().schema(), "_".repeat(kept) + shadow.group(2)));
    }
    List<Table> known = related.stream().flatMap(name -> pending.table(name).stream()).toList();
    return withFormerNames(inheriting(table, namesUnderRules(known)), Optional.empty(), declared);
  }

  /** Updates a table's former names for a new schema, if any rule applies or has applied to it. */
  public Table withFormerNames(Table table, Optional<TableSchema> before, TableSchema declared) {
    FormerNames old = PrivateColumns.formerNamesOf(table);
    return table.formerNames() == null && !rules.applyTo(old.and(FormerNames.of(declared.name())))
        ? table
        : table.withFormerNames(rules.trace(old, before, declared));
  }

  /** Returns the schema to store, for a table that {@link #withFormerNames} has updated. */
  public TableSchema hide(Table traced, TableSchema declared) {
    FormerNames formerNames = traced.formerNames();
    return formerNames == null ? declared : rules.hide(declared, formerNames);
  }

  /** Whether a schema is what the present rules would store. */
  boolean matchesRules(Table table, TableSchema stored) {
    TableSchema declared = stored.inSource();
    Table traced = withFormerNames(table, Optional.of(declared), declared);
    try {
      return hide(traced, declared).equals(stored)
          && (traced.formerNames() == null) == (table.formerNames() == null);
    } catch (ComblineException e) {
      return false;
    }
  }

  /** Whether a schema stores some value that the present rules would hide. */
  boolean reveals(Table table, TableSchema stored) {
    TableSchema declared = stored.inSource();
    try {
      TableSchema allowed = hide(withFormerNames(table, Optional.of(declared), declared), declared);
      return stored.columns().stream()
          .anyMatch(
              column ->
                  !allowed.has(column.id())
                      || (column.hashKey().isEmpty()
                          && allowed.column(column.id()).hashKey().isPresent()));
    } catch (ComblineException e) {
      return true;
    }
  }

  /**
   * Checks a table before it is copied. Throws if it has private columns and its columns have
   * changed without the log showing how, since any of them may now hold the private values.
   */
  public void requireSameColumns(Table table, TableSchema declared) {
    FormerNames formerNames = table.formerNames();
    if (formerNames == null
        || formerNames.columns().keySet().stream()
            .noneMatch(column -> rules.hides(column, formerNames))) {
      return;
    }
    List<String> now = columnNames(declared);
    Set<String> known = formerNames.columns().keySet();
    // If two columns swap their names, only their order shows it. The last copy has the old order.
    List<String> before =
        Stream.concat(Stream.of(table), pending.lastDroppedAs(table.name()).stream())
            .flatMap(one -> Stream.ofNullable(one.served()))
            .findFirst()
            .map(fileSet -> columnNames(fileSet.schema().inSource()))
            .filter(names -> known.equals(Set.copyOf(names)))
            .orElseGet(
                () -> known.equals(Set.copyOf(now)) ? now : known.stream().sorted().toList());
    // If only one statement was missed, a private column that was renamed in its place is safe,
    // because the new column inherits its rule.
    IntPredicate safe =
        i ->
            before.get(i).equals(now.get(i))
                || (!formerNames.gap()
                    && table.served() != null
                    && !known.contains(now.get(i))
                    && rules.passesOn(before.get(i), formerNames));
    if (before.size() != now.size() || !IntStream.range(0, now.size()).allMatch(safe)) {
      throw ComblineException.check(
          "it has private columns, and its columns changed from (%s) to (%s) while the log was not followed. Make sure that the rules under `columns` still cover what is private, then run `combline recopy %s`"
              .formatted(String.join(", ", before), String.join(", ", now), declared.name()));
    }
  }

  private static List<String> columnNames(TableSchema schema) {
    return schema.columns().stream().map(Column::name).toList();
  }

  /**
   * Gives the tables that have appeared the former names of those that have gone. The log does not
   * show every rename, so they may be the same tables.
   */
  public void inheritRules(List<Table> gone, List<Table> appeared) {
    Optional<FormerNames> inherited = namesUnderRules(gone);
    appeared.stream()
        .map(table -> inheriting(table, inherited))
        .filter(table -> table.formerNames() != null)
        .forEach(pending::put);
  }

  /**
   * Gives a table that returns the former names that it had when it was dropped. Its columns may
   * have changed unseen, as in a gap. A table that takes the name of one that has just been renamed
   * gets that one's, since it is probably its replacement.
   */
  Table discovered(Table table) {
    Stream<Table> renamed =
        pending.tablesBeforeTransaction().filter(old -> old.name().equals(table.name()));
    List<Table> earlier =
        Stream.concat(pending.lastDroppedAs(table.name()).stream(), renamed).toList();
    Table heir = inheriting(table, namesUnderRules(earlier));
    FormerNames formerNames = heir.formerNames();
    return formerNames == null ? table : table.withFormerNames(formerNames.afterGap());
  }

  /**
   * Returns, for each table that has appeared, the known tables whose private columns it has.
   * During a gap, such a table may have been renamed while another took its old name.
   */
  public Map<TableName, List<Table>> mayBeRenamedInGap(
      List<TableName> appeared, Function<TableName, Optional<TableSchema>> describe) {
    List<Table> suspects =
        pending.sourceTables().stream()
            .filter(table -> table.served() != null && PrivateColumns.formerNamesOf(table).gap())
            .toList();
    Map<TableName, List<Table>> found = new HashMap<>();
    for (TableName name : suspects.isEmpty() ? List.<TableName>of() : appeared) {
      List<String> columns =
          describe.apply(name).map(PrivacyTracker::columnNames).orElse(List.of());
      found.put(
          name,
          suspects.stream()
              .filter(
                  old ->
                      columns.stream()
                          .anyMatch(
                              column -> rules.hides(column, PrivateColumns.formerNamesOf(old))))
              .toList());
    }
    return found;
  }

  private Optional<FormerNames> namesUnderRules(List<Table> tables) {
    return tables.stream()
        .map(PrivateColumns::formerNamesOf)
        .filter(rules::applyTo)
        .reduce(FormerNames::and);
  }

  private static Table inheriting(Table table, Optional<FormerNames> inherited) {
    return inherited
        .map(names -> table.withFormerNames(names.and(PrivateColumns.formerNamesOf(table))))
        .orElse(table);
  }

  public RowSink sink(TableSchema stored, RowSink target) {
    return rules.sink(stored, target);
  }
}
