package io.combline.workflows.state;

import io.combline.core.ComblineException;
import io.combline.core.Lineage;
import io.combline.core.RowSink;
import io.combline.core.Table;
import io.combline.core.TableName;
import io.combline.core.TableSchema;
import io.combline.workflows.privacy.PrivateColumns;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Keeps each table's lineage through the events of its life, and so its private columns hidden. */
public final class Masks {
  private static final Pattern SHADOW_NAME = Pattern.compile("(_+)(.+)_[a-z]+", Pattern.DOTALL);

  private final PrivateColumns rules;
  private final Draft draft;

  Masks(PrivateColumns rules, Draft draft) {
    this.rules = rules;
    this.draft = draft;
  }

  /** A new table, which has the rules of the one that it replaces or will replace. */
  Table created(Table table, TableSchema declared) {
    List<TableName> models = new ArrayList<>(List.of(declared.name()));
    Matcher shadow = SHADOW_NAME.matcher(declared.name().table());
    for (int kept = 0; declared.shadow() && shadow.matches() && kept < shadow.end(1); kept++) {
      models.add(new TableName(declared.name().schema(), "_".repeat(kept) + shadow.group(2)));
    }
    List<Table> known = models.stream().flatMap(name -> draft.table(name).stream()).toList();
    return traced(heir(table, known), Optional.empty(), declared);
  }

  /** As {@link PrivateColumns#trace}, for a table to which some rule has applied. */
  public Table traced(Table table, Optional<TableSchema> before, TableSchema declared) {
    Lineage old = PrivateColumns.lineageOf(table);
    return table.lineage() == null && !rules.applyTo(old.and(Lineage.of(declared.name())))
        ? table
        : table.withLineage(rules.trace(old, before, declared));
  }

  /** As {@link PrivateColumns#hide}, for a table that has been traced to that schema. */
  public TableSchema hide(Table traced, TableSchema declared) {
    Lineage lineage = traced.lineage();
    return lineage == null ? declared : rules.hide(declared, lineage);
  }

  /** Whether a schema is what today's rules would store. */
  boolean agree(Table table, TableSchema stored) {
    TableSchema declared = stored.inSource();
    Table traced = traced(table, Optional.of(declared), declared);
    try {
      return hide(traced, declared).equals(stored)
          && (traced.lineage() == null) == (table.lineage() == null);
    } catch (ComblineException e) {
      return false;
    }
  }

  /** The log does not show every rename, so a table that appears may be one that went. */
  public void bequeath(List<Table> gone, List<Table> appeared) {
    appeared.stream()
        .map(table -> heir(table, gone))
        .filter(table -> table.lineage() != null)
        .forEach(draft::put);
  }

  private Table heir(Table table, List<Table> ancestors) {
    return ancestors.stream()
        .map(PrivateColumns::lineageOf)
        .filter(rules::applyTo)
        .reduce(Lineage::and)
        .map(lineage -> table.withLineage(lineage.and(PrivateColumns.lineageOf(table))))
        .orElse(table);
  }

  public RowSink sink(TableSchema stored, RowSink target) {
    return rules.sink(stored, target);
  }
}
