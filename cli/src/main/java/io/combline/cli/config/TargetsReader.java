package io.combline.cli.config;

import io.combline.changes.TargetDefinition;
import io.combline.core.ComblineException;
import io.combline.core.model.TableFilter;
import io.combline.core.model.TablePattern;
import io.combline.core.model.TargetSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the config's {@code targets}. */
final class TargetsReader {
  /** The first is the default. */
  private static final List<TargetType> TYPES =
      List.of(
          new JdbcTargetType(),
          new IcebergTargetType(),
          new KuduTargetType(),
          new ScriptTargetType());

  private static final List<String> COMMON_KEYS =
      List.of("type", "interval", "keep", "tables", "exclude");

  private TargetsReader() {}

  static List<TargetDefinition> read(Section targets, Path file, Duration keepDropped) {
    return targets.keys().stream().map(name -> target(targets, name, file, keepDropped)).toList();
  }

  /** Reads only which tables each target selects. */
  static Map<String, TableFilter> filters(Section targets) {
    return targets.keys().stream()
        .collect(Collectors.toMap(name -> name, name -> filter(targets.section(name))));
  }

  private static TargetDefinition target(
      Section targets, String name, Path file, Duration keepDropped) {
    if (!name.matches(NamingReader.DATABASE_NAME)) {
      throw targets.errorAt(
          name,
          "'" + name + "' cannot name a target, since it names a folder.",
          NamingReader.DATABASE_NAME_RULE);
    }
    Section target = targets.section(name);
    TargetType type = target.parsed("type", TargetsReader::type).orElse(TYPES.get(0));
    target.allow(Stream.concat(type.keys().stream(), COMMON_KEYS.stream()).toArray(String[]::new));
    TargetSettings settings =
        new TargetSettings(
            name,
            target.parsed("interval", ConfigValues::positiveDuration).orElse(Duration.ofMinutes(1)),
            target.parsed("keep", ConfigValues::positiveDuration).orElse(Duration.ofDays(3)),
            filter(target),
            keepDropped);
    if (settings.keep().compareTo(settings.interval()) <= 0) {
      throw target.errorAt(
          "interval",
          "the changes for " + name + " would be gone before its next batch.",
          "Make keep longer than interval.");
    }
    return type.read(target, settings, file);
  }

  private static TargetType type(String typed) {
    List<String> names = TYPES.stream().map(TargetType::name).toList();
    return TYPES.stream()
        .filter(type -> type.name().equalsIgnoreCase(typed))
        .findFirst()
        .orElseThrow(
            () ->
                ComblineException.user(
                    "'%s' is not a type of target.\n%sThe types are: %s."
                        .formatted(
                            typed, Typos.didYouMean(typed, names), String.join(", ", names))));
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

  /** Reads the text that a target puts before its databases' names. */
  static String prefix(String typed) {
    if (!typed.matches("([a-z][a-z0-9_]{0,19})?")) {
      throw ComblineException.user(
          "'%s' cannot start the name of a database.\nUse up to 20 small letters, digits and _, with a letter first, as in lake_"
              .formatted(typed));
    }
    return typed;
  }
}
