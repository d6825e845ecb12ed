package io.combline.core.spi;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.History;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/**
 * Lets {@link Maintenance} plan and commit its rewrites of tables and histories. Each method hands
 * its work to the owner's thread, so none may be called on that thread.
 */
public interface Compactions {
  /** Holds some histories as of a published commit. Their segments take no more lines. */
  record HistoryRound(long commit, long seqno, List<History> histories) {}

  SourceState committedState();

  /** The state that the next commit would have now. */
  SourceState pendingState() throws InterruptedException;

  Optional<History> pendingHistory(long id) throws InterruptedException;

  /** Returns once readers see everything that was pending at the call. */
  void awaitPublished() throws InterruptedException;

  /** Whether some target still needs the lines of a served table's old versions. */
  boolean isAwaitedByTarget(Table table);

  /** Reserves that many part ids in a row, and returns the first. */
  long newPartIds(int count);

  /**
   * Closes the segments of the chosen tables that have something to merge, and plans a merge of
   * each table's whole base. The tables that have waited longest come first.
   */
  List<MergePlan> planMerges(Predicate<Table> chosen, int most) throws InterruptedException;

  /** Returns the plans that no other merge, copy or TRUNCATE has overtaken. */
  List<MergePlan> stillValid(List<MergePlan> plans) throws InterruptedException;

  /**
   * Replaces a plan's input by the parts that were written for it, in the next commit.
   *
   * @return the table; empty if the plan was overtaken, in which case the parts are discarded
   */
  Optional<Table> commitMerge(MergePlan plan, List<Part> written) throws InterruptedException;

  /** Retires those of these parts that the state does not list. It does not wait. */
  void discard(List<Folder> parts);

  /** Closes the segments that the chosen histories have yet to compact, and publishes that. */
  HistoryRound closeHistorySegments(Predicate<History> chosen) throws InterruptedException;

  /**
   * Changes a history in the next commit, if it still exists.
   *
   * @param written new parts, which are discarded unless the changed history lists them
   */
  void updateHistory(long id, List<Folder> written, UnaryOperator<History> change)
      throws InterruptedException;

  /** Has the status show that a job fails and will be tried again, until it has recovered. */
  void failed(String job, ComblineException failure);

  void recovered(String job);

  /** Deletes a history if it had ended by a seqno, and returns it in that case. */
  Optional<History> removeHistoryEndedBy(long id, long seqno) throws InterruptedException;
}
