package io.combline.core.merge;

import io.combline.core.ComblineException;
import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.spi.Compactions;
import io.combline.core.spi.TableMerger;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Writes and commits a merge in this process.
 *
 * @param afterRow may throw to give up
 */
public record LocalMerge(TableMerger merger, Compactions compactions, Runnable afterRow) {
  /** Returns a line that reports the merge, or nothing if the plan was overtaken. */
  public Optional<String> run(MergePlan wholeBase) throws InterruptedException {
    if (compactions.stillValid(List.of(wholeBase)).isEmpty()) {
      return Optional.empty();
    }
    List<Folder> outputs = new ArrayList<>();
    try {
      TableMerger.Merged merged =
          merger.merge(wholeBase, () -> nextOutput(wholeBase, outputs), afterRow);
      return compactions
          .commitMerge(
              wholeBase.narrowed(merged.replaced(), wholeBase.newPart(), List.of()),
              merged.written())
          .map(wholeBase::report);
    } finally {
      compactions.discard(outputs);
    }
  }

  /** Returns the failure with which a merge gives up when its owner stops. */
  public static ComblineException cancellation() {
    return ComblineException.outside(
        "The merge was cancelled, because Combline is stopping.", null);
  }

  private Folder nextOutput(MergePlan plan, List<Folder> outputs) {
    long id = outputs.isEmpty() ? plan.newPart() : compactions.newPartIds(1);
    Folder part = Folder.part(plan.tableId(), plan.input().newest().number(), id);
    outputs.add(part);
    return part;
  }
}
