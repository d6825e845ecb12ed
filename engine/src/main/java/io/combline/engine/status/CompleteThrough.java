package io.combline.engine.status;

import io.combline.core.model.TargetMark;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Says how recent one table is in one place.
 *
 * @param target empty for the table's view, or for its files if there is no Hive
 * @param millis the table has every transaction before this time there; zero if that is unknown
 */
public record CompleteThrough(Status.Row table, Optional<String> target, long millis) {
  /** Returns the times of all tables in their views, and then in the targets that select them. */
  public static List<CompleteThrough> allOf(Status status) {
    List<CompleteThrough> all = new ArrayList<>();
    for (Status.Row row : status.tables()) {
      all.add(new CompleteThrough(row, Optional.empty(), row.completeThroughMillis()));
    }
    for (Map.Entry<String, TargetMark> target : status.targets().entrySet()) {
      for (Status.Row row : status.tablesOf(target.getKey())) {
        long millis = target.getValue().completeThroughMillis(row.id());
        all.add(new CompleteThrough(row, Optional.of(target.getKey()), millis));
      }
    }
    return all;
  }
}
