package io.combline.extractor.mysql.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.RowFilter;
import io.combline.core.model.TableName;
import io.combline.core.spi.ChangeSink;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.SqlType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether an ALTER keeps a column's values. Some changes touch only certain values, as NOT
 * NULL touches only NULLs. For those, our own copy is searched for such a value.
 */
final class ValueChecks {
  private record Check(int column, Predicate<@Nullable Object> isChanged, String reason) {}

  private final boolean strict;
  private final List<Check> checks = new ArrayList<>();

  /**
   * @param strict whether the ALTER would have failed instead of changing a value
   */
  ValueChecks(boolean strict) {
    this.strict = strict;
  }

  /**
   * Returns whether a change keeps the values, provided that {@link #run} finds no obstacle.
   *
   * @param reason is given for the re-copy if it does find one
   */
  boolean keepsValues(Column before, Column after, String reason) {
    SqlType from = SqlType.of(before);
    SqlType to = SqlType.of(after);
    List<Predicate<@Nullable Object>> changed = new ArrayList<>();
    if (ColumnTraits.of(after).autoIncrement() && !ColumnTraits.of(before).autoIncrement()) {
      changed.add(value -> value == null || !value.toString().matches("-?[1-9]\\d*"));
    }
    // A TIMESTAMP takes the current time for NULL, even in a strict mode.
    if (before.nullable()
        && !after.nullable()
        && (!strict || to.family() == SqlType.Family.TIMESTAMP)) {
      changed.add(value -> value == null);
    }
    Column source = before;
    if (strict && losesLabels(from, to)) {
      changed.add(value -> value != null && !to.labels().contains(value.toString()));
      source = ColumnTraits.of(before).applyTo(before, after.sourceType());
    }
    changed.stream()
        .reduce(Predicate::or)
        .ifPresent(any -> checks.add(new Check(before.id(), any, reason)));
    return Widenings.keepsValues(source, after, strict);
  }

  /** A target sizes the column by its longest label, and must still hold its old rows. */
  private static boolean losesLabels(SqlType from, SqlType to) {
    return from.family() == SqlType.Family.ENUM
        && to.family() == SqlType.Family.ENUM
        && !to.labels().containsAll(from.labels())
        && Widenings.longestLabels(to) >= Widenings.longestLabels(from);
  }

  /** Has the sink look through the table, which must still have its old columns. */
  void run(ChangeSink sink, TableName table) {
    for (Check check : checks) {
      RowFilter changed =
          new RowFilter(List.of(check.column()), row -> check.isChanged().test(row.get(0)));
      loseIfAny(sink, table, changed, check.reason());
    }
  }

  /** Has a table copied again if any of its rows matches. No row is deleted. */
  static void loseIfAny(ChangeSink sink, TableName table, RowFilter rows, String reason) {
    Predicate<List<@Nullable Object>> none =
        row -> {
          if (rows.matches().test(row)) {
            throw new RowFilter.UndecidedException();
          }
          return false;
        };
    sink.deleteWhere(table, new RowFilter(rows.columns(), none), reason);
  }
}
