package io.combline.hive.publish;

import io.combline.hive.catalog.ViewName;
import io.combline.hive.views.DesiredCatalog;
import io.combline.hive.views.LiveView;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * When each view changes, relative to the move of the cut. A query fetches the cut and each view at
 * different moments, and fails if they do not fit. This order lets it succeed if they are close.
 *
 * @param withdrawn dropped before the move, since they would be wrong and nothing can stand in
 * @param early right at both cuts, and installed a wait before the move
 * @param bridges installed a wait before the move, and replaced a wait after it
 * @param created new names, made right after the move
 * @param dropped names that go right after the move
 * @param late installed once the cut has been at their {@code validFrom} for a wait
 * @param blocked names that someone else's table or view has
 * @param interrupted whether some view is not the one that belongs to the old cut, and may be
 *     needed as it is until that cut has stood for a wait
 */
record ViewPlan(
    List<ViewName> withdrawn,
    List<LiveView> early,
    List<Bridge> bridges,
    List<LiveView> created,
    List<ViewName> dropped,
    List<LiveView> late,
    List<ViewName> blocked,
    boolean interrupted) {
  /** One name's definition at the old cut, and at the new. */
  record Bridge(LiveView from, LiveView to) {}

  private enum Timing {
    EARLY,
    BRIDGE,
    LATE
  }

  /**
   * Plans a publish.
   *
   * @param shown the layout at the old cut, if it is known
   * @param installed the fingerprints of our views in Hive
   * @param hasBeenVisibleFor whether the cut has been at or past a seqno for a wait
   */
  static ViewPlan of(
      long oldSeqno,
      @Nullable DesiredCatalog shown,
      DesiredCatalog wanted,
      Map<ViewName, String> installed,
      Set<ViewName> foreign,
      LongPredicate hasBeenVisibleFor) {
    List<ViewName> withdrawn = new ArrayList<>();
    List<LiveView> early = new ArrayList<>();
    List<Bridge> bridges = new ArrayList<>();
    List<LiveView> created = new ArrayList<>();
    List<LiveView> late = new ArrayList<>();
    List<ViewName> blocked = new ArrayList<>();
    boolean interrupted = false;
    for (LiveView view : wanted.views().values()) {
      String fingerprint = installed.get(view.name());
      if (view.fingerprint().equals(fingerprint)) {
        continue;
      }
      LiveView before = shown == null ? null : shown.views().get(view.name());
      if (foreign.contains(view.name())) {
        blocked.add(view.name());
      } else if (fingerprint == null) {
        created.add(view);
      } else if (view.failing()) {
        early.add(view);
      } else if (oldSeqno == wanted.seqno()) {
        interrupted |= before == null || !fingerprint.equals(before.fingerprint());
        late.add(view);
      } else if (before == null) {
        withdrawn.add(view.name());
        created.add(view);
      } else {
        boolean intact = fingerprint.equals(before.fingerprint());
        interrupted |= !intact;
        switch (timing(before, intact, view, oldSeqno, wanted.seqno(), hasBeenVisibleFor)) {
          case EARLY -> early.add(view);
          case BRIDGE -> bridges.add(new Bridge(before, view));
          case LATE -> late.add(view);
        }
      }
    }
    List<ViewName> unwanted =
        installed.keySet().stream().filter(name -> !wanted.has(name)).toList();
    if (oldSeqno == Cut.NONE) {
      withdrawn.addAll(unwanted);
      unwanted = List.of();
    }
    return new ViewPlan(withdrawn, early, bridges, created, unwanted, late, blocked, interrupted);
  }

  private static Timing timing(
      LiveView before,
      boolean intact,
      LiveView after,
      long oldSeqno,
      long newSeqno,
      LongPredicate hasBeenVisibleFor) {
    if (before.failing() || (intact && holdsAtNewCut(before, after, oldSeqno, newSeqno))) {
      return Timing.LATE;
    }
    boolean sameFiles =
        before.validFrom() == after.validFrom()
            && before.fileSet().origin() == after.fileSet().origin();
    boolean rightAtOldCut =
        before.tableId() == after.tableId()
            && after.validFrom() <= oldSeqno
            && (sameFiles || hasBeenVisibleFor.test(after.validFrom()));
    return rightAtOldCut ? Timing.EARLY : Timing.BRIDGE;
  }

  private static boolean holdsAtNewCut(
      LiveView before, LiveView after, long oldSeqno, long newSeqno) {
    if (before.reads(after)) {
      // A merge past the old cut may have taken segments that Hive was never told of.
      return after.validFrom() <= oldSeqno
          || before.fileSet().mergedSegment() == after.fileSet().mergedSegment();
    }
    // A stale table may stay at its last right state a little longer, but not miss a change.
    boolean recopied =
        before.tableId() == after.tableId()
            && before.fileSet().origin() != after.fileSet().origin();
    return recopied
        && !before.current()
        && (after.validFrom() >= newSeqno || after.fileSet().segments().isEmpty());
  }

  boolean changesViewsBeforeCut() {
    return !withdrawn.isEmpty() || !early.isEmpty() || !bridges.isEmpty();
  }

  boolean changesViewsAfterCut() {
    return !bridges.isEmpty() || !created.isEmpty() || !dropped.isEmpty() || !late.isEmpty();
  }
}
