package io.combline.engine.context;

import io.combline.core.model.Renames;
import io.combline.core.spi.Progress;
import io.combline.core.spi.QueryEngine;
import io.combline.core.spi.Source;
import io.combline.core.spi.SourceStorage;
import io.combline.core.spi.TableMerger;
import io.combline.core.spi.Target;
import io.combline.core.util.Clock;
import io.combline.engine.privacy.PrivateColumns;
import io.combline.engine.task.Retry;
import io.combline.engine.task.SourceMetrics;
import io.combline.engine.task.TaskScheduler;
import java.util.List;
import java.util.Optional;

/**
 * Everything that the engine is given for one source.
 *
 * @param selection a text that differs between configs which choose other tables, columns, names,
 *     histories or targets
 * @param queryEngine Hive; empty if only the targets read the commits
 * @param merger merges the tables if there is no Hive
 */
public record SourceContext(
    String name,
    Source source,
    String selection,
    Renames renames,
    PrivateColumns privateColumns,
    HistoryRules history,
    LayoutRules layouts,
    SourceStorage storage,
    Optional<QueryEngine> queryEngine,
    TableMerger merger,
    List<Target> targets,
    Policy policy,
    Progress progress,
    SourceMetrics metrics,
    TaskScheduler scheduler) {
  public Clock clock() {
    return scheduler.clock();
  }

  public List<String> targetNames() {
    return targets.stream().map(target -> target.settings().name()).toList();
  }

  /**
   * @param job names it in the log, such as "reading the source"
   */
  public Retry newRetry(String job) {
    return new Retry(name, job, metrics, scheduler);
  }
}
