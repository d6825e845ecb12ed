package io.combline.extractor.mysql.follow;

import io.combline.core.cascade.ComputedColumn;
import io.combline.core.model.Column;
import io.combline.core.model.RowFilter.UndecidedException;
import io.combline.core.model.TableSchema;
import io.combline.core.model.TypedValues;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.Constants;
import io.combline.extractor.mysql.schema.SqlType;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A generated column that changes when a cascade sets a foreign key.
 *
 * @param formula is absent if only the server can compute the column
 */
public record VirtualColumn(Column column, Optional<Formula> formula) implements ComputedColumn {
  /** Returns the generated columns that may change with some others, each after its inputs. */
  public static List<VirtualColumn> over(TableSchema table, List<Integer> ids) {
    List<VirtualColumn> generated =
        table.columns().stream()
            .filter(column -> ColumnTraits.of(column).generated())
            .map(column -> new VirtualColumn(column, formulaOf(column, table)))
            .toList();
    // The servers let a generated column use only those generated columns that come before it.
    List<VirtualColumn> found = new ArrayList<>();
    Set<Integer> changed = new HashSet<>(ids);
    for (VirtualColumn one : generated) {
      if (one.mayUse(changed, table)) {
        found.add(one);
        changed.add(one.id());
      }
    }
    return found;
  }

  private static Optional<Formula> formulaOf(Column column, TableSchema table) {
    SqlType type = SqlType.of(column);
    boolean takesText = type.family() == SqlType.Family.TEXT && !type.isLargeObject();
    return ColumnTraits.of(column)
        .formula()
        .flatMap(text -> FormulaParser.parse(text, table))
        .filter(
            formula ->
                switch (formula.type()) {
                  case NUMBER, UNSIGNED -> takesText || type.family() == SqlType.Family.INTEGER;
                  case TEXT -> takesText;
                  case OTHER -> false;
                });
  }

  /** An id that the table lacks was of a column that was dropped and added again by that name. */
  private boolean mayUse(Set<Integer> ids, TableSchema table) {
    return (isComputable() ? Optional.of(inputs()) : ColumnTraits.of(column).computedFrom())
        .map(used -> used.stream().anyMatch(id -> ids.contains(id) || !table.has(id)))
        .orElse(true);
  }

  public boolean isComputable() {
    return formula.isPresent();
  }

  @Override
  public int id() {
    return column.id();
  }

  @Override
  public List<Integer> inputs() {
    return formula.stream().flatMap(Formula::columns).distinct().toList();
  }

  @Override
  public @Nullable Object evaluate(IntFunction<@Nullable Object> row) {
    Object value = formula.orElseThrow(UndecidedException::new).evaluate(row);
    if (value == null ? !column.nullable() : !fits(value)) {
      throw new UndecidedException();
    }
    return value == null ? null : TypedValues.parse(column.type(), value.toString());
  }

  /** The server would cut any other value, or change some of its characters. */
  private boolean fits(Object value) {
    SqlType type = SqlType.of(column);
    if (type.family() == SqlType.Family.INTEGER && value instanceof BigDecimal number) {
      int bits = type.integerBytes() * Byte.SIZE - (type.unsigned() ? 0 : 1);
      return number.toBigInteger().bitLength() <= bits
          && (number.signum() >= 0 || !type.unsigned());
    }
    String text = value.toString();
    return text.codePointCount(0, text.length()) <= type.length()
        && !(type.name().equals("char") && text.endsWith(" "))
        && (Constants.isAscii(text) || ColumnTraits.of(column).charset().equals("utf8mb4"));
  }
}
