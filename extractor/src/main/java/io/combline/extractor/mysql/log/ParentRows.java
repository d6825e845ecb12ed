package io.combline.extractor.mysql.log;

import io.combline.core.cascade.Reference;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.TableName;
import io.combline.extractor.mysql.event.FieldType;
import io.combline.extractor.mysql.event.LoggedColumn;
import io.combline.extractor.mysql.event.TableMap;
import io.combline.extractor.mysql.follow.Cascades;
import io.combline.extractor.mysql.value.Charsets;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Starts the cascades of one table's deleted or updated rows. It is valid until the followed tables
 * change. In each method, a row without an after image was deleted.
 */
final class ParentRows {
  private final TableName name;
  private final Cascades cascades;
  private final List<ReferencedColumns> onDelete;
  private final List<ReferencedColumns> onUpdate;
  private final boolean mayBeVersioned;
  private boolean expectsDeletes;
  private boolean expectsUpdates;

  /**
   * @param map null if the log has a column of an unknown type
   */
  ParentRows(TableName name, @Nullable TableMap map, MappedTable.Context context) {
    List<LoggedColumn> logged = map == null ? List.of() : map.columns();
    Charsets charsets = context.charsets();
    this.mayBeVersioned =
        context.mariaDb()
            && map != null
            && looksVersioned(map)
            && context.cascades().mayBeVersioned(name);
    this.name = name;
    this.cascades = context.cascades();
    List<ReferencedColumns> all =
        cascades.referencesTo(name).stream()
            .map(reference -> new ReferencedColumns(reference, logged, cascades, charsets))
            .toList();
    this.onDelete = all.stream().filter(one -> one.reference().key().changesOnDelete()).toList();
    this.onUpdate = all.stream().filter(one -> one.reference().key().changesOnUpdate()).toList();
  }

  /** A system-versioned table has two more columns, of which the second is part of each key. */
  private static boolean looksVersioned(TableMap map) {
    List<Integer> times =
        IntStream.range(0, map.columns().size())
            .filter(i -> map.columns().get(i).type() == FieldType.TIMESTAMP)
            .filter(i -> map.columns().get(i).length() == 6 && !map.columns().get(i).nullable())
            .boxed()
            .toList();
    return times.size() >= 2 && (map.key().isEmpty() || !Collections.disjoint(map.key(), times));
  }

  private List<ReferencedColumns> watched(boolean deletes) {
    return deletes ? onDelete : onUpdate;
  }

  /**
   * Returns whether the rows of a delete or update must be read for their cascades. A
   * system-versioned table has a delete logged as an update, and the purge of an old version as a
   * delete. So its children are given up here instead.
   */
  boolean beginRows(boolean deletes) {
    if (mayBeVersioned) {
      cascades.deleted(name);
      cascades.updated(name, column -> true);
    }
    return !mayBeVersioned && !watched(deletes).isEmpty();
  }

  /** Whether this row's change cascades, or may do so. */
  boolean cascades(RowImage before, @Nullable RowImage after) {
    for (ReferencedColumns columns : watched(after == null)) {
      if (fires(columns, before, after)) {
        return true;
      }
    }
    return false;
  }

  private static boolean fires(
      ReferencedColumns columns, RowImage before, @Nullable RowImage after) {
    return after == null || columns.mayHaveChanged(before, after);
  }

  /** Whether the log lacks an old value that a cascade needs. */
  boolean lacksOldValues(RowImage before, @Nullable RowImage after) {
    return !before.isComplete()
        && watched(after == null).stream()
            .anyMatch(columns -> fires(columns, before, after) && columns.areAbsentFrom(before));
  }

  /** Has the copy carry out a row's own change as well as its cascades. */
  void apply(RowEdit own) {
    expect(own.deletes());
    cascades.apply(name, own.deletes(), own);
  }

  /** Has the cascades of a row carried out. Its own change must have been given to the sink. */
  void cascade(RowImage before, @Nullable RowImage after) {
    boolean deletes = after == null;
    expect(deletes);
    for (ReferencedColumns columns : watched(deletes)) {
      if (fires(columns, before, after)) {
        cascade(columns, before, after);
      }
    }
  }

  private void cascade(ReferencedColumns columns, RowImage before, @Nullable RowImage after) {
    boolean deletes = after == null;
    Reference reference = columns.reference();
    String obstacle = reference.obstacle(deletes).orElse(null);
    if (obstacle != null) {
      cascades.blocked(reference, deletes, obstacle);
    } else if (columns.areAbsentFrom(before)) {
      cascades.blocked(
          reference, deletes, "the log has only part of the parent's row, which is not followed");
    } else {
      reference
          .edit(
              columns.decode(before, before), after == null ? null : columns.decode(after, before))
          .ifPresent(edit -> cascades.apply(name, deletes, edit));
    }
  }

  private void expect(boolean deletes) {
    if (deletes ? !expectsDeletes : !expectsUpdates) {
      expectsDeletes |= deletes;
      expectsUpdates |= !deletes;
      cascades.expect(name, deletes);
    }
  }
}
