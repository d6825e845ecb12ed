package io.combline.extractor.mysql.ddl;

import io.combline.core.model.Column;
import io.combline.core.model.TableSchema;
import io.combline.extractor.common.Columns;
import io.combline.extractor.mysql.schema.ColumnTraits;
import io.combline.extractor.mysql.schema.Constant;
import io.combline.extractor.mysql.schema.KeyChooser;
import io.combline.extractor.mysql.schema.SqlType;
import io.combline.extractor.mysql.schema.TableDraft;
import io.combline.extractor.mysql.schema.TableTraits;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Compares a table's old and new definitions, and decides whether the rows that were already copied
 * are still right under the new one.
 */
final class SchemaDiff {
  private static final String ORDER = "order";

  private SchemaDiff() {}

  /**
   * Returns the new schema, in which each added column has the value that old rows get.
   *
   * @param checks collects what must also hold for the rows
   * @param fills gives the value of the old rows in an added column, where that is known
   * @throws UnsupportedDdlException if the table must be copied again
   */
  static TableSchema of(
      TableSchema before,
      TableDraft draft,
      ValueChecks checks,
      Function<Column, Optional<Constant>> fills) {
    if (!draft.traits().engine().equals(TableTraits.of(before).engine())) {
      require(
          draft.traits().whyNotLogged().isEmpty()
              && TableTraits.of(before).whyNotLogged().isEmpty(),
          "its engine changed");
    }
    Map<Integer, Column> old =
        before.columns().stream().collect(Collectors.toMap(Column::id, column -> column));
    boolean hasGenerated =
        draft.columns().stream().anyMatch(column -> ColumnTraits.of(column).generated());
    draft
        .columns()
        .replaceAll(
            column -> {
              Column earlier = old.get(column.id());
              if (earlier == null) {
                return added(column, fills.apply(column));
              }
              boolean redefined = draft.isRedefined(column.id());
              require(
                  !redefined
                      || (!ColumnTraits.of(earlier).generated()
                          && !ColumnTraits.of(column).generated()),
                  "its generated column " + column.name() + " was redefined");
              require(
                  !hasGenerated || Widenings.sameValues(earlier, column),
                  "its generated columns may have changed with " + column.name());
              String changed =
                  "its column %s changed from %s to %s"
                      .formatted(column.name(), describe(earlier), describe(column));
              require(checks.keepsValues(earlier, column, changed), changed);
              boolean reordered =
                  redefined
                      && before.key().contains(column.id())
                      && SqlType.of(column).hasCharset();
              return countOrders(
                  Columns.filled(column, Widenings.fill(earlier, column)), earlier, reordered);
            });
    require(keepsKey(before, draft), "its key changed");
    return draft.build();
  }

  /**
   * Counts the redefinitions of a text column of the key. Each may have changed its collation, and
   * so the order of the chunks. The count makes the schema differ, which restarts a copy in
   * progress.
   */
  private static Column countOrders(Column column, Column earlier, boolean reordered) {
    int count =
        Integer.parseInt(earlier.attributes().getOrDefault(ORDER, "0")) + (reordered ? 1 : 0);
    return count == 0 ? column : Columns.plus(column, ORDER, Integer.toString(count));
  }

  private static Column added(Column column, Optional<Constant> fill) {
    require(
        fill.isPresent(),
        "the value that old rows got in its new column " + column.name() + " is not known");
    return Columns.filled(column, fill.orElseThrow().text());
  }

  private static boolean keepsKey(TableSchema before, TableDraft draft) {
    Set<Integer> key = Set.copyOf(before.key());
    Set<Integer> primary = Set.copyOf(draft.primaryKey());
    if (!primary.isEmpty()
        && !primary.equals(key)
        && !primary.equals(Set.copyOf(new TableDraft(before).primaryKey()))) {
      return false;
    }
    return key.isEmpty()
        || draft.uniqueKeys().stream()
            .anyMatch(
                unique ->
                    key.equals(Set.copyOf(unique.columns()))
                        && KeyChooser.identifies(unique, draft.columns()));
  }

  private static String describe(Column column) {
    ColumnTraits traits = ColumnTraits.of(column);
    SqlType type = SqlType.of(column);
    boolean named = type.hasCharset() && !traits.charset().equals(TableTraits.INHERITED_CHARSET);
    return (type.labels().isEmpty()
            ? column.sourceType()
            : type.name() + " of " + type.labels().size())
        + (named ? " in " + traits.charset() : "")
        + (column.nullable() ? "" : " not null")
        + (traits.autoIncrement() ? " auto_increment" : "");
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new UnsupportedDdlException(otherwise);
    }
  }
}
