package io.combline.warehouse.migration;

import io.combline.core.model.ColumnType;
import io.combline.warehouse.dialect.WarehouseDialect;
import io.combline.warehouse.model.TargetColumn;
import io.combline.warehouse.model.TargetTableSchema;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * How the columns that a table has differ from those that it should have. Its lists have the new
 * columns, except that of the dropped ones.
 */
public final class ColumnChanges {
  private final WarehouseDialect dialect;
  private final List<TargetColumn> before;
  private final TargetTableSchema schema;
  private final boolean keepsRows;

  /** Maps each column that the table has already to its old form, in the table's order. */
  private final Map<TargetColumn, TargetColumn> kept = new LinkedHashMap<>();

  private ColumnChanges(
      WarehouseDialect dialect,
      List<TargetColumn> before,
      TargetTableSchema schema,
      boolean keepsRows) {
    this.dialect = dialect;
    this.before = before;
    this.schema = schema;
    this.keepsRows = keepsRows;
    Function<TargetColumn, String> identity =
        keepsRows ? TargetColumn::changeName : TargetColumn::name;
    Map<String, TargetColumn> wanted = new HashMap<>();
    schema.columns().forEach(column -> wanted.put(identity.apply(column), column));
    for (TargetColumn old : before) {
      TargetColumn now = wanted.get(identity.apply(old));
      if (now != null) {
        kept.put(now, old);
      }
    }
  }

  /** Compares the columns of a table that keeps its rows. They keep their ids through renames. */
  public static ColumnChanges byId(
      WarehouseDialect dialect, List<TargetColumn> before, TargetTableSchema schema) {
    return new ColumnChanges(dialect, before, schema, true);
  }

  /**
   * Compares the columns of a table that is loaded again. Only names count, since a new copy
   * numbers its columns anew.
   */
  public static ColumnChanges byName(
      WarehouseDialect dialect, List<TargetColumn> before, TargetTableSchema schema) {
    return new ColumnChanges(dialect, before, schema, false);
  }

  TargetTableSchema schema() {
    return schema;
  }

  Map<TargetColumn, TargetColumn> kept() {
    return kept;
  }

  List<TargetColumn> added() {
    return schema.columns().stream().filter(column -> !kept.containsKey(column)).toList();
  }

  List<TargetColumn> dropped() {
    Set<TargetColumn> staying = Set.copyOf(kept.values());
    return before.stream().filter(old -> !staying.contains(old)).toList();
  }

  List<TargetColumn> renamed() {
    return differingIn(TargetColumn::name);
  }

  List<TargetColumn> retyped() {
    return differingIn(TargetColumn::sqlType);
  }

  private List<TargetColumn> differingIn(Function<TargetColumn, ?> aspect) {
    return kept.keySet().stream()
        .filter(column -> !aspect.apply(column).equals(aspect.apply(old(column))))
        .toList();
  }

  TargetColumn old(TargetColumn column) {
    return Objects.requireNonNull(kept.get(column));
  }

  /**
   * A new raw column of a key column changes the key too, since either may be NULL, which a primary
   * key refuses.
   */
  boolean changesKey() {
    return !differingIn(TargetColumn::inKey).isEmpty()
        || Stream.concat(added().stream(), dropped().stream()).anyMatch(TargetColumn::inKey);
  }

  /**
   * Returns the table's columns after an ALTER that moves none, and adds the new ones at the end.
   */
  public List<TargetColumn> inTableOrder() {
    return Stream.concat(kept.keySet().stream(), added().stream()).toList();
  }

  /**
   * Whether {@link #inTableOrder} has the source's order. The order of the raw columns does not
   * matter.
   */
  public boolean keepsOrder() {
    int width = schema.source().columns().size();
    return inTableOrder().subList(0, width).equals(schema.columns().subList(0, width));
  }

  /** Whether the warehouse would see no difference other than the order. */
  public boolean sameColumns() {
    return Stream.of(added(), dropped(), renamed(), retyped()).allMatch(List::isEmpty)
        && !changesKey();
  }

  /**
   * Whether an old name now stands for other values. Readers must not see those before they see the
   * batch.
   */
  public boolean reusesNames() {
    Set<String> names = before.stream().map(TargetColumn::name).collect(Collectors.toSet());
    return Stream.concat(added().stream(), renamed().stream())
        .anyMatch(column -> names.contains(column.name()));
  }

  /**
   * Whether casts give the old rows their new values. No cast gives more places to a decimal that
   * is kept as text.
   */
  public boolean isCastable() {
    return differingIn(TargetColumn::type).stream()
        .noneMatch(
            column ->
                schema.typeOf(column).isText()
                    && !column.raw()
                    && column.type().kind() == ColumnType.Kind.DECIMAL);
  }

  /** Returns, for each new column, the old table's column or a constant. */
  public List<String> valuesFromOldTable() {
    return schema.columns().stream()
        .map(
            column ->
                kept.containsKey(column) ? dialect.quote(old(column).name()) : constant(column))
        .toList();
  }

  /**
   * Returns the value of an added column in the old rows. It is NULL in a new raw column of an old
   * column.
   */
  String constant(TargetColumn column) {
    boolean needed =
        keepsRows && before.stream().noneMatch(old -> old.columnId() == column.columnId());
    return dialect.constant(
        column, needed ? schema.source().column(column.columnId()).fillValue() : null);
  }
}
