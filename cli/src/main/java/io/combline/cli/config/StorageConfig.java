package io.combline.cli.config;

import io.combline.core.model.TableFilter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The part of a config that is needed to watch the storage. No other value is read, so the URLs and
 * secrets of the sources, the targets and Hive need not be set.
 *
 * @param targets the tables that each target selects, by its name
 * @param cluster empty if a sandbox beside the file is to be used. It never has Hive's settings
 */
public record StorageConfig(
    List<String> sourceNames,
    Map<String, TableFilter> targets,
    Optional<Config.ClusterSettings> cluster) {
  public static StorageConfig load(Path file, Map<String, String> environment) {
    return ConfigReader.readStorage(file, environment);
  }
}
