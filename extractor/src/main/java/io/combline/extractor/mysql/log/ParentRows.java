package io.combline.extractor.mysql.log;

import io.combline.core.cascade.CascadePath;
import io.combline.core.cascade.Overlaps;
import io.combline.core.cascade.Reference;
import io.combline.core.cascade.RowEdit;
import io.combline.core.model.TableName;
import io.combline.extractor.mysql.event.LoggedColumn;
import io.combline.extractor.mysql.event.TableMap;
import io.combline.extractor.mysql.follow.Cascades;
import io.combline.extractor.mysql.value.Charsets;
import java.util.List;
import java.util.Optional;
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

  /** This is null unless the table is system-versioned. */
  private final @Nullable RowVersions versions;

  /** Whether the table may be system-versioned, and the catalog no longer says. */
  private final boolean versionsUnknown;

  private @Nullable Overlaps ofDeletes;
  private @Nullable Overlaps ofUpdates;

  /**
   * @param map null if the log has a column of an unknown type
   */
  ParentRows(TableName name, @Nullable TableMap map, MappedTable.Context context) {
    List<LoggedColumn> logged = map == null ? List.of() : map.columns();
    Charsets charsets = context.charsets();
    Optional<String> rowEnd =
        context.mariaDb() && map != null && RowVersions.mayBeIn(map)
            ? context.cascades().rowEnd(name)
            : Optional.of("");
    int end =
        rowEnd
            .filter(one -> !one.isEmpty())
            .map(one -> ReferencedColumns.find(logged, one))
            .orElse(-1);
    this.versions = end < 0 ? null : new RowVersions(end);
    this.versionsUnknown = end < 0 && !rowEnd.equals(Optional.of(""));
    this.name = name;
    this.cascades = context.cascades();
    List<ReferencedColumns> all =
        cascades.referencesTo(name).stream()
            .map(reference -> new ReferencedColumns(reference, logged, cascades, charsets))
            .toList();
    this.onDelete = all.stream().filter(one -> one.reference().key().changesOnDelete()).toList();
    this.onUpdate = all.stream().filter(one -> one.reference().key().changesOnUpdate()).toList();
  }

  private List<ReferencedColumns> watched(boolean deletes) {
    return deletes ? onDelete : onUpdate;
  }

  /**
   * Returns whether the rows of a delete or update must be read for their cascades. If it is not
   * known what they mean, the children are given up here instead.
   */
  boolean beginRows(boolean deletes) {
    if (versionsUnknown) {
      cascades.deleted(name);
      cascades.updated(name, column -> true);
    }
    return !versionsUnknown && (!watched(deletes).isEmpty() || isVersioned());
  }

  /** Whether an update in the log may be a delete. */
  boolean isVersioned() {
    return versions != null;
  }

  /** Returns an after image, or null if the update has only ended the row's version. */
  private @Nullable RowImage unlessEnded(@Nullable RowImage after) {
    return versions != null && after != null && versions.hasEnded(after) ? null : after;
  }

  /** Whether this row's change cascades, or may do so. */
  boolean cascades(RowImage before, @Nullable RowImage logged) {
    if (versions != null && versions.hasEnded(before)) {
      return false;
    }
    RowImage after = unlessEnded(logged);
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
    cascades.apply(name, own.deletes(), own.on(CascadePath.start(expect(own.deletes()))));
  }

  /** Has the cascades of a row carried out. Its own change must have been given to the sink. */
  void cascade(RowImage before, @Nullable RowImage logged) {
    RowImage after = unlessEnded(logged);
    boolean deletes = after == null;
    CascadePath start = CascadePath.start(expect(deletes));
    for (ReferencedColumns columns : watched(deletes)) {
      if (fires(columns, before, after)) {
        cascade(columns, before, after, start);
      }
    }
  }

  private void cascade(
      ReferencedColumns columns,
      RowImage before,
      @Nullable RowImage after,
      @Nullable CascadePath start) {
    boolean deletes = after == null;
    Reference reference = columns.reference();
    String obstacle = reference.obstacle(deletes).orElse(null);
    if (obstacle != null) {
      cascades.blocked(reference, deletes, obstacle, expect(deletes));
    } else if (columns.areAbsentFrom(before)) {
      cascades.blocked(
          reference,
          deletes,
          "the log has only part of the parent's row, which is not followed",
          expect(deletes));
    } else {
      reference
          .edit(
              columns.decode(before, before), after == null ? null : columns.decode(after, before))
          .map(edit -> start == null ? edit : edit.on(start.then(0, reference)))
          .ifPresent(edit -> cascades.apply(name, deletes, edit));
    }
  }

  private Overlaps expect(boolean deletes) {
    if (deletes) {
      ofDeletes = ofDeletes == null ? cascades.expect(name, true) : ofDeletes;
      return ofDeletes;
    }
    ofUpdates = ofUpdates == null ? cascades.expect(name, false) : ofUpdates;
    return ofUpdates;
  }
}
