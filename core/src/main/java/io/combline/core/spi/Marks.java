package io.combline.core.spi;

import io.combline.core.model.PublishedMark;
import io.combline.core.model.TargetMark;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Stores what the owner has last seen of a source's views and targets, so that the status can show
 * it.
 */
public interface Marks {
  PublishedMark published();

  void savePublished(PublishedMark mark);

  /** Returns, by table id, why the views had to leave a table out. */
  Map<Long, String> refusals();

  void saveRefusals(Map<Long, String> causes);

  Optional<TargetMark> target(String name);

  void saveTarget(String name, TargetMark mark);

  void deleteTargetsExcept(List<String> names);

  MergeFailures mergeFailures();

  HourFlags hourFlags();
}
