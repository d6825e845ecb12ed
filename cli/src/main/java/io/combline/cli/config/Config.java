package io.combline.cli.config;

import io.combline.changes.TargetDefinition;
import io.combline.core.model.Renames;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TargetSettings;
import io.combline.engine.context.HistoryRules;
import io.combline.engine.context.LayoutRules;
import io.combline.engine.context.Policy;
import io.combline.engine.privacy.PrivateColumns;
import io.combline.hdfs.io.Kerberos;
import io.combline.hive.session.HiveSettings;
import io.combline.workflows.settings.MergeSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;

/**
 * Holds the settings of a config file.
 *
 * @param rules the rules of each source, by its name
 * @param cluster empty if a sandbox beside the file is to be used
 * @param valueFiles the files that values were read from. A password's file is not among them,
 *     since each connection reads it
 */
public record Config(
    Path file,
    List<SourceSettings> sources,
    Map<String, Rules> rules,
    List<Shards> shards,
    List<TargetDefinition> targets,
    Optional<ClusterSettings> cluster,
    Policy policy,
    MergeSettings merges,
    Monitoring monitoring,
    List<Path> valueFiles) {
  /** The rules that say how one source's tables are named and stored. */
  public record Rules(
      Renames renames, PrivateColumns privateColumns, HistoryRules history, LayoutRules layouts) {}

  /**
   * Says where the tables are stored, and which Hive reads them.
   *
   * @param hive empty for {@code hive: none}
   */
  public record ClusterSettings(
      String storage, Optional<HiveSettings> hive, Optional<Kerberos.Keytab> keytab) {}

  /**
   * The settings of the status page, the metrics and the health check.
   *
   * @param port empty to use the default port, or any free one if that is taken
   * @param maxLag the lag beyond which the health check fails
   */
  public record Monitoring(boolean enabled, String host, Optional<Integer> port, Duration maxLag) {}

  public static Config load(Path file, Map<String, String> environment) {
    return ConfigReader.read(file, environment);
  }

  public List<String> sourceNames() {
    return sources.stream().map(SourceSettings::name).toList();
  }

  public List<TargetSettings> targetSettings() {
    return targets.stream().map(TargetDefinition::settings).toList();
  }

  public List<String> targetNames() {
    return targetSettings().stream().map(TargetSettings::name).toList();
  }

  public boolean hasHive() {
    return cluster.filter(own -> own.hive().isEmpty()).isEmpty();
  }

  public SourceSettings source(String name) {
    return sources.get(sourceNames().indexOf(name));
  }

  public Rules rules(String source) {
    return Objects.requireNonNull(rules.get(source));
  }

  public Renames renames(String source) {
    return rules(source).renames();
  }

  /**
   * Describes which of a source's data is stored, and under which names. A command sends this text
   * to the owner, which compares it with its own. It holds no password.
   */
  public String selection(String source) {
    Renames renames = renames(source);
    return List.of(
            source(source).filter(),
            source(source).appendOnly(),
            source(source).queries(),
            source(source).queriesOnly(),
            new TreeMap<>(renames.schemas()),
            new TreeMap<>(renames.tables()),
            rules(source).privateColumns(),
            rules(source).history(),
            rules(source).layouts(),
            targetNames())
        .toString();
  }

  /**
   * Whether another config has this source too, with the same settings, so that its pipeline need
   * not restart.
   */
  public boolean hasSameSettingsFor(String name, Config other) {
    return other.sourceNames().contains(name)
        && pipelineSettings(name).equals(other.pipelineSettings(name));
  }

  private List<?> pipelineSettings(String name) {
    SourceSettings source = source(name);
    return List.of(
        source.url(),
        source.user(),
        source.password(),
        source.driver(),
        selection(name),
        targets,
        policy,
        merges);
  }

  public Path sandboxFolder() {
    return sandboxFolder(file);
  }

  public static Path sandboxFolder(Path file) {
    return file.toAbsolutePath().normalize().resolveSibling(".combline");
  }
}
