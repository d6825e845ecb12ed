package io.combline.core.spi;

import io.combline.core.model.MergeFailure;
import io.combline.core.model.SourceState;
import java.util.Map;
import java.util.stream.Collectors;

/** Stores why each table's last merge failed. */
public interface MergeFailures {
  /** Returns the failures by table id. */
  Map<Long, MergeFailure> all();

  void put(long tableId, MergeFailure failure);

  void remove(long tableId);

  /** Returns, by table id, the causes of the failures that still matter in that state. */
  default Map<Long, String> causes(SourceState state) {
    return all().entrySet().stream()
        .filter(entry -> state.table(entry.getKey()).filter(entry.getValue()::concerns).isPresent())
        .collect(Collectors.toMap(Map.Entry::getKey, entry -> entry.getValue().cause()));
  }
}
