package io.combline.warehouse;

import io.combline.core.model.Table;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger says of one name in a schema.
 *
 * @param held null unless the table of that name is ours
 * @param commit the table has every line up to here; or has waited for its load since
 * @param follows whether it moves with the schema's position
 * @param behindSinceMillis as in {@link io.combline.core.model.TargetProgress.TableProgress}
 */
record Entry(
    String name,
    @Nullable Holding held,
    long commit,
    boolean follows,
    Table.State state,
    @Nullable String reason,
    long behindSinceMillis) {

  /** For a name that has no table yet. */
  static Entry empty(String name, long commit) {
    return new Entry(name, null, commit, false, Table.State.COPYING, null, 0);
  }

  Optional<Holding> holding() {
    return Optional.ofNullable(held);
  }

  List<Field> fields() {
    return holding().map(Holding::fields).orElse(List.of());
  }

  boolean holds(long tableId) {
    return held != null && held.tableId() == tableId;
  }

  Entry named(String changed) {
    return new Entry(changed, held, commit, follows, state, reason, behindSinceMillis);
  }

  Entry with(@Nullable Holding changed) {
    return new Entry(name, changed, commit, follows, state, reason, behindSinceMillis);
  }

  Entry at(long changed) {
    return new Entry(name, held, changed, follows, state, reason, behindSinceMillis);
  }

  /** Left where it is. */
  Entry behind(Table.State changed, @Nullable String why, long sinceMillis) {
    return new Entry(name, held, commit, false, changed, why, sinceMillis);
  }
}
