package io.combline.cli.config;

import io.combline.core.model.Renames;
import io.combline.core.model.SourceSettings;
import io.combline.core.model.TargetSettings;
import io.combline.engine.context.HistoryRules;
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
 * What a config file says.
 *
 * @param rules by source
 * @param cluster empty to use a sandbox beside the file
 */
public record Config(
    Path file,
    List<SourceSettings> sources,
    Map<String, Rules> rules,
    List<Shards> shards,
    List<TargetSettings> targets,
    Optional<Cluster> cluster,
    Policy policy,
    MergeSettings merges,
    Monitoring monitoring) {
  /** What becomes of one source's tables. */
  public record Rules(Renames renames, PrivateColumns privateColumns, HistoryRules history) {}

  /**
   * Where the copies live.
   *
   * @param hive empty for {@code hive: none}
   */
  public record Cluster(
      String storage, Optional<HiveSettings> hive, Optional<Kerberos.Keytab> keytab) {}

  /**
   * @param port empty for the usual one, or any if that is taken
   * @param maxLag the health check fails beyond it
   */
  public record Monitoring(boolean enabled, String host, Optional<Integer> port, Duration maxLag) {}

  public static Config load(Path file, Map<String, String> environment) {
    return ConfigReader.read(file, environment);
  }

  public List<String> sourceNames() {
    return sources.stream().map(SourceSettings::name).toList();
  }

  public List<String> targetNames() {
    return targets.stream().map(TargetSettings::name).toList();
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

  /** What a source's config has stored, and under which names. It holds no password. */
  public String selection(String source) {
    Renames renames = renames(source);
    return List.of(
            source(source).filter(),
            source(source).queries(),
            source(source).queriesOnly(),
            new TreeMap<>(renames.schemas()),
            new TreeMap<>(renames.tables()),
            rules(source).privateColumns(),
            rules(source).history(),
            targetNames())
        .toString();
  }

  /** Whether another config has the same source, to be followed in the same way. */
  public boolean agreesOn(String name, Config other) {
    return other.sourceNames().contains(name) && essence(name).equals(other.essence(name));
  }

  private List<?> essence(String name) {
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
