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
 * @param path how a cascade got here; null unless the order of its edits may matter
 */
public record RowEdit(
    MatchColumns match,
    List<Object> values,
    Map<Integer, @Nullable Object> assignments,
    @Nullable CascadePath path) {
  public RowEdit(
      MatchColumns match, List<Object> values, Map<Integer, @Nullable Object> assignments) {
    this(match, values, assignments, null);
  }

  public RowEdit on(@Nullable CascadePath reachedBy) {
    return reachedBy == null ? this : new RowEdit(match, values, assignments, reachedBy);
  }

  public boolean deletes() {
    return assignments.isEmpty();
  }
}
