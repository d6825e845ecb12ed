package io.combline.core.cascade;

import io.combline.core.model.TableName;
import java.util.List;

/**
 * The columns by which a table's rows are looked up, such as those of a foreign key.
 *
 * @param ids the columns' ids
 * @param collations one for each column
 * @param computed the columns that change when these are set, each after those that it reads
 */
public record MatchColumns(
    TableName table, List<Integer> ids, List<Collation> collations, List<ComputedColumn> computed) {
  public MatchColumns {
    ids = List.copyOf(ids);
    collations = List.copyOf(collations);
    computed = List.copyOf(computed);
  }

  public MatchColumns(TableName table, List<Integer> ids, List<Collation> collations) {
    this(table, ids, collations, List.of());
  }
}
