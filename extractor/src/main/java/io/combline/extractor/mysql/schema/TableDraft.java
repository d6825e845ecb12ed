package io.combline.extractor.mysql.schema;

import io.combline.core.model.Column;
import io.combline.core.model.ForeignKey;
import io.combline.core.model.TableName;
import io.combline.core.model.TableSchema;
import io.combline.core.model.UniqueKey;
import io.combline.extractor.common.Columns;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A table's definition while it is being changed. */
public final class TableDraft {
  private final List<Column> columns;
  private final List<UniqueKey> uniqueKeys;
  private final List<ForeignKey> foreignKeys;
  private final Set<Integer> redefined = new HashSet<>();
  private TableName name;
  private String comment;
  private List<Integer> key;
  private int lastColumnId;
  private boolean shadow;
  private TableTraits traits;
  private StoredPartitioning partitioning;

  public TableDraft(TableSchema table) {
    name = table.name();
    comment = table.comment();
    columns = new ArrayList<>(table.columns());
    key = table.key();
    uniqueKeys = new ArrayList<>(table.uniqueKeys());
    foreignKeys = new ArrayList<>(table.foreignKeys());
    lastColumnId = table.lastColumnId();
    shadow = table.shadow();
    traits = TableTraits.of(table);
    partitioning = StoredPartitioning.of(table);
  }

  /** Starts a table that has no columns yet. */
  public TableDraft(TableName name) {
    this(new TableSchema(name, "", List.of(), List.of(), List.of(), List.of(), 0, false, Map.of()));
  }

  /**
   * Returns the draft's own list, so changing it changes the draft. The lists of keys work the same
   * way.
   */
  public List<Column> columns() {
    return columns;
  }

  public List<UniqueKey> uniqueKeys() {
    return uniqueKeys;
  }

  public List<ForeignKey> foreignKeys() {
    return foreignKeys;
  }

  public TableTraits traits() {
    return traits;
  }

  public StoredPartitioning partitioning() {
    return partitioning;
  }

  public void partitioning(StoredPartitioning changed) {
    partitioning = changed;
  }

  public Optional<Column> column(String columnName) {
    return columns.stream()
        .filter(column -> column.name().equalsIgnoreCase(columnName))
        .findFirst();
  }

  /** Returns the ids of the primary key's columns, or none if there is no primary key. */
  public List<Integer> primaryKey() {
    return uniqueKeys.stream()
        .filter(UniqueKey::primary)
        .flatMap(unique -> unique.columns().stream())
        .toList();
  }

  /**
   * Notes that a column was redefined. Its collation or expression, which we may not know, may have
   * changed.
   */
  public void markRedefined(int columnId) {
    redefined.add(columnId);
  }

  public boolean isRedefined(int columnId) {
    return redefined.contains(columnId);
  }

  public int newColumnId() {
    return ++lastColumnId;
  }

  public void comment(String changed) {
    comment = changed;
  }

  public void engine(String changed) {
    traits =
        new TableTraits(
            changed, traits.charset(), traits.collation(), traits.versioned(), traits.untouched());
  }

  public void charset(String charset, String collation) {
    traits =
        new TableTraits(
            traits.engine(), charset, collation, traits.versioned(), traits.untouched());
  }

  /** Builds the schema of a new table, which has no rows and whose key is chosen afresh. */
  public TableSchema created(TableName newName, boolean isShadow) {
    name = newName;
    shadow = isShadow;
    untouched(isShadow);
    partitioning = partitioning.withSuspects(List.of());
    columns.replaceAll(column -> Columns.filled(column, null));
    key = KeyChooser.choose(columns, uniqueKeys);
    return build();
  }

  /** Builds the schema of the table after it was renamed to a published name. */
  public TableSchema renamed(TableName newName) {
    name = newName;
    shadow = false;
    return touched();
  }

  /** Builds the schema of a shadow table that has got its first row. */
  public TableSchema touched() {
    untouched(false);
    return build();
  }

  public TableSchema withForeignKeys(List<ForeignKey> changed) {
    foreignKeys.clear();
    foreignKeys.addAll(changed);
    return build();
  }

  private void untouched(boolean changed) {
    traits =
        new TableTraits(
            traits.engine(), traits.charset(), traits.collation(), traits.versioned(), changed);
  }

  public TableSchema build() {
    return new TableSchema(
        name,
        comment,
        columns,
        key,
        uniqueKeys,
        foreignKeys,
        lastColumnId,
        shadow,
        partitioning.addedTo(traits.attributes()));
  }
}
