package io.combline.workflows;

import io.combline.workflows.state.Draft;
import io.combline.workflows.state.TableEdits;
import java.util.concurrent.atomic.AtomicLong;

/** What the jobs of one owner share. */
public record Workbench(
    Setup setup, Loop loop, Draft draft, TableEdits edits, AtomicLong lastPartId) {
  private static final long PARTS_PER_COMMIT = 1_000_000;

  static Workbench of(Setup setup, Draft draft) {
    return new Workbench(
        setup,
        new Loop(setup.name()),
        draft,
        new TableEdits(setup, draft),
        new AtomicLong(draft.nextCommit() * PARTS_PER_COMMIT));
  }

  /** Ids start from the owner's first commit, so that no two owners ever write to one folder. */
  public long newPartId() {
    return newPartIds(1);
  }

  /** Gives the first of some ids in a row. */
  public long newPartIds(int count) {
    return lastPartId.getAndAdd(count) + 1;
  }
}
