package io.combline.workflows;

import io.combline.core.model.Renames;
import io.combline.core.spi.Progress;
import io.combline.core.spi.Source;
import io.combline.core.spi.Target;
import io.combline.hdfs.io.SourceFolder;
import io.combline.hive.session.HiveSettings;
import io.combline.workflows.history.HistoryRules;
import io.combline.workflows.privacy.PrivateColumns;
import java.util.List;
import java.util.Optional;

/**
 * Everything that the jobs of one source work with.
 *
 * @param selection differs between configs that choose other tables, columns, names, histories or
 *     targets
 * @param hive empty if only the targets are fed
 */
public record Setup(
    String name,
    Source source,
    String selection,
    Renames renames,
    PrivateColumns privateColumns,
    HistoryRules history,
    SourceFolder folder,
    Optional<HiveSettings> hive,
    List<Target> targets,
    Policy policy,
    Progress progress,
    Tally tally) {
  public HiveSettings requireHive() {
    return hive.orElseThrow();
  }

  public List<String> targetNames() {
    return targets.stream().map(target -> target.settings().name()).toList();
  }

  /**
   * @param job such as "reading the source"
   */
  public Retry retry(String job) {
    return new Retry(name, job, tally);
  }
}
