package io.combline.extractor.mysql.follow;

import io.combline.core.cascade.ComputedColumn;
import io.combline.core.model.Column;
import io.combline.core.model.RowFilter.UndecidedException;
import io.combline.core.model.TableSchema;
import io.combline.extractor.mysql.schema.CharacterSets;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.Constants;
import io.combline.extractor.mysql.schema.GeneratedColumns;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableTraits;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A generated column that changes when a cascade sets a foreign key.
 *
 * @param formula its expression as {@link GeneratedColumns} spells it, or "" if that is not known
 * @param collation the table's, in which the server reads the expression; "" if it is not known
 */
public record VirtualColumn(Column column, List<Column> inputs, String formula, String collation) {
  /**
   * Matches what may be a decimal, a time or bytes in a JSON document, which its text would turn
   * into a double or a string. The document {@code null} would become NULL.
   */
  private static final Pattern LOST_IN_JSON_TEXT =
      Pattern.compile(
          "\\.\\d+0(?![\\d\"])|[\\d.]{17}|0\\.0000|\"\\d{4}-\\d\\d-\\d\\d\"|:\\d\\d\\.\\d{6}\"|\"base64:|^null$");

  private static final Pattern BUILDS_JSON =
      Pattern.compile("json_(object|array|set|insert|replace)");

  private record Computed(VirtualColumn virtual, Evaluator evaluator) implements ComputedColumn {
    @Override
    public int id() {
      return virtual.column.id();
    }

    @Override
    public List<Integer> inputs() {
      return virtual.inputs.stream().map(Column::id).toList();
    }

    @Override
    public List<@Nullable Object> evaluate(List<List<@Nullable Object>> rows) {
      if (!virtual.isComputable() || !rows.stream().allMatch(virtual::areExact)) {
        throw new UndecidedException();
      }
      return evaluator.evaluate(virtual, rows).orElseThrow(UndecidedException::new);
    }
  }

  /** Returns the generated columns that may change with some others, each after its inputs. */
  public static List<VirtualColumn> over(TableSchema table, List<Integer> ids) {
    // The servers let a generated column use only those generated columns that come before it.
    List<VirtualColumn> found = new ArrayList<>();
    Set<Integer> changed = new HashSet<>(ids);
    for (Column column : table.columns()) {
      ColumnTraits traits = ColumnTraits.of(column);
      List<Integer> used = traits.computedFrom().orElse(List.of());
      // An id that the table lacks was of a column that was dropped and added again by that name.
      boolean known = traits.computedFrom().isPresent() && used.stream().allMatch(table::has);
      if (traits.generated() && (!known || used.stream().anyMatch(changed::contains))) {
        found.add(
            new VirtualColumn(
                column,
                used.stream().filter(table::has).map(table::column).toList(),
                traits.formula().filter(unused -> known).orElse(""),
                TableTraits.of(table).collation()));
        changed.add(column.id());
      }
    }
    return found;
  }

  /** Returns it as a cascade needs it. */
  public ComputedColumn computedBy(Evaluator evaluator) {
    return new Computed(this, evaluator);
  }

  /** Whether the expression, or the collation that it is read in, is not known. */
  boolean lacksExpression() {
    return formula.isEmpty() || (collation.isEmpty() && !GeneratedColumns.isPlain(formula));
  }

  /** Whether the server can be given all that decides the value. No literal has ZEROFILL. */
  public boolean isComputable() {
    return !lacksExpression()
        && inputs.stream().map(SqlType::of).noneMatch(type -> type.zerofill() || hidesType(type))
        && Stream.concat(inputs.stream(), Stream.of(column))
            .filter(one -> SqlType.of(one).hasCharset())
            .noneMatch(one -> ColumnTraits.of(one).collation().isEmpty());
  }

  /**
   * A document's text does not show its numbers' types. And MariaDB's JSON is a LONGTEXT with a
   * CHECK, which decides whether it goes into another document as a string.
   */
  private boolean hidesType(SqlType input) {
    return (input.family() == SqlType.Family.JSON && formula.contains("json_type("))
        || (input.name().equals("longtext") && BUILDS_JSON.matcher(formula).find());
  }

  /** Whether a row of the copy says exactly what the server has in the inputs. */
  private boolean areExact(List<@Nullable Object> row) {
    for (int i = 0; i < inputs.size(); i++) {
      Column input = inputs.get(i);
      if (row.get(i) instanceof String text
          && (input.sourceType().equals("json")
              ? LOST_IN_JSON_TEXT.matcher(text).find()
              : CharacterSets.hasDuplicates(ColumnTraits.of(input).charset())
                  && !Constants.isAscii(text))) {
        return false;
      }
    }
    return true;
  }
}
