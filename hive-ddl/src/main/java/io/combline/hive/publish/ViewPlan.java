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
 * Says when each live view changes, relative to the move of the cut.
 *
 * <p>A query fetches the cut and each view at different moments, and fails if they do not fit
 * together. This order lets it succeed if those moments are less than {@link CutClock#WAIT} apart.
 * The rule is that the definition in Hive must be right at every cut that such a query can meet.
 * Where neither the old nor the new definition is right at both cuts, a transition view stands in:
 * a definition that has both, and chooses by the cut.
 *
 * @param withdrawn views that are dropped before the move, since they would be wrong and no
 *     transition view can be built
 * @param early new definitions that are right at both cuts, and are installed a wait before the
 *     move
 * @param transitions installed a wait before the move, and replaced by the new definition a wait
 *     after it
 * @param created views that Hive lacks, which are made right after the move
 * @param dropped views that are no longer wanted, which go right after the move
 * @param late new definitions that are installed once the cut has been at their {@code validFrom}
 *     for a wait, since the old ones are right at both cuts
 * @param blocked names that someone else's table or view has
 * @param interrupted whether an earlier publish stopped halfway. A view that it left, such as a
 *     transition view, may be needed until the old cut has been visible for a wait
 */
record ViewPlan(
    List<ViewName> withdrawn,
    List<LiveView> early,
    List<Transition> transitions,
    List<LiveView> created,
    List<ViewName> dropped,
    List<LiveView> late,
    List<ViewName> blocked,
    boolean interrupted) {
  /** One name's definition at the old cut, and its definition at the new one. */
  record Transition(LiveView from, LiveView to) {}

  /**
   * Plans a publish.
   *
   * @param shown what Hive should hold at the old cut, if that is known
   * @param installed the fingerprints of our views in Hive
   * @param foreign the names that are someone else's
   * @param hasBeenVisible whether the cut has been at or past a seqno for a wait
   */
  static ViewPlan of(
      long oldSeqno,
      @Nullable DesiredCatalog shown,
      DesiredCatalog wanted,
      Map<ViewName, String> installed,
      Set<ViewName> foreign,
      LongPredicate hasBeenVisible) {
    Planner planner = new Planner(oldSeqno, wanted.seqno(), hasBeenVisible);
    for (LiveView view : wanted.views().values()) {
      String fingerprint = installed.get(view.name());
      if (view.fingerprint().equals(fingerprint)) {
        continue;
      }
      if (foreign.contains(view.name())) {
        planner.blocked.add(view.name());
      } else if (fingerprint == null) {
        planner.created.add(view);
      } else {
        planner.replace(shown == null ? null : shown.views().get(view.name()), fingerprint, view);
      }
    }
    installed.keySet().stream().filter(name -> !wanted.has(name)).forEach(planner::remove);
    return planner.plan();
  }

  boolean changesViewsBeforeCut() {
    return !withdrawn.isEmpty() || !early.isEmpty() || !transitions.isEmpty();
  }

  boolean changesViewsAfterCut() {
    return !transitions.isEmpty() || !created.isEmpty() || !dropped.isEmpty() || !late.isEmpty();
  }

  /** Sorts the views into the plan's lists. */
  private static final class Planner {
    private final long oldSeqno;
    private final long newSeqno;
    private final LongPredicate hasBeenVisible;
    private final List<ViewName> withdrawn = new ArrayList<>();
    private final List<LiveView> early = new ArrayList<>();
    private final List<Transition> transitions = new ArrayList<>();
    private final List<LiveView> created = new ArrayList<>();
    private final List<ViewName> dropped = new ArrayList<>();
    private final List<LiveView> late = new ArrayList<>();
    private final List<ViewName> blocked = new ArrayList<>();
    private boolean interrupted;

    Planner(long oldSeqno, long newSeqno, LongPredicate hasBeenVisible) {
      this.oldSeqno = oldSeqno;
      this.newSeqno = newSeqno;
      this.hasBeenVisible = hasBeenVisible;
    }

    ViewPlan plan() {
      return new ViewPlan(
          withdrawn, early, transitions, created, dropped, late, blocked, interrupted);
    }

    /** A view that is found without a cut may be an earlier storage's, so it must go first. */
    void remove(ViewName name) {
      (oldSeqno == Cut.NONE ? withdrawn : dropped).add(name);
    }

    /**
     * Plans the replacement of a view that Hive has.
     *
     * @param before the definition that belongs to the old cut, if that is known
     * @param installed the fingerprint of the definition that Hive really has
     */
    void replace(@Nullable LiveView before, String installed, LiveView after) {
      boolean intact = before != null && installed.equals(before.fingerprint());
      if (after.failing()) {
        // A view that fails every query is wrong at no cut.
        early.add(after);
      } else if (oldSeqno == newSeqno) {
        // The cut stays where it is, so there is no need for a transition view.
        interrupted |= !intact;
        late.add(after);
      } else if (before == null) {
        withdrawn.add(after.name());
        created.add(after);
      } else {
        interrupted |= !intact;
        replaceAcrossMove(before, intact, after);
      }
    }

    private void replaceAcrossMove(LiveView before, boolean intact, LiveView after) {
      if (before.failing() || (intact && isRightAtNewCut(before, after))) {
        late.add(after);
      } else if (isRightAtOldCut(before, after)) {
        early.add(after);
      } else {
        transitions.add(new Transition(before, after));
      }
    }

    /** Whether the old definition may stay in Hive while the cut moves. */
    private boolean isRightAtNewCut(LiveView before, LiveView after) {
      if (before.reads(after)) {
        // A merge past the old cut may have consumed segments that Hive was never told of. The old
        // definition would miss their lines.
        return after.validFrom() <= oldSeqno
            || before.fileSet().mergedSegment() == after.fileSet().mergedSegment();
      }
      // A stale table that has been copied again may show its last right state a little longer.
      // It must not do so at a cut that has changes from after the copy.
      boolean recopied =
          before.tableId() == after.tableId()
              && before.fileSet().origin() != after.fileSet().origin();
      return recopied
          && !before.current()
          && (after.validFrom() >= newSeqno || after.fileSet().segments().isEmpty());
    }

    /**
     * Whether the new definition may be installed before the cut moves. If it reads newer files, no
     * running query may still hold a cut from before they were valid.
     */
    private boolean isRightAtOldCut(LiveView before, LiveView after) {
      boolean sameFiles =
          before.validFrom() == after.validFrom()
              && before.fileSet().origin() == after.fileSet().origin();
      return before.tableId() == after.tableId()
          && after.validFrom() <= oldSeqno
          && (sameFiles || hasBeenVisible.test(after.validFrom()));
    }
  }
}
