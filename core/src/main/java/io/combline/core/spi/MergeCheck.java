package io.combline.core.spi;

import io.combline.core.model.MergePlan;
import io.combline.core.model.Part;
import java.util.List;

/** Checks the parts that a merge wrote, before they are committed. */
public interface MergeCheck {
  /**
   * Throws unless the written parts hold exactly the rows that the plan's input makes.
   *
   * @throws DamagedFileException if a file of the input is not as it was committed
   */
  void require(MergePlan plan, List<Part> written);
}
