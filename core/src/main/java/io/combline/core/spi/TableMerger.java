package io.combline.core.spi;

import io.combline.core.model.Folder;
import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import java.util.List;
import java.util.function.Supplier;

/**
 * Writes a merge's new parts in this process, for a small table or a source without a {@link
 * QueryEngine}.
 */
public interface TableMerger {
  /**
   * The outcome of a merge, which has yet to be committed.
   *
   * @param replaced the parts that were rewritten. No other part has a key that the lines change
   */
  record Merged(List<Part> replaced, List<Part> written) {}

  /**
   * Folds a plan's staged lines into the parts that they touch.
   *
   * @param newParts gives the folder of each part that is to be written
   * @param afterRow may throw to give up
   * @throws DamagedFileException if a file of the input is not as it was committed
   */
  Merged merge(MergePlan wholeBase, Supplier<Folder> newParts, Runnable afterRow);
}
