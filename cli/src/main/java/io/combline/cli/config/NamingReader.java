package io.combline.cli.config;

import io.combline.core.ComblineException;
import io.combline.core.model.NameRule;
import io.combline.core.model.Renames;
import io.combline.core.model.TableName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the keys that decide the names in Hive: a source's {@code rename}, and {@code shards}. */
final class NamingReader {
  static final String DATABASE_NAME = "(?=.{1,40}$)[a-z][a-z0-9]*(_[a-z0-9]+)*";
  static final String DATABASE_NAME_RULE =
      "Use up to 40 letters and digits, a letter first, with single underscores between words.";

  private NamingReader() {}

  static Renames renames(Section rules) {
    Map<String, String> schemas = new HashMap<>();
    Map<TableName, TableName> tables = new HashMap<>();
    Map<List<String>, String> claimed = new HashMap<>();
    List<String> schemasFirst =
        rules.keys().stream()
            .sorted((a, b) -> Boolean.compare(a.contains("."), b.contains(".")))
            .toList();
    for (String old : schemasFirst) {
      String[] from = old.split("\\.", 2);
      String[] to = rules.required(old, "new_name").strip().split("\\.", 2);
      if (to.length > from.length || old.contains("*") || List.of(to).contains("")) {
        throw rules.errorAt(
            old,
            "cannot rename " + old + " to " + String.join(".", to) + ".",
            "Write `shop: store` for a schema, or `shop.orders: sales` for a table.");
      }
      List<String> target = List.of(to);
      if (from.length == 1) {
        schemas.put(old, to[0]);
      } else {
        target = to.length == 2 ? target : List.of(schemas.getOrDefault(from[0], from[0]), to[0]);
        tables.put(new TableName(from[0], from[1]), new TableName(target.get(0), target.get(1)));
      }
      String other =
          claimed.put(
              target.stream().map(name -> NameRule.tableName(name, Set.of())).toList(), old);
      if (other != null) {
        throw rules.errorAt(
            old,
            "%s and %s are both renamed to %s.".formatted(other, old, String.join(".", target)),
            "Give each a name of its own. To read several schemas as one, list them under shards.");
      }
    }
    return new Renames(schemas, tables);
  }

  static List<Shards> shards(Section groups, List<String> sources) {
    return groups.keys().stream().map(name -> shards(groups, name, sources)).toList();
  }

  private static Shards shards(Section groups, String name, List<String> sources) {
    if (!name.matches(DATABASE_NAME)) {
      throw groups.errorAt(name, "'" + name + "' cannot name a Hive database.", DATABASE_NAME_RULE);
    }
    for (String source : sources) {
      if (name.startsWith(source + "_")) {
        throw groups.errorAt(
            name,
            "%s could be the Hive database of a schema of %s.".formatted(name, source),
            "Give the shards a name that does not start with " + source + "_.");
      }
    }
    List<Shards.Shard> shards = groups.list(name, text -> shard(text, sources));
    if (shards.isEmpty() || Set.copyOf(shards).size() < shards.size()) {
      throw groups.errorAt(
          name, name + " must list each shard once.", "Write it like [eu.shop, us.shop].");
    }
    return new Shards(name, shards);
  }

  private static Shards.Shard shard(String text, List<String> sources) {
    String[] parts = text.split("\\.", 2);
    return sources.stream()
        .filter(source -> parts.length == 2 && source.equalsIgnoreCase(parts[0]))
        .map(source -> new Shards.Shard(source, parts[1]))
        .findFirst()
        .orElseThrow(
            () ->
                ComblineException.user(
                    "'%s' is not a schema of a source.\nWrite source.schema, where the source is one of %s."
                        .formatted(text, String.join(", ", sources))));
  }
}
