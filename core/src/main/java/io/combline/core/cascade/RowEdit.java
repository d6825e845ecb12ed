package io.combline.core.cascade;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A DELETE or an UPDATE of the rows that have some values, which the source has carried out without
 * logging all of it. Values are of the classes that {@link io.combline.core.model.TypedValues}
 * lists.
 *
 * @param values one for each of the columns that it matches by
 * @param assignments the new values by column id; none for a DELETE
 */
public record RowEdit(
    MatchColumns match, List<Object> values, Map<Integer, @Nullable Object> assignments) {
  public boolean deletes() {
    return assignments.isEmpty();
  }
}
