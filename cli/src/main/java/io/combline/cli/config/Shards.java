package io.combline.cli.config;

import io.combline.core.model.PublishedName;
import io.combline.core.model.Renames;
import io.combline.core.model.SourceState;
import io.combline.core.model.Table;
import io.combline.core.model.TableSchema;
import io.combline.core.spi.Source;
import io.combline.hive.ShardViews;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A group of schemas that have the same tables, and are also shown together as one Hive database.
 */
public record Shards(String database, List<Shard> shards) {
  /** One schema of the group, spelled as its source spells it. */
  public record Shard(String source, String schema) {
    @Override
    public String toString() {
      return source + "." + schema;
    }
  }

  /**
   * Returns the name that marks a shard's rows. It is the source's name, or {@code source.schema}
   * if any source has several of the shards.
   */
  private String label(Shard shard) {
    return shards.stream().map(Shard::source).distinct().count() == shards.size()
        ? shard.source()
        : shard.toString();
  }

  /**
   * Reads the sources' catalogs, and returns a message for each reason why the shards cannot be
   * combined.
   */
  public List<String> check(Function<String, Source> sources, Function<String, Renames> renames) {
    List<String> problems = new ArrayList<>();
    Map<String, Map<String, TableSchema>> byTable = new TreeMap<>();
    for (Shard shard : shards) {
      Source source = sources.apply(shard.source());
      List<TableSchema> tables =
          source.tables().stream()
              .map(Source.Estimate::table)
              .filter(name -> name.schema().equals(shard.schema()))
              .flatMap(name -> source.describe(name).stream())
              .toList();
      if (tables.isEmpty()) {
        problems.add(
            "The shard %s of %s has no selected table.\nCheck its spelling, and its source's tables."
                .formatted(shard, database));
      }
      for (TableSchema table : tables) {
        String name = renames.apply(shard.source()).apply(table.name()).table();
        byTable
            .computeIfAbsent(name.toLowerCase(Locale.ROOT), unused -> new LinkedHashMap<>())
            .put(label(shard), table);
      }
    }
    byTable.values().stream()
        .flatMap(tables -> ShardViews.disagreement(tables).stream())
        .forEach(cause -> problems.add(ShardViews.problem(database, cause)));
    return problems;
  }

  /**
   * Returns the combined views. The result is empty while some shard has published no table, since
   * the views would lack its rows.
   */
  public Optional<ShardViews> views(Function<String, Optional<SourceState>> published) {
    List<ShardViews.Member> members = new ArrayList<>();
    for (Shard shard : shards) {
      int before = members.size();
      for (Table table :
          published.apply(shard.source()).map(SourceState::sourceTables).orElse(List.of())) {
        PublishedName publishedName = table.publishedName();
        if (publishedName != null && table.name().schema().equals(shard.schema())) {
          members.add(
              new ShardViews.Member(
                  label(shard), publishedName, Optional.ofNullable(table.served())));
        }
      }
      if (members.size() == before) {
        return Optional.empty();
      }
    }
    return Optional.of(new ShardViews(database, members));
  }
}
