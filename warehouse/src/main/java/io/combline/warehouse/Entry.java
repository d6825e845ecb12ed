package io.combline.warehouse;

import io.combline.core.Table;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the ledger says of one name in a schema.
 *
 * @param held null unless the table of that name is ours
 * @param commit the table has every line up to here; or has waited for its load since
 * @param follows whether it moves with the schema's position
 * @param behindSinceMillis as in {@link io.combline.core.Delivery.Row}
 */
record Entry(
    String name,
    @Nullable Holding held,
    long commit,
    boolean follows,
    Table.State state,
    @Nullable String reason,
    long behindSinceMillis) {

  /**
   * What a table was loaded from.
   *
   * @param fields in the table's order; none if they are unknown
   */
  record Holding(long tableId, int origin, int version, List<Field> fields) {
    /**
     * For as long as statements run that commit by themselves. After a crash it is loaded again.
     */
    static final Holding UNKNOWN = new Holding(-1, 0, 0, List.of());

    /** Its rows can no longer be brought up to date. */
    Holding orphaned() {
      return new Holding(UNKNOWN.tableId, 0, 0, fields);
    }
  }

  static Entry unknown(String name, long commit) {
    return new Entry(name, Holding.UNKNOWN, commit, false, Table.State.COPYING, null, 0);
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
