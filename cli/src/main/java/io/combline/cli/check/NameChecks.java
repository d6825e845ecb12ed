package io.combline.cli.check;

import io.combline.cli.config.Shards;
import io.combline.cli.wiring.Services;
import io.combline.core.ComblineException;
import io.combline.core.model.Finding;
import io.combline.core.model.NameRule;
import io.combline.core.model.Renames;
import io.combline.core.model.TableName;
import io.combline.core.model.TablePattern;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Tests the config's renames, shards and histories against the tables that the sources have. */
final class NameChecks {
  private NameChecks() {}

  /**
   * Warns of renames that match nothing. Throws if a rename gives a schema or table the name of
   * another.
   */
  static List<Finding> renames(PatternChecks source, Renames renames) {
    if (renames.equals(Renames.NONE)) {
      return List.of();
    }
    List<TableName> tables = source.selected();
    List<String> schemas = tables.stream().map(TableName::schema).distinct().toList();
    refuseClashes(
        schemas, name -> renames.schemas().getOrDefault(name, name), NameChecks::hiveName);
    refuseClashes(
        tables, renames::apply, name -> hiveName(name.schema()) + "." + hiveName(name.table()));
    return Stream.concat(
            renames.schemas().keySet().stream()
                .filter(name -> !schemas.contains(name))
                .map(TablePattern::allOf),
            renames.tables().keySet().stream()
                .filter(name -> !tables.contains(name))
                .map(name -> TablePattern.parse(name.toString())))
        .map(pattern -> PatternChecks.warning(pattern, "rename", source.visible()))
        .toList();
  }

  private static String hiveName(String name) {
    return NameRule.tableName(name, Set.of());
  }

  private static <T> void refuseClashes(
      List<T> names, UnaryOperator<T> rename, Function<T, String> inHive) {
    Map<String, T> claimed = new HashMap<>();
    for (T name : names) {
      String target = inHive.apply(rename.apply(name));
      T other = claimed.put(target, name);
      // If the names clash even without the renames, NameRule makes them distinct.
      if (other != null && !inHive.apply(other).equals(inHive.apply(name))) {
        throw ComblineException.user(
            "With its renames, both %s and %s would be %s.\nGive each a name of its own."
                .formatted(other, name, target));
      }
    }
  }

  /**
   * Tests whether the shards have the same columns. A difference fails only the first start. Later
   * it is taken for a schema change that is being rolled out, which must not stop replication.
   */
  static List<Finding> shards(Services services, Shards shards) {
    List<Finding> findings = new ArrayList<>();
    List<String> problems = shards.check(services::source, services.config()::renames);
    boolean started =
        !problems.isEmpty()
            && shards.shards().stream()
                .allMatch(shard -> services.status(shard.source()).position() != null);
    for (String problem : problems) {
      findings.add(started ? Finding.warning(problem, "") : Finding.failed(problem, ""));
    }
    return findings.isEmpty() ? List.of(Finding.ok("The shards' columns agree.")) : findings;
  }

  /**
   * Tests that each pattern under {@code history} matches a table. A pattern that several sources
   * share has to match in only one of them.
   */
  static List<Finding> histories(Services services) {
    Map<String, List<PatternChecks>> sourcesByPattern = new TreeMap<>();
    for (String name : services.sourceNames()) {
      PatternChecks source = new PatternChecks(services, name);
      for (TablePattern pattern : services.config().rules(name).history().tables()) {
        sourcesByPattern
            .computeIfAbsent(pattern.toString(), unused -> new ArrayList<>())
            .add(source);
      }
    }
    return sourcesByPattern.entrySet().stream()
        .map(entry -> history(TablePattern.parse(entry.getKey()), entry.getValue()))
        .toList();
  }

  private static Finding history(TablePattern pattern, List<PatternChecks> sources) {
    return sources.stream().flatMap(one -> one.selected().stream()).anyMatch(pattern::matches)
        ? Finding.ok("History is kept for " + pattern + ".")
        : PatternChecks.warning(
            pattern, "history", sources.stream().flatMap(one -> one.visible().stream()).toList());
  }
}
