package io.combline.cli.config;

import io.combline.core.model.TableFilter;
import io.combline.core.model.TablePattern;
import io.combline.core.model.TargetSettings;
import io.combline.warehouse.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads the config's {@code targets}. */
final class TargetsReader {
  private TargetsReader() {}

  static List<TargetSettings> read(Section targets, Path file, Duration keepDropped) {
    return targets.keys().stream().map(name -> target(targets, name, file, keepDropped)).toList();
  }

  /** Reads only which tables each target selects. */
  static Map<String, TableFilter> filters(Section targets) {
    return targets.keys().stream()
        .collect(Collectors.toMap(name -> name, name -> filter(targets.section(name))));
  }

  private static TargetSettings target(
      Section targets, String name, Path file, Duration keepDropped) {
    if (!name.matches(NamingReader.DATABASE_NAME)) {
      throw targets.errorAt(
          name,
          "'" + name + "' cannot name a target, since it names a folder.",
          NamingReader.DATABASE_NAME_RULE);
    }
    Section target =
        targets
            .section(name)
            .allow(
                "url",
                "dialect",
                "user",
                "password",
                "driver",
                "interval",
                "keep",
                "tables",
                "exclude",
                "conflicts");
    Login login = Login.read(target, "jdbc:postgresql://dwh:5432/dwh", "etl");
    if (!target.has("dialect") && !Warehouse.showsDialect(login.url())) {
      throw target.errorAt(
          "dialect",
          "targets." + name + ".dialect is missing, and the url does not show it.",
          "Add `dialect:` with postgresql, greenplum, vertica, singlestore or mariadb.");
    }
    TargetSettings settings =
        new TargetSettings(
            name,
            login.url(),
            target.parsed("dialect", Warehouse::dialectName).orElse(""),
            login.user(),
            login.password(),
            target.list("driver", file.toAbsolutePath()::resolveSibling),
            target.parsed("interval", ConfigValues::positiveDuration).orElse(Duration.ofMinutes(1)),
            target.parsed("keep", ConfigValues::positiveDuration).orElse(Duration.ofDays(3)),
            filter(target),
            keepDropped,
            target
                .section("conflicts")
                .allow("keep")
                .parsed("keep", ConfigValues::positiveDuration)
                .orElse(TargetSettings.KEEP_CONFLICTS));
    if (settings.keep().compareTo(settings.interval()) <= 0) {
      throw target.errorAt(
          "interval",
          "the changes for " + name + " would be gone before its next batch.",
          "Make keep longer than interval.");
    }
    Warehouse.validate(settings);
    return settings;
  }

  private static TableFilter filter(Section target) {
    List<TablePattern> tables = target.list("tables", TablePattern::parse);
    if (tables.isEmpty() && target.has("tables")) {
      throw target.errorAt(
          "tables",
          "an empty list of tables would leave the target nothing.",
          "List patterns such as shop.orders, or remove the key to get every table.");
    }
    return new TableFilter(tables, target.list("exclude", TablePattern::parse));
  }
}
