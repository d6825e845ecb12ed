package io.combline.cli.config;

import io.combline.core.model.TargetSettings;
import io.combline.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Reads the config's {@code targets}. */
final class TargetsReader {
  private TargetsReader() {}

  static List<TargetSettings> read(Section targets, Path file) {
    return targets.keys().stream().map(name -> target(targets, name, file)).toList();
  }

  private static TargetSettings target(Section targets, String name, Path file) {
    if (!name.matches(NamingReader.DATABASE_NAME)) {
      throw targets.errorAt(
          name,
          "'" + name + "' cannot name a target, since it names a folder.",
          NamingReader.DATABASE_NAME_RULE);
    }
    Section target =
        targets
            .section(name)
            .allow("url", "dialect", "user", "password", "driver", "interval", "keep");
    target.required("dialect", "postgresql");
    Login login = Login.read(target, "jdbc:postgresql://dwh:5432/dwh", "etl");
    TargetSettings settings =
        new TargetSettings(
            name,
            login.url(),
            target.parsed("dialect", Warehouse::dialectName).orElseThrow(),
            login.user(),
            login.password(),
            target.list("driver", file.toAbsolutePath()::resolveSibling),
            target.parsed("interval", ConfigValues::positiveDuration).orElse(Duration.ofMinutes(1)),
            target.parsed("keep", ConfigValues::positiveDuration).orElse(Duration.ofDays(3)));
    if (settings.keep().compareTo(settings.interval()) <= 0) {
      throw target.errorAt(
          "interval",
          "the changes for " + name + " would be gone before its next batch.",
          "Make keep longer than interval.");
    }
    Warehouse.validate(settings);
    return settings;
  }
}
