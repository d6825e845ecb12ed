package io.combline.warehouse;

import io.combline.core.model.TableName;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one of our tables in the target holds.
 *
 * @param origin of the file set that it was loaded from; zero if it must be loaded again
 * @param fields in the table's order; none if they are unknown
 * @param changedBy the id of PostgreSQL's transaction that last changed its rows; zero if unknown
 * @param sourceName a new table of this name in the source inherits the table; null if none does
 * @param dropped whether it has the rows of a dropped table
 * @param withheld the grants that were revoked while nobody may read it
 * @param formerNames those that its table had in the source, and that no other has taken since
 */
record Holding(
    long tableId,
    int origin,
    int version,
    List<Field> fields,
    long changedBy,
    @Nullable TableName sourceName,
    boolean dropped,
    List<Grant> withheld,
    List<TableName> formerNames) {
  private static final long NO_TABLE = -1;

  static final Holding NOTHING =
      new Holding(NO_TABLE, 0, 0, List.of(), 0, null, false, List.of(), List.of());

  Holding filled(long id, int newOrigin, int newVersion, long transaction) {
    return new Holding(
        id, newOrigin, newVersion, fields, transaction, sourceName, dropped, withheld, formerNames);
  }

  /** Its rows can no longer be brought up to date. */
  Holding outdated() {
    return filled(tableId, 0, 0, changedBy);
  }

  /** Its rows belong to no table of the source. */
  Holding orphaned() {
    return filled(NO_TABLE, 0, 0, changedBy);
  }

  Holding withFields(List<Field> changed) {
    return new Holding(
        tableId, origin, version, changed, changedBy, sourceName, dropped, withheld, formerNames);
  }

  Holding standingFor(@Nullable TableName name, boolean isDropped) {
    return new Holding(
        tableId, origin, version, fields, changedBy, name, isDropped, withheld, formerNames);
  }

  Holding withholding(List<Grant> grants) {
    return new Holding(
        tableId, origin, version, fields, changedBy, sourceName, dropped, grants, formerNames);
  }

  Holding withFormerName(TableName name) {
    return withFormerNames(
        Stream.concat(formerNames.stream(), Stream.of(name)).distinct().toList());
  }

  Holding withFormerNames(List<TableName> names) {
    return new Holding(
        tableId, origin, version, fields, changedBy, sourceName, dropped, withheld, names);
  }
}
